//! Small opaque particles: a 64-bit atomic maximum keeps the nearest colour in each pixel.

use glam::UVec2;
use wgpu::Features;

use crate::{
    gpu::{
        factory::Factory, flags::ShaderFlags, pass_builder::DrawPipeline, render_state::RenderState,
        targets::TargetFormats, workgroups::squares,
    },
    render::inputs::PoolInputs,
};

const PATCH_PIXELS: u32 = 32;
const STORAGE_BUFFERS_IN_CULL: u32 = 9;

#[derive(Clone)]
pub(in crate::render) struct OpaqueSplats {
    pub nearest: wgpu::Buffer,
    /// For each patch of pixels, whether anything was drawn in it.
    pub touched: wgpu::Buffer,
    pub small_triangles: wgpu::Buffer,
    patches: u32,
}

/// Copies them into the colour and depth targets, through the depth test.
pub(super) struct OpaqueComposite {
    splats: OpaqueSplats,
    pipeline: DrawPipeline,
}

impl OpaqueSplats {
    /// `None` if the device cannot, or there is no depth to copy to.
    pub(super) fn new(factory: &Factory, formats: &TargetFormats, size: UVec2) -> Option<Self> {
        let gpu = &factory.gpu;
        let bytes = size.as_u64vec2().element_product() * 8;
        let is_able = gpu.has(Features::SHADER_INT64 | Features::SHADER_INT64_ATOMIC_MIN_MAX)
            && gpu.limits.max_storage_buffers_per_shader_stage >= STORAGE_BUFFERS_IN_CULL
            && bytes <= gpu.binding_limit();
        if !is_able || formats.depth.is_none() {
            return None;
        }
        let patches = squares(size, PATCH_PIXELS).element_product();
        Some(Self {
            nearest: factory.storage("nearest", bytes),
            touched: factory.storage("touched patches", u64::from(patches) * 4),
            small_triangles: factory.storage("small triangles", 4),
            patches,
        })
    }

    pub(super) fn composite(&self, inputs: &PoolInputs, formats: &TargetFormats) -> OpaqueComposite {
        let state = RenderState {
            primitive: wgpu::PrimitiveState { topology: wgpu::PrimitiveTopology::TriangleStrip, ..Default::default() },
            ..formats.render_state(true)
        };
        let pass = inputs.pool_pass().flags(ShaderFlags::COMPOSITING);
        let pipeline = pass.draw_pipeline("render/compute_raster/opaque", ["cover_patch", "copy_nearest"], state);
        OpaqueComposite { splats: self.clone(), pipeline }
    }
}

impl OpaqueComposite {
    pub fn reset(&self, encoder: &mut wgpu::CommandEncoder) {
        encoder.clear_buffer(&self.splats.nearest, 0, None);
        encoder.clear_buffer(&self.splats.touched, 0, None);
        encoder.clear_buffer(&self.splats.small_triangles, 0, None);
    }

    pub fn record(&self, pass: &mut wgpu::RenderPass) {
        self.pipeline.bind(pass);
        pass.draw(0..4, 0..self.splats.patches);
    }
}
