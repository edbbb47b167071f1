//! Every sprite and mesh texture in one mipmapped texture, so that one draw can use them all.
//!
//! Each picture, and each frame of a flipbook, is resized to a square whose side is a power of two. Laid
//! out from the largest in Z order, squares pack with no gaps, and no mip level mixes one with another.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use glam::{UVec2, Vec4, uvec2};
use image::{GenericImageView, Rgba32FImage, imageops};

use crate::{
    assets::{color::Color, image::Image},
    error::Error,
    gpu::{Gpu, factory::Factory},
};

/// The least that WebGPU promises.
const LONGEST_SIDE: u32 = 8192;

/// A picture, and its frames across and down.
pub(super) type Sheet = (Arc<Image>, UVec2);

#[derive(Clone, Default)]
pub(crate) struct Atlas {
    /// Neither exists if there are no pictures.
    pub texture: Option<wgpu::TextureView>,
    pub sampler: Option<wgpu::Sampler>,
    pub bytes: u64,
    /// Each one once, in the order given.
    sheets: Vec<Sheet>,
    /// As `shaders/render/fragment.wgsl` reads them.
    places: HashMap<(usize, UVec2), u32>,
}

impl Atlas {
    /// If `earlier` has the same sheets, it does.
    pub(super) fn new(gpu: &Arc<Gpu>, mut sheets: Vec<Sheet>, earlier: Option<&Self>) -> Result<Self, Error> {
        let mut seen = HashSet::new();
        sheets.retain(|(image, grid)| seen.insert(key(image, *grid)));
        let keys = |sheets: &[Sheet]| sheets.iter().map(|(image, grid)| key(image, *grid)).collect::<Vec<_>>();
        if let Some(same) = earlier.filter(|earlier| keys(&earlier.sheets) == keys(&sheets)) {
            return Ok(same.clone());
        }
        if sheets.is_empty() {
            return Ok(Self::default());
        }

        let Packing { side, levels, places } = Packing::new(&sheets)?;
        let texels = levels.concat();
        let format = wgpu::TextureFormat::Rgba8UnormSrgb;
        let factory = Factory::new(gpu);
        let texture =
            factory.filled_texture("atlas", UVec2::splat(side), format, levels.len() as u32, texels.as_flattened());
        let sampler = gpu.device.create_sampler(&wgpu::SamplerDescriptor {
            label: Some("trilinear"),
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            mipmap_filter: wgpu::MipmapFilterMode::Linear,
            ..Default::default()
        });
        Ok(Self { texture: Some(texture), sampler: Some(sampler), bytes: factory.bytes(), sheets, places })
    }

    pub(super) fn place_of(&self, image: &Arc<Image>, grid: UVec2) -> u32 {
        self.places[&key(image, grid)]
    }
}

/// The atlas's texels, before they go to the GPU.
struct Packing {
    side: u32,
    levels: Vec<Vec<[u8; 4]>>,
    places: HashMap<(usize, UVec2), u32>,
}

impl Packing {
    /// If they do not all fit, the largest are halved until they do.
    fn new(sheets: &[Sheet]) -> Result<Self, Error> {
        let mut caps = (0..=LONGEST_SIDE.ilog2()).rev().map(|level| 1 << level);
        let cap = caps.find(|&cap| area_within(sheets, cap) <= u64::from(LONGEST_SIDE).pow(2));
        let cap = cap.ok_or_else(|| Error::Argument("the flipbooks have too many frames in all".to_owned()))?;
        let side = ((area_within(sheets, cap) as f64).sqrt().ceil() as u32).next_power_of_two();

        let mut from_largest = sheets.to_vec();
        from_largest.sort_by_key(|sheet| std::cmp::Reverse(wanted_side(sheet)));
        let coarsest = wanted_side(&from_largest[0]).min(cap).ilog2();
        let mut levels: Vec<_> = (0..=coarsest).map(|level| vec![[0; 4]; (side >> level).pow(2) as usize]).collect();
        let mut places = HashMap::new();
        let mut filled = 0;
        for sheet @ (image, grid) in &from_largest {
            let square = wanted_side(sheet).min(cap);
            let level_count = square.ilog2() + 1;
            places.insert(key(image, *grid), (filled / square.pow(2)) << 4 | level_count);
            for frame in 0..grid.element_product() {
                write_levels(&mut levels, side, in_z_order(filled), square, frame_of(sheet, frame, square));
                filled += square.pow(2);
            }
        }
        Ok(Self { side, levels, places })
    }
}

/// Of the square for each frame.
fn wanted_side((image, grid): &Sheet) -> u32 {
    (image.size() / grid).max_element().next_power_of_two()
}

/// In texels, if no square's side is over `cap`.
fn area_within(sheets: &[Sheet], cap: u32) -> u64 {
    let area = |sheet: &Sheet| u64::from(wanted_side(sheet).min(cap)).pow(2) * u64::from(sheet.1.element_product());
    sheets.iter().map(area).sum()
}

fn key(image: &Arc<Image>, grid: UVec2) -> (usize, UVec2) {
    (Arc::as_ptr(image).addr(), grid)
}

fn in_z_order(index: u32) -> UVec2 {
    uvec2(index, index >> 1).map(|bits| (0..16).map(|bit| (bits >> (2 * bit) & 1) << bit).sum())
}

/// In linear light and premultiplied, so that filtering gives transparent pixels no say: no dark fringes.
fn frame_of((image, grid): &Sheet, frame: u32, side: u32) -> Vec<Vec4> {
    let linear: [f32; 256] = std::array::from_fn(|byte| Color::from_srgb(Vec4::splat(byte as f32 / 255.0)).0.x);
    let cell = uvec2(frame % grid.x, frame / grid.x);
    let corner = cell * image.size() / grid;
    let end = (cell + 1) * image.size() / grid;
    let view = image.pixels.view(corner.x, corner.y, end.x - corner.x, end.y - corner.y);
    let premultiplied = Rgba32FImage::from_fn(view.width(), view.height(), |x, y| {
        let [red, green, blue, alpha] = view.get_pixel(x, y).0.map(usize::from);
        (Vec4::new(linear[red], linear[green], linear[blue], 1.0) * (alpha as f32 / 255.0)).to_array().into()
    });
    let resized = imageops::resize(&premultiplied, side, side, imageops::FilterType::Triangle);
    resized.pixels().map(|pixel| Vec4::from(pixel.0)).collect()
}

fn write_levels(levels: &mut [Vec<[u8; 4]>], atlas_side: u32, corner: UVec2, side: u32, mut texels: Vec<Vec4>) {
    for (level, bytes) in (0..=side.ilog2()).zip(levels) {
        let corner = (corner >> level).as_usizevec2();
        let side = side as usize >> level;
        let row_length = atlas_side as usize >> level;
        for (row, texels) in texels.chunks(side).enumerate() {
            let targets = &mut bytes[(corner.y + row) * row_length + corner.x..];
            targets.iter_mut().zip(texels).for_each(|(target, &texel)| *target = Color(texel).to_srgb_bytes());
        }
        let block = |index: usize| 2 * (index / (side / 2) * side + index % (side / 2));
        let mean = |first: usize| [0, 1, side, side + 1].iter().map(|step| texels[first + step]).sum::<Vec4>() / 4.0;
        texels = (0..side * side / 4).map(block).map(mean).collect();
    }
}
