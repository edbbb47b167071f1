//! Glare around bright things, as a blur at every scale at once: down a chain of halvings, and back up.

use glam::UVec2;

use crate::gpu::{factory::Factory, pass_builder::Dispatch, workgroups::pixel_each};

pub(super) struct Bloom {
    dispatches: Vec<Dispatch>,
    /// The result, at half of the picture's size.
    pub glare: wgpu::TextureView,
}

impl Bloom {
    pub fn new(factory: &Factory, picture: &wgpu::TextureView, size: UVec2, bilinear: &wgpu::Sampler) -> Self {
        let mut dispatches = Vec::new();
        let mut blur = |entry, size, source: &wgpu::TextureView, same_size: Option<&wgpu::TextureView>| {
            let blurred =
                factory.texture("bloom", size, wgpu::TextureFormat::Rgba16Float, wgpu::TextureUsages::STORAGE_BINDING);
            let pass = factory
                .pass()
                .bind("bilinear", bilinear)
                .bind("source", source)
                .bind("same_size", same_size)
                .bind("blurred", &blurred);
            dispatches.push(pass.dispatch("post/bloom", entry, pixel_each(size)));
            blurred
        };

        let mut glare = picture.clone();
        let mut levels = Vec::new();
        for size in level_sizes(size) {
            glare = blur("halve", size, &glare, None);
            levels.push((size, glare.clone()));
        }
        for (size, level) in levels.iter().rev().skip(1) {
            glare = blur("double", *size, &glare, Some(level));
        }
        Self { dispatches, glare }
    }

    pub fn record(&self, pass: &mut wgpu::ComputePass) {
        for dispatch in &self.dispatches {
            dispatch.record(pass);
        }
    }
}

/// Halving down to a fixed size keeps the glare's width the same share of any picture.
fn level_sizes(picture: UVec2) -> impl Iterator<Item = UVec2> {
    const SMALLEST_SIDE: u32 = 16;

    let half = |size: UVec2| size.map(|pixels| pixels.div_ceil(2));
    std::iter::successors(Some(half(picture)), move |&size| (size.min_element() > SMALLEST_SIDE).then(|| half(size)))
}
