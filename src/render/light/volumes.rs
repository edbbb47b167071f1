//! Room for the light on lit smoke. `shaders/render/light/volume.wgsl` has the method.

use glam::UVec2;

use crate::gpu::factory::Factory;

pub(crate) const PATCH_TEXELS: u32 = 5;
pub(crate) const PATCHES_ACROSS: u32 = 512;
/// Past this many in view, a puff is lit at its centre only.
const MOST_PATCHES: u32 = 131_072;

/// A few texels for each puff of one list that is large on the screen.
pub(in crate::render) struct LightPatches {
    pub texture: wgpu::TextureView,
    pub filter: wgpu::Sampler,
}

impl LightPatches {
    pub fn new(factory: &Factory, instances: u32) -> Self {
        let capacity = instances.clamp(1, MOST_PATCHES).next_multiple_of(PATCHES_ACROSS);
        let size = UVec2::new(PATCHES_ACROSS, capacity / PATCHES_ACROSS) * PATCH_TEXELS;
        let usage = wgpu::TextureUsages::STORAGE_BINDING;
        let texture = factory.texture("light patches", size, wgpu::TextureFormat::Rgba16Float, usage);
        Self { texture, filter: factory.gpu.bilinear_sampler() }
    }
}
