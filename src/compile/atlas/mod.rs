//! Every sprite and mesh texture in one mipmapped texture, so that one draw can use them all.
//!
//! Each picture, and each frame of a flipbook, is a cell whose sides are powers of two, so that no mip level mixes one
//! with another. A second texture is the table of cells: where each lies, and the outline of what it shows.

mod cells;
mod outline;
mod texels;

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use bytemuck::{Pod, Zeroable};
use glam::{UVec2, Vec2, uvec2};
use rayon::prelude::*;

use self::{
    cells::CellLayout,
    outline::Outline,
    texels::{MipLevels, Texels},
};
use crate::{
    assets::image::Image,
    error::Error,
    gpu::{Gpu, cores::on_spare_cores, factory::Factory},
    scene::{Filter, Material},
};

/// The width of the table of cells.
pub(crate) const CELLS_ACROSS: u32 = 4096;

/// A picture, as some material uses it.
#[derive(Clone)]
pub(super) struct Sheet {
    pub image: Arc<Image>,
    /// Its frames across and down.
    pub grid: UVec2,
    /// For an opaque sprite with a cut-out. Its mip levels then hold the share that passes, in place of alpha.
    pub cutoff: Option<f32>,
    pub encoding: Encoding,
    /// Whether it keeps square pixels when it is fitted to its cell.
    pub is_pixel_art: bool,
}

/// What a picture's bytes mean.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Encoding {
    /// sRGB, with straight alpha.
    Color,
    /// sRGB, of light that is multiplied by its alpha already.
    Premultiplied,
    /// Four numbers from 0 to 1.
    Data,
    /// White, with only its alpha: the outline of a six-way light map.
    Opacity,
}

/// A picture counts by its address, and a number by its bits.
type SheetKey = (usize, UVec2, Option<u32>, Encoding, bool);

/// Where a sheet went.
#[derive(Clone, Copy)]
pub(super) struct Placed {
    /// Of its first frame. Cell 0 stands for no texture.
    pub cell: u32,
    /// Whether its outlines leave out enough to repay their four more triangles.
    pub has_tight_outlines: bool,
}

/// `shaders/render/atlas.wgsl` describes the fields.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
struct CellRow {
    corner: [u16; 2],
    /// Each as a power of two.
    size: [u8; 2],
    atlas_side: u8,
    clamped_axes: u8,
    outline: [u8; 8],
}

#[derive(Clone)]
pub(crate) struct AtlasBindings {
    pub texture: wgpu::TextureView,
    pub cells: wgpu::TextureView,
    pub trilinear: wgpu::Sampler,
}

#[derive(Clone, Default)]
pub(crate) struct Atlas {
    /// `None` if there are no pictures.
    pub bindings: Option<AtlasBindings>,
    pub bytes: u64,
    places: HashMap<SheetKey, (Placed, Arc<FilteredSheet>)>,
}

/// A sheet's frames, ready to be copied to their cells.
struct FilteredSheet {
    /// So that no other picture can take the address in its key.
    _image: Arc<Image>,
    cell_size: UVec2,
    frames: Vec<(Outline, MipLevels)>,
}

impl FilteredSheet {
    /// Call it [on spare cores](on_spare_cores), or its frames take the host's.
    fn new(sheet: &Sheet, cell_size: UVec2) -> Arc<Self> {
        let filter = |frame| {
            let picture = texels::frame_of(sheet, frame, cell_size);
            (Outline::of(&picture), MipLevels::new(picture, sheet.cutoff))
        };
        let frames = (0..sheet.grid.element_product()).into_par_iter().map(filter).collect();
        Arc::new(Self { _image: sheet.image.clone(), cell_size, frames })
    }
}

impl Sheet {
    /// A material's sprite.
    pub fn of(material: &Material) -> Option<Self> {
        let image = material.sprite.as_ref()?.image();
        let cutoff = (material.is_opaque_sprite && material.cutout > 0.0).then_some(material.cutout);
        let encoding = match &material.details {
            Some(details) if details.six_way.is_some() => Encoding::Opacity,
            _ if material.is_premultiplied => Encoding::Premultiplied,
            _ => Encoding::Color,
        };
        let is_pixel_art = material.details.as_ref().is_some_and(|details| details.filter == Filter::Nearest);
        Some(Self { image, grid: material.flipbook.grid(), cutoff, encoding, is_pixel_art })
    }

    /// A whole picture, in colour.
    pub fn plain(image: Arc<Image>) -> Self {
        Self { image, grid: UVec2::ONE, cutoff: None, encoding: Encoding::Color, is_pixel_art: false }
    }

    /// Frames of numbers, such as normals.
    pub fn of_data(image: Arc<Image>, grid: UVec2) -> Self {
        Self { grid, encoding: Encoding::Data, ..Self::plain(image) }
    }

    /// The sides of one frame, as shares of its longer one.
    pub fn shape(&self) -> Vec2 {
        let frame = self.image.size().as_vec2() / self.grid.as_vec2();
        frame / frame.max_element()
    }

    fn key(&self) -> SheetKey {
        (Arc::as_ptr(&self.image).addr(), self.grid, self.cutoff.map(f32::to_bits), self.encoding, self.is_pixel_art)
    }
}

impl Atlas {
    /// If `earlier` has these sheets and few others, it does. Otherwise only the new ones are filtered.
    pub(super) fn new(gpu: &Arc<Gpu>, mut sheets: Vec<Sheet>, earlier: Option<&Self>) -> Result<Self, Error> {
        let mut seen = HashSet::new();
        sheets.retain(|sheet| seen.insert(sheet.key()));
        let will_do = |earlier: &&Self| {
            earlier.places.len() <= 2 * sheets.len() && sheets.iter().all(|it| earlier.places.contains_key(&it.key()))
        };
        if let Some(same) = earlier.filter(will_do) {
            return Ok(same.clone());
        }
        if sheets.is_empty() {
            return Ok(Self::default());
        }

        let layout = CellLayout::new(&sheets)?;
        let filter = |(sheet, cell_size): (&Sheet, UVec2)| {
            let known = earlier.and_then(|earlier| earlier.places.get(&sheet.key())).map(|(_, filtered)| filtered);
            let known = known.filter(|filtered| filtered.cell_size == cell_size).cloned();
            known.unwrap_or_else(|| FilteredSheet::new(sheet, cell_size))
        };
        let cell_sizes = layout.sheets.par_iter().map(|cells| cells.size);
        let all_filtered: Vec<_> = on_spare_cores(|| sheets.par_iter().zip(cell_sizes).map(filter).collect());

        let mut texels = Texels::new(&layout);
        let mut rows = vec![CellRow::default()];
        let mut places = HashMap::new();
        for ((sheet, cells), filtered) in sheets.iter().zip(&layout.sheets).zip(all_filtered) {
            const MOST_AREA: f32 = 0.88;

            let cell = rows.len() as u32;
            let mut area = 0.0;
            for (&corner, (outline, levels)) in cells.corners.iter().zip(&filtered.frames) {
                area += outline.area() / cells.corners.len() as f32;
                texels.write(corner, levels);
                rows.push(CellRow {
                    corner: (corner * (65_536 / layout.side)).as_u16vec2().into(),
                    size: cells.size.map(u32::ilog2).as_u8vec2().into(),
                    atlas_side: layout.side.ilog2() as u8,
                    clamped_axes: sheet.image.is_clamped.bitmask() as u8,
                    outline: outline.to_bytes(),
                });
            }
            places.insert(sheet.key(), (Placed { cell, has_tight_outlines: area <= MOST_AREA }, filtered));
        }

        let factory = Factory::new(gpu);
        let bindings = AtlasBindings {
            texture: texels.upload(&factory),
            cells: table_of_cells(&factory, rows),
            trilinear: trilinear_sampler(gpu),
        };
        Ok(Self { bindings: Some(bindings), bytes: factory.bytes(), places })
    }

    pub(super) fn place_of(&self, sheet: &Sheet) -> Placed {
        self.places[&sheet.key()].0
    }
}

/// A texture, because a vertex shader has few storage buffers to spare.
fn table_of_cells(factory: &Factory, mut rows: Vec<CellRow>) -> wgpu::TextureView {
    let count = rows.len() as u32;
    let size = uvec2(count.min(CELLS_ACROSS), count.div_ceil(CELLS_ACROSS));
    rows.resize(size.element_product() as usize, CellRow::default());
    factory.filled_texture("atlas cells", size, wgpu::TextureFormat::Rgba32Uint, 1, bytemuck::cast_slice(&rows))
}

fn trilinear_sampler(gpu: &Gpu) -> wgpu::Sampler {
    gpu.device.create_sampler(&wgpu::SamplerDescriptor {
        label: Some("trilinear"),
        mag_filter: wgpu::FilterMode::Linear,
        min_filter: wgpu::FilterMode::Linear,
        mipmap_filter: wgpu::MipmapFilterMode::Linear,
        ..Default::default()
    })
}
