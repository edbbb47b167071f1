//! The mean of many pictures, for motion blur, depth of field and antialiasing.

use std::sync::Arc;

use glam::{UVec2, Vec4};
use wgpu::{TextureFormat, TextureUsages};

use crate::{
    error::Error,
    gpu::{Gpu, factory::Factory, pass_builder::Dispatch, workgroups::pixel_each},
};

/// Holds the mean of the pictures that a [`Canvas`](crate::Canvas) has [exposed](crate::Canvas::expose) it to.
pub struct Film {
    /// Of the newest picture.
    share: wgpu::Buffer,
    /// Few devices can read and write a float texture at once, so there are two, which take turns.
    blends: [Dispatch; 2],
    copies: [Dispatch; 2],
    pictures: usize,
}

impl Film {
    pub(super) fn new(gpu: &Arc<Gpu>, color: &wgpu::TextureView, size: UVec2) -> Result<Self, Error> {
        let factory = Factory::new(gpu);
        let share = factory.uniform("newest picture's share", Vec4::ONE);
        let mean = |_| factory.texture("film", size, TextureFormat::Rgba32Float, TextureUsages::STORAGE_BINDING);
        let means = [0, 1].map(mean);
        let workgroups = pixel_each(size);
        let blends = [0, 1].map(|turn| {
            let pass = factory.pass().bind("newest_share", &share).bind("picture", color);
            let pass = pass.bind("mean", &means[turn]).bind("next_mean", &means[1 - turn]);
            pass.dispatch("post/film", "blend_in", workgroups)
        });
        let copies = [0, 1].map(|turn| {
            factory.pass().bind("mean", &means[turn]).bind("blank", color).dispatch(
                "post/film",
                "copy_mean",
                workgroups,
            )
        });
        factory.finish_pipelines()?;
        Ok(Self { share, blends, copies, pictures: 0 })
    }

    pub(super) fn add(&mut self, queue: &wgpu::Queue, pass: &mut wgpu::ComputePass) {
        self.blends[self.pictures % 2].record(pass);
        self.pictures += 1;
        queue.write_buffer(&self.share, 0, bytemuck::bytes_of(&(self.pictures as f32).recip()));
    }

    /// Puts the mean in the canvas's colour target, and starts afresh.
    pub(super) fn empty(&mut self, pass: &mut wgpu::ComputePass) {
        self.copies[self.pictures % 2].record(pass);
        self.pictures = 0;
    }
}
