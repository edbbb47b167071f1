//! Small opaque particles: an atomic maximum keeps the nearest colour in each sample.

use glam::UVec2;
use wgpu::Features;

use crate::{
    gpu::{
        flags::ShaderFlags, pass_builder::DrawPipeline, render_state::RenderState, targets::TargetFormats,
        workgroups::squares,
    },
    render::inputs::PoolInputs,
};

const PATCH_PIXELS: u32 = 32;
pub(crate) const MOST_PATCHES: u32 = 65_536;
/// In the cull, when it draws quads with 64-bit atomics.
const STORAGE_BUFFERS: u32 = 7;

#[derive(Clone)]
pub(in crate::render) struct OpaqueSplats {
    pub nearest: wgpu::Buffer,
    pub method: Method,
    patches: u32,
}

#[derive(Clone, Copy, PartialEq)]
pub(in crate::render) enum Method {
    /// One 64-bit atomic holds depth and colour.
    OnePass,
    /// For depth, and then for colour. The cull runs once, so it leaves quads to the indirect draws.
    TwoPasses,
    /// For the shadow map.
    DepthOnly,
}

/// Copies them into the colour and depth targets, through the depth test.
pub(super) struct OpaqueComposite {
    splats: OpaqueSplats,
    pipeline: DrawPipeline,
}

impl OpaqueSplats {
    /// `None` if the device cannot, or there is no depth to copy to.
    pub(super) fn new(inputs: &PoolInputs, formats: &TargetFormats, size: UVec2) -> Option<Self> {
        let gpu = &inputs.factory.gpu;
        let has_wide_atomics = gpu.has(Features::SHADER_INT64 | Features::SHADER_INT64_ATOMIC_MIN_MAX)
            && gpu.limits.max_storage_buffers_per_shader_stage >= STORAGE_BUFFERS;
        let (method, sample_bytes) = if inputs.flags.contains(ShaderFlags::CASTING) {
            (Method::DepthOnly, 4)
        } else if has_wide_atomics {
            (Method::OnePass, 8)
        } else {
            (Method::TwoPasses, 8)
        };
        let samples = size.as_u64vec2().element_product() * u64::from(formats.sample_count);
        let bytes = u64::from(MOST_PATCHES) * 4 + samples * sample_bytes;
        let patches = squares(size, PATCH_PIXELS).element_product();
        let has_work = method != Method::TwoPasses || inputs.features().geometry.has_meshes;
        let is_able = bytes <= gpu.binding_limit() && patches <= MOST_PATCHES && formats.depth.is_some();
        (has_work && is_able).then(|| Self {
            nearest: inputs.factory.scratch_storage("nearest", bytes),
            method,
            patches,
        })
    }

    pub(super) fn composite(&self, inputs: &PoolInputs, formats: &TargetFormats) -> OpaqueComposite {
        let mut state = RenderState {
            primitive: wgpu::PrimitiveState { topology: wgpu::PrimitiveTopology::TriangleStrip, ..Default::default() },
            ..formats.render_state(true)
        };
        if self.method == Method::DepthOnly {
            state.colors.clear();
        }
        let pass = inputs.pool_pass().flags(ShaderFlags::COMPOSITING);
        let pipeline = pass.draw_pipeline("render/compute_raster/opaque", ["cover_patch", "copy_nearest"], state);
        OpaqueComposite { splats: self.clone(), pipeline }
    }
}

impl OpaqueComposite {
    pub fn reset(&self, encoder: &mut wgpu::CommandEncoder) {
        encoder.clear_buffer(&self.splats.nearest, 0, None);
    }

    pub fn record(&self, pass: &mut wgpu::RenderPass) {
        self.pipeline.bind(pass);
        pass.draw(0..4, 0..self.splats.patches);
    }
}
