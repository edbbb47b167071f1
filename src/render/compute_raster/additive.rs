//! Small additive particles: atomic sums of light in fixed point.

use glam::UVec2;
use wgpu::Features;

use super::layer::{Layer, WORKGROUP_PIXELS};
use crate::{
    compile::features::Blending,
    gpu::{
        factory::Factory, flags::ShaderFlags, pass_builder::PassBuilder, targets::TargetFormats, workgroups::squares,
    },
    render::{inputs::PoolInputs, stages::TargetKey},
};

pub(in crate::render) struct AdditiveSplats {
    pub sums: wgpu::Buffer,
    pub carries: wgpu::Buffer,
    /// Whether a pixel's three sums share one 64-bit word.
    pub is_packed: bool,
}

impl AdditiveSplats {
    /// `None` if the picture is too large for the device.
    pub(super) fn new(factory: &Factory, size: UVec2) -> Option<Self> {
        const THREE_WORDS: u64 = 12;

        let pixels = size.as_u64vec2().element_product();
        if pixels * THREE_WORDS > factory.gpu.binding_limit() {
            return None;
        }
        let is_packed = factory.gpu.has(Features::SHADER_INT64 | Features::SHADER_INT64_ATOMIC_ALL_OPS);
        Some(Self {
            sums: factory.storage("light sums", pixels * if is_packed { 8 } else { THREE_WORDS }),
            carries: factory.storage("light carries", pixels * THREE_WORDS),
            is_packed,
        })
    }

    /// Turns the sums into colour, and zeroes them.
    pub(super) fn resolve(inputs: &PoolInputs, formats: &TargetFormats, key: &TargetKey) -> Layer {
        let pass = inputs.pool_pass().flags(ShaderFlags::RESOLVING);
        let workgroups = squares(key.size, WORKGROUP_PIXELS);
        let shader = |pass: PassBuilder| pass.dispatch("render/compute_raster/additive", "resolve_sums", workgroups);
        Layer::new(pass, Blending::Additive, shader, formats, key, None)
    }
}
