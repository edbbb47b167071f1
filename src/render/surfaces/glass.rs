//! From glass scenery to panes on the screen. Its list is drawn twice: for the distances, and then for the normals.

use std::sync::Arc;

use glam::UVec2;

use crate::{
    gpu::{Gpu, pass_builder::DrawPipeline},
    render::{
        draw_list::{DrawList, ListPasses, Route},
        draw_pipeline::glass_pipeline,
        inputs::PoolInputs,
    },
};

/// Two of `PaneWords` in `shaders/render/surfaces/glass.wgsl`.
const PIXEL_BYTES: u64 = 32;
const BLANK_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::R8Unorm;

pub(super) struct Glass {
    pub panes: wgpu::Buffer,
    /// A render pass must have some target.
    blank: wgpu::TextureView,
    lists: Vec<(ListPasses, Arc<DrawList>, DrawPipeline)>,
}

impl Glass {
    pub fn new(pools: &[&PoolInputs], size: UVec2) -> Option<Self> {
        let factory = pools.first()?.factory;
        let bytes = PIXEL_BYTES * size.as_u64vec2().element_product();
        if bytes > factory.gpu.binding_limit() {
            log::warn!("glass is left out: at this size it needs a storage binding of {bytes} bytes");
            return None;
        }
        let panes = factory.scratch_storage("panes", bytes);
        let blank = factory.scratch_texture("blank", size, BLANK_FORMAT, wgpu::TextureUsages::RENDER_ATTACHMENT);
        let mut lists = Vec::new();
        for inputs in pools {
            for list in inputs.lists {
                let pipeline = |entry, cull_mode| {
                    glass_pipeline(inputs.pass(list).bind("panes", &panes), list, entry, BLANK_FORMAT, cull_mode)
                };
                let passes = ListPasses::with_pipeline(inputs, list, pipeline("find_faces", None));
                lists.push((passes, list.clone(), pipeline("describe_faces", Some(wgpu::Face::Back))));
            }
        }
        Some(Self { panes, blank, lists })
    }

    pub fn record(&self, gpu: &Gpu, encoder: &mut wgpu::CommandEncoder) {
        encoder.clear_buffer(&self.panes, 0, None);
        for (passes, ..) in &self.lists {
            passes.reset(encoder);
            let mut pass = gpu.compute_pass(encoder, "cull");
            passes.cull(&mut pass);
            passes.write_records(&mut pass);
        }
        // In two passes, so that the second sees all that the first wrote.
        let target = [(&self.blank, wgpu::LoadOp::Load)];
        let mut pass = gpu.render_pass(encoder, "surfaces", &target, None);
        for (passes, ..) in &self.lists {
            passes.draw(&mut pass, Route::Early);
        }
        drop(pass);
        let mut pass = gpu.render_pass(encoder, "surfaces", &target, None);
        for (_, list, describe) in &self.lists {
            list.draw(&mut pass, describe, Route::Early);
        }
    }
}
