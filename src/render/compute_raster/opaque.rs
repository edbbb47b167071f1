//! Small opaque particles: a 64-bit atomic maximum keeps the nearest colour in each pixel.

use glam::UVec2;
use wgpu::{BufferUsages, Features};

use crate::gpu::{DrawPipeline, PassBuilder, RenderState, targets::TargetFormats};

const PATCH_PIXELS: u32 = 32;
const STORAGE_BUFFERS_IN_CULL: u32 = 11;

pub(super) struct OpaqueSplats {
    pixels: wgpu::Buffer,
    touched: wgpu::Buffer,
    small_triangles: wgpu::Buffer,
    patches: u32,
    composite: DrawPipeline,
}

impl OpaqueSplats {
    pub fn new(setups: &mut [PassBuilder], formats: &TargetFormats, size: UVec2) -> Option<Self> {
        let (gpu, bytes) = (&setups[0].gpu, size.as_u64vec2().element_product() * 8);
        let able = gpu.has(Features::SHADER_INT64 | Features::SHADER_INT64_ATOMIC_MIN_MAX)
            && gpu.limits.max_storage_buffers_per_shader_stage >= STORAGE_BUFFERS_IN_CULL
            && bytes <= gpu.binding_limit();
        if !able || formats.depth.is_none() {
            return None;
        }

        let patches = PassBuilder::squares(size, PATCH_PIXELS).element_product();
        let pixels = setups[0].storage("nearest", bytes, BufferUsages::empty());
        let touched = setups[0].storage("touched patches", u64::from(patches) * 4, BufferUsages::empty());
        let small_triangles = setups[0].storage("small triangles", 4, BufferUsages::empty());
        for setup in setups.iter_mut() {
            *setup = setup.bind("nearest", &pixels).bind("touched", &touched).bind("small_triangles", &small_triangles);
        }
        let state = RenderState {
            primitive: wgpu::PrimitiveState { topology: wgpu::PrimitiveTopology::TriangleStrip, ..Default::default() },
            ..formats.render_state(true)
        };
        let composite = setups[0].flag("compositing").drawing(
            "render/compute_raster/opaque",
            ["cover_patch", "copy_nearest"],
            &state,
        );
        Some(Self { pixels, touched, small_triangles, patches, composite })
    }

    pub fn reset(&self, encoder: &mut wgpu::CommandEncoder) {
        encoder.clear_buffer(&self.pixels, 0, None);
        encoder.clear_buffer(&self.touched, 0, None);
        encoder.clear_buffer(&self.small_triangles, 0, None);
    }

    pub fn composite(&self, pass: &mut wgpu::RenderPass) {
        self.composite.bind(pass);
        pass.draw(0..4, 0..self.patches);
    }
}
