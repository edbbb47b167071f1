//! Small additive particles: atomic sums of light in fixed point.

use glam::UVec2;
use wgpu::Features;

use super::layer::Layer;
use crate::{
    compile::features::Blending,
    gpu::{
        factory::Factory,
        flags::ShaderFlags,
        pass_builder::{Dispatch, PassBuilder},
        targets::TargetFormats,
        workgroups::{pixel_each, squares},
    },
    render::{inputs::PoolInputs, stages::TargetKey},
};

pub(crate) const COVER_PIXELS: u32 = 16;
pub(crate) const MOST_COVER_PATCHES: u32 = 262_144;
/// The pixels that a thread resolves: `RUN` in `shaders/render/compute_raster/additive.wgsl`.
pub(crate) const RUN_ON_A_CPU: u32 = 32;
const COVER_BYTES: u64 = 4 * MOST_COVER_PATCHES as u64;

pub(in crate::render) struct AdditiveSplats {
    pub sums: wgpu::Buffer,
    pub carries: wgpu::Buffer,
    /// Whether a pixel's three sums share one 64-bit word.
    pub is_packed: bool,
    cover_patches: u32,
}

/// Finds where the splats of a sorted list may go: see `shaders/render/compute_raster/cover.wgsl`.
pub(super) struct Cover {
    carries: wgpu::Buffer,
    patches: u32,
    pub mark: Dispatch,
}

impl Cover {
    pub fn new(inputs: &PoolInputs, splats: &AdditiveSplats) -> Self {
        let workgroups = inputs.factory.gpu.thread_each(inputs.lists[0].layout.slots);
        let mark = inputs.pool_pass().dispatch("render/compute_raster/cover", "mark_cover", workgroups);
        Self { carries: splats.carries.clone(), patches: splats.cover_patches, mark }
    }

    pub fn reset(&self, encoder: &mut wgpu::CommandEncoder) {
        encoder.clear_buffer(&self.carries, 0, Some(4 * u64::from(self.patches)));
    }
}

impl AdditiveSplats {
    /// `None` if the picture is too large for the device.
    pub(super) fn new(factory: &Factory, size: UVec2) -> Option<Self> {
        const THREE_WORDS: u64 = 12;

        let pixels = size.as_u64vec2().element_product();
        let carry_bytes = COVER_BYTES + pixels * THREE_WORDS;
        let patches = squares(size, COVER_PIXELS).element_product();
        if carry_bytes > factory.gpu.binding_limit() || patches > MOST_COVER_PATCHES {
            return None;
        }
        let is_packed = factory.gpu.has(Features::SHADER_INT64 | Features::SHADER_INT64_ATOMIC_ALL_OPS);
        Some(Self {
            sums: factory.scratch_storage("light sums", pixels * if is_packed { 8 } else { THREE_WORDS }),
            carries: factory.scratch_storage("light carries", carry_bytes),
            is_packed,
            cover_patches: patches,
        })
    }

    /// Turns the sums into colour, and zeroes them.
    pub(super) fn resolve(inputs: &PoolInputs, formats: &TargetFormats, key: &TargetKey) -> Layer {
        let pass = inputs.pool_pass().flags(ShaderFlags::RESOLVING);
        let run = if inputs.factory.gpu.is_software() { RUN_ON_A_CPU } else { 1 };
        let workgroups = pixel_each(key.size.with_x(key.size.x.div_ceil(run)));
        let shader =
            |pass: PassBuilder| vec![pass.dispatch("render/compute_raster/additive", "resolve_sums", workgroups)];
        Layer::new(pass, Blending::Additive, shader, formats, key, None)
    }
}
