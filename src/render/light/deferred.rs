//! Deferred shading for scenery under point lights, so that each pixel walks its lights once, however often it is drawn.
//!
//! ```text
//! clear    a texture of surfaces
//! draw     the pool into that: for each pixel its albedo, normal and material
//! light    each pixel that was drawn, into the picture
//! ```
//!
//! The three passes over the picture are repaid only by surfaces that fill much of it, so other pools are lit as they are drawn.

use wgpu::{TextureFormat, TextureUsages};

use crate::{
    compile::{features::Blending, tables::materials::MaterialOptions},
    gpu::{
        Gpu,
        pass_builder::{Dispatch, PassBuilder},
        targets::TargetFormats,
        workgroups::pixel_each,
    },
    render::{compute_raster::layer::Layer, inputs::PoolInputs, options::Raster, stages::TargetKey},
};

const FILE: &str = "render/light/deferred";
pub(in crate::render) const SURFACE_FORMAT: TextureFormat = TextureFormat::Rgba32Uint;

pub(in crate::render) struct DeferredLight {
    pub surfaces: wgpu::TextureView,
    clear: Dispatch,
    pub light: Layer,
}

impl DeferredLight {
    pub fn new(inputs: &PoolInputs, formats: &TargetFormats, key: &TargetKey, raster: Raster) -> Option<Self> {
        let can_win = inputs.pool.compiled.has_large_surfaces && !inputs.factory.gpu.is_software();
        if !is_possible(inputs, formats) || !raster.allows(can_win) {
            return None;
        }
        let usage = TextureUsages::RENDER_ATTACHMENT | TextureUsages::STORAGE_BINDING;
        let surfaces = inputs.factory.scratch_texture("surfaces", key.size, SURFACE_FORMAT, usage);
        let workgroups = pixel_each(key.size);
        let clear =
            inputs.factory.pass().bind("blank_surfaces", &surfaces).dispatch(FILE, "clear_surfaces", workgroups);
        let shader = |pass: PassBuilder| vec![pass.dispatch(FILE, "light_surfaces", workgroups)];
        let light =
            Layer::new(inputs.pool_pass().bind("surfaces", &surfaces), Blending::Opaque, shader, formats, key, None);
        Some(Self { surfaces, clear, light })
    }

    pub fn clear(&self, gpu: &Gpu, encoder: &mut wgpu::CommandEncoder) {
        self.clear.record(&mut gpu.compute_pass(encoder, "clear"));
    }
}

fn is_possible(inputs: &PoolInputs, formats: &TargetFormats) -> bool {
    let features = inputs.features();
    let materials = features.materials;
    // A plain texture tints the light that is reflected, and a glow is added to it.
    let has_work_after_light = (materials.is_textured && !materials.has_details())
        || materials.options.intersects(MaterialOptions::RIM | MaterialOptions::DISSOLVES);
    let suits_pool = features.is_opaque() && features.geometry.needs_normals && !has_work_after_light;
    // A pixel's place comes from its depth.
    let has_exact_depth =
        inputs.scene_depth.is_some() && formats.reversed_depth && formats.depth == Some(TextureFormat::Depth32Float);
    suits_pool && has_exact_depth && formats.color_is_storage && inputs.lighting.point_lights.is_some()
}
