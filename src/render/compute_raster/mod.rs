//! Drawing in compute: the last level of detail. A reader who came for indirect draws can skip it.
//!
//! A rasteriser works in blocks of pixels and sets up one triangle at a time, which is wasted on
//! particles a few pixels wide. Those are splatted with atomics instead, and deep stacks
//! are blended tile by tile. Everything else stays with the indirect draws of the same frame, and so
//! does everything on a device that lacks what a method needs.

pub(crate) mod additive;
pub(super) mod layer;
pub(crate) mod meshes;
pub(crate) mod opaque;
pub(crate) mod tiles;

use glam::UVec2;

use self::{
    additive::{AdditiveSplats, Cover},
    layer::Layer,
    opaque::{OpaqueComposite, OpaqueSplats},
    tiles::Tiles,
};
use super::{inputs::PoolInputs, options::Raster, stages::TargetKey};
use crate::{
    compile::features::{Blending, PoolFeatures},
    gpu::{
        Gpu,
        pass_builder::Dispatch,
        targets::{TargetFormats, Targets},
    },
};

/// The pixels that small particles are written to. The cull writes quads as it goes, so it binds them too.
pub(super) enum SplatTarget {
    Opaque(OpaqueSplats),
    Additive(AdditiveSplats),
}

/// The methods that one pool uses.
#[derive(Default)]
pub(super) struct ComputeRaster {
    opaque: Option<OpaqueComposite>,
    additive: Option<Layer>,
    cover: Option<Cover>,
    tiles: Option<Tiles>,
    /// For each chunk.
    fall_backs: Vec<Dispatch>,
    small_meshes: Vec<Dispatch>,
}

impl ComputeRaster {
    /// For [`PoolInputs::splat_target`].
    pub fn splat_target(
        inputs: &PoolInputs,
        formats: &TargetFormats,
        size: UVec2,
        raster: Raster,
        max_particles: u64,
    ) -> Option<SplatTarget> {
        let features = inputs.features();
        let share = inputs.pool.compiled.splattable_share;
        let candidates = (max_particles as f64 * share) as u64;
        if features.is_decals() || share == 0.0 || !raster.allows(splats_can_win(features, candidates, size)) {
            return None;
        }
        match features.blending {
            Blending::Opaque => OpaqueSplats::new(inputs, formats, size).map(SplatTarget::Opaque),
            Blending::Additive | Blending::Sorted => {
                AdditiveSplats::new(inputs.factory, size).map(SplatTarget::Additive)
            }
            Blending::Multiplying | Blending::Distorting => None,
        }
    }

    /// `None` if the pool uses no method.
    pub fn new(
        inputs: &PoolInputs,
        formats: &TargetFormats,
        key: &TargetKey,
        raster: Raster,
        max_particles: u64,
    ) -> Option<Self> {
        let mut methods = Self::default();
        let tiles_can_win = Tiles::can_win(&inputs.factory.gpu, &inputs.pool.compiled, max_particles);
        if inputs.features().can_use_tiles() && raster.allows(tiles_can_win) {
            methods.tiles = Tiles::new(inputs, formats, key, raster);
        }
        match &inputs.splat_target {
            Some(SplatTarget::Opaque(target)) => methods.opaque = Some(target.composite(inputs, formats)),
            Some(SplatTarget::Additive(target)) => {
                methods.additive = Some(AdditiveSplats::resolve(inputs, formats, key));
                methods.cover = (inputs.features().blending == Blending::Sorted).then(|| Cover::new(inputs, target));
            }
            None => return methods.tiles.is_some().then_some(methods),
        }
        if inputs.splats_meshes() {
            methods.small_meshes = meshes::drawing_passes(inputs, key.size);
            if methods.opaque.is_some() && raster == Raster::Auto {
                methods.fall_backs = meshes::fall_back_passes(inputs);
            }
        }
        Some(methods)
    }

    pub fn reset(&self, encoder: &mut wgpu::CommandEncoder) {
        if let Some(opaque) = &self.opaque {
            opaque.reset(encoder);
        }
        if let Some(tiles) = &self.tiles {
            tiles.reset(encoder);
        }
        if let Some(cover) = &self.cover {
            cover.reset(encoder);
        }
    }

    pub fn before_cull(&self, pass: &mut wgpu::ComputePass) {
        if let Some(cover) = &self.cover {
            cover.mark.record(pass);
        }
    }

    pub fn after_cull(&self, pass: &mut wgpu::ComputePass) {
        for fall_back in &self.fall_backs {
            fall_back.record(pass);
        }
    }

    pub fn after_records(&self, pass: &mut wgpu::ComputePass) {
        for small_meshes in &self.small_meshes {
            small_meshes.record(pass);
        }
        if let Some(tiles) = &self.tiles {
            tiles.record(pass);
        }
    }

    /// Tiles take all of a sorted list or none, and other lists have no order. So they too can go before the draws.
    pub fn before_draws(&self, pass: &mut wgpu::RenderPass) {
        if let Some(opaque) = &self.opaque {
            opaque.record(pass);
        }
        if let Some(tiles) = &self.tiles {
            tiles.layer.blend_in(pass);
        }
    }

    pub fn after_draws(&self, gpu: &Gpu, encoder: &mut wgpu::CommandEncoder, targets: &Targets) {
        if let Some(additive) = &self.additive {
            additive.record(gpu, encoder, targets);
        }
    }
}

impl Raster {
    pub(super) fn allows(self, can_win: bool) -> bool {
        match self {
            Self::Auto => can_win,
            Self::Hardware => false,
            Self::Compute => true,
        }
    }
}

fn splats_can_win(features: &PoolFeatures, max_particles: u64, size: UVec2) -> bool {
    // Clearing and compositing this many pixels cost about what one particle does in hardware.
    let pixels_each = if features.geometry.has_meshes && features.blending != Blending::Sorted { 256 } else { 64 };
    max_particles * pixels_each >= size.as_u64vec2().element_product()
}
