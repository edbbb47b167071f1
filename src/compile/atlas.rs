//! Every sprite and mesh texture in one mipmapped texture, so that one draw can use them all.
//!
//! Each picture, and each frame of a flipbook, is resized to a square whose side is a power of two. Laid
//! out from the largest in Z order, squares pack with no gaps, and no mip level mixes one with another.

use std::{collections::HashMap, sync::Arc};

use glam::{UVec2, Vec4, uvec2};
use image::{GenericImageView, Rgba32FImage, imageops};

use crate::{
    assets::{color::Color, image::Image},
    error::Error,
    gpu::{MemoryCounter, PassBuilder},
};

/// The least that WebGPU promises.
const LONGEST_SIDE: u32 = 8192;

/// A picture, and its frames across and down.
pub(crate) type Sheet = (Arc<Image>, UVec2);

#[derive(Clone, Default)]
pub(crate) struct Atlas {
    /// Each one once, in the order given.
    sheets: Vec<Sheet>,
    memory: MemoryCounter,
    texture: Option<(wgpu::TextureView, wgpu::Sampler)>,
    /// As `shaders/render/fragment.wgsl` reads them.
    places: HashMap<(usize, UVec2), u32>,
}

impl Atlas {
    /// If they do not all fit, the largest are halved until they do. If `earlier` has the same ones, it does.
    pub fn new(setup: &PassBuilder, mut sheets: Vec<Sheet>, earlier: Option<&Self>) -> Result<Self, Error> {
        let mut seen = std::collections::HashSet::new();
        sheets.retain(|(image, grid)| seen.insert(key(image, *grid)));
        let keys = |sheets: &[Sheet]| sheets.iter().map(|(image, grid)| key(image, *grid)).collect::<Vec<_>>();
        if let Some(same) = earlier.filter(|earlier| keys(&earlier.sheets) == keys(&sheets)) {
            return Ok(same.clone());
        }
        let mut atlas = Self { sheets: sheets.clone(), ..Self::default() };
        if sheets.is_empty() {
            return Ok(atlas);
        }
        let setup = setup.charging(&atlas.memory);
        let wanted =
            |(image, grid): &Sheet| (UVec2::from(image.0.dimensions()) / grid).max_element().next_power_of_two();
        let area = |most: u32| {
            sheets
                .iter()
                .map(|it| u64::from(wanted(it).min(most)).pow(2) * u64::from(it.1.element_product()))
                .sum::<u64>()
        };
        let most = (0..=LONGEST_SIDE.ilog2())
            .rev()
            .map(|level| 1 << level)
            .find(|&most| area(most) <= u64::from(LONGEST_SIDE).pow(2));
        let most = most.ok_or_else(|| Error::Argument("the flipbooks have too many frames in all".to_owned()))?;
        let side = ((area(most) as f64).sqrt().ceil() as u32).next_power_of_two();
        sheets.sort_by_key(|sheet| std::cmp::Reverse(wanted(sheet)));

        let levels = 0..=wanted(&sheets[0]).min(most).ilog2();
        let mut levels: Vec<Vec<[u8; 4]>> = levels.map(|level| vec![[0; 4]; (side >> level).pow(2) as usize]).collect();
        let mut filled = 0;
        for sheet @ (image, grid) in &sheets {
            let square = wanted(sheet).min(most);
            atlas.places.insert(key(image, *grid), (filled / square.pow(2)) << 4 | (square.ilog2() + 1));
            for frame in 0..grid.element_product() {
                write_levels(&mut levels, side, in_z_order(filled), square, frame_of(sheet, frame, square));
                filled += square.pow(2);
            }
        }

        let bytes: Vec<&[u8]> = levels.iter().map(|level| level.as_flattened()).collect();
        let texture = setup.filled_texture("atlas", UVec2::splat(side), wgpu::TextureFormat::Rgba8UnormSrgb, &bytes);
        let sampler = setup.gpu.device.create_sampler(&wgpu::SamplerDescriptor {
            label: Some("trilinear"),
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            mipmap_filter: wgpu::MipmapFilterMode::Linear,
            ..Default::default()
        });
        Ok(Self { texture: Some((texture, sampler)), ..atlas })
    }

    pub fn bind(&self, setup: &PassBuilder) -> PassBuilder {
        setup.memory.add(self.memory.bytes());
        self.texture
            .iter()
            .fold(setup.clone(), |setup, (texture, sampler)| setup.bind("atlas", texture).bind("trilinear", sampler))
    }

    pub fn place_of(&self, image: &Arc<Image>, grid: UVec2) -> u32 {
        self.places[&key(image, grid)]
    }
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
    let (cell, size) = (uvec2(frame % grid.x, frame / grid.x), UVec2::from(image.0.dimensions()));
    let (corner, end) = (cell * size / grid, (cell + 1) * size / grid);
    let view = image.0.view(corner.x, corner.y, end.x - corner.x, end.y - corner.y);
    let premultiplied = Rgba32FImage::from_fn(view.width(), view.height(), |x, y| {
        let [red, green, blue, alpha] = view.get_pixel(x, y).0.map(usize::from);
        (Vec4::new(linear[red], linear[green], linear[blue], 1.0) * (alpha as f32 / 255.0)).to_array().into()
    });
    let resized = imageops::resize(&premultiplied, side, side, imageops::FilterType::Triangle);
    resized.pixels().map(|pixel| Vec4::from(pixel.0)).collect()
}

fn write_levels(levels: &mut [Vec<[u8; 4]>], atlas_side: u32, corner: UVec2, side: u32, mut texels: Vec<Vec4>) {
    for (level, bytes) in (0..=side.ilog2()).zip(levels) {
        let (corner, side, row_length) =
            ((corner >> level).as_usizevec2(), side as usize >> level, atlas_side as usize >> level);
        for (row, texels) in texels.chunks(side).enumerate() {
            let targets = &mut bytes[(corner.y + row) * row_length + corner.x..];
            targets.iter_mut().zip(texels).for_each(|(target, &texel)| *target = Color(texel).to_srgb_bytes());
        }
        let block = |index: usize| 2 * (index / (side / 2) * side + index % (side / 2));
        let mean = |first: usize| [0, 1, side, side + 1].iter().map(|step| texels[first + step]).sum::<Vec4>() / 4.0;
        texels = (0..side * side / 4).map(block).map(mean).collect();
    }
}
