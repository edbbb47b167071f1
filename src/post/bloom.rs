//! Glare around bright things, as a blur at every scale at once.

use glam::UVec2;

use crate::gpu::{Dispatch, PassBuilder};

pub(crate) struct Bloom {
    dispatches: Vec<Dispatch>,
    /// The result, at half of the picture's size.
    pub glare: wgpu::TextureView,
}

impl Bloom {
    pub fn new(setup: &PassBuilder, picture: &wgpu::TextureView, size: UVec2) -> Self {
        // Halving down to a fixed size keeps the glare's width the same share of any picture.
        const SMALLEST_SIDE: u32 = 16;

        let half = |size: UVec2| size.map(|pixels| pixels.div_ceil(2));
        let sizes: Vec<UVec2> =
            std::iter::successors(Some(half(size)), |&size| (size.min_element() > SMALLEST_SIDE).then(|| half(size)))
                .collect();
        let mut dispatches = Vec::new();
        let mut blur = |setup: PassBuilder, entry, size| {
            let blurred =
                setup.texture("bloom", size, wgpu::TextureFormat::Rgba16Float, wgpu::TextureUsages::STORAGE_BINDING);
            dispatches.push(setup.bind("blurred", &blurred).dispatch(
                "post/bloom",
                entry,
                PassBuilder::squares(size, 16),
            ));
            blurred
        };

        let mut glare = picture.clone();
        let mut levels = Vec::new();
        for &size in &sizes {
            glare = blur(setup.bind("source", &glare), "halve", size);
            levels.push(glare.clone());
        }
        for (level, &size) in levels.iter().zip(&sizes).rev().skip(1) {
            glare = blur(setup.bind("source", &glare).bind("same_size", level), "double", size);
        }
        Self { dispatches, glare }
    }

    pub fn record(&self, pass: &mut wgpu::ComputePass) {
        for dispatch in &self.dispatches {
            dispatch.record(pass);
        }
    }
}
