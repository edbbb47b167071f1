//! The atlas's mip levels. They are in linear light and premultiplied, so that filtering gives transparent pixels no say.

use glam::{UVec2, Vec4, uvec2};
use image::{GenericImageView, Rgba32FImage, imageops};

use super::{Encoding, Sheet, cells::CellLayout};
use crate::{assets::color::Color, gpu::factory::Factory};

pub(super) struct Texels {
    side: u32,
    levels: Vec<Vec<[u8; 4]>>,
}

/// Of one cell, from the largest.
pub(super) struct MipLevels {
    width: usize,
    levels: Vec<Vec<[u8; 4]>>,
}

impl MipLevels {
    pub fn new(mut picture: Rgba32FImage, cutoff: Option<f32>) -> Self {
        let encoded = |picture: &Rgba32FImage| picture.pixels().map(|it| Color(it.0.into()).to_srgb_bytes()).collect();
        let width = picture.width() as usize;
        let mut levels = vec![encoded(&picture)];
        if let Some(cutoff) = cutoff {
            for pixel in picture.pixels_mut() {
                let texel = Vec4::from(pixel.0);
                pixel.0 = if texel.w < cutoff { Vec4::ZERO } else { texel / texel.w }.to_array();
            }
        }
        while picture.width().min(picture.height()) > 1 {
            picture = halved(&picture);
            levels.push(encoded(&picture));
        }
        Self { width, levels }
    }
}

impl Texels {
    pub fn new(layout: &CellLayout) -> Self {
        let coarsest = layout.sheets.iter().map(|cells| cells.size.min_element().ilog2()).max().unwrap_or(0);
        let levels = (0..=coarsest).map(|level| vec![[0; 4]; (layout.side >> level).pow(2) as usize]).collect();
        Self { side: layout.side, levels }
    }

    /// Writes every level of one cell.
    pub fn write(&mut self, corner: UVec2, cell: &MipLevels) {
        for (level, (atlas, texels)) in self.levels.iter_mut().zip(&cell.levels).enumerate() {
            let corner = (corner >> level as u32).as_usizevec2();
            let rows = atlas.chunks_mut(self.side as usize >> level).skip(corner.y);
            for (row, own) in rows.zip(texels.chunks(cell.width >> level)) {
                row[corner.x..][..own.len()].copy_from_slice(own);
            }
        }
    }

    pub fn upload(&self, factory: &Factory) -> wgpu::TextureView {
        let format = wgpu::TextureFormat::Rgba8UnormSrgb;
        let bytes = self.levels.concat();
        factory.filled_texture("atlas", UVec2::splat(self.side), format, self.levels.len() as u32, bytes.as_flattened())
    }
}

pub(super) fn frame_of(
    Sheet { image, grid, encoding, is_pixel_art, .. }: &Sheet,
    frame: u32,
    size: UVec2,
) -> Rgba32FImage {
    let linear: [f32; 256] = std::array::from_fn(|byte| Color::from_srgb(Vec4::splat(byte as f32 / 255.0)).0.x);
    let place = uvec2(frame % grid.x, frame / grid.x);
    let corner = place * image.size() / grid;
    let end = (place + 1) * image.size() / grid;
    let view = image.pixels.view(corner.x, corner.y, end.x - corner.x, end.y - corner.y);
    let premultiplied = Rgba32FImage::from_fn(view.width(), view.height(), |x, y| {
        let bytes = view.get_pixel(x, y).0;
        let numbers = Vec4::from(bytes.map(f32::from)) / 255.0;
        let [red, green, blue, _] = bytes.map(|byte| linear[usize::from(byte)]);
        let texel = match encoding {
            Encoding::Color => Vec4::new(red, green, blue, 1.0) * numbers.w,
            Encoding::Premultiplied => Vec4::new(red, green, blue, numbers.w),
            Encoding::Data => numbers,
            Encoding::Opacity => Vec4::splat(numbers.w),
        };
        texel.to_array().into()
    });
    let filter = if *is_pixel_art { imageops::FilterType::Nearest } else { imageops::FilterType::Triangle };
    imageops::resize(&premultiplied, size.x, size.y, filter)
}

fn halved(picture: &Rgba32FImage) -> Rgba32FImage {
    Rgba32FImage::from_fn(picture.width() / 2, picture.height() / 2, |x, y| {
        let block = [0, 1, 2, 3].map(|part| Vec4::from(picture[(2 * x + part % 2, 2 * y + part / 2)].0));
        (block.iter().sum::<Vec4>() / 4.0).to_array().into()
    })
}
