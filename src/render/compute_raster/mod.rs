//! Drawing in compute: the last level of detail. A reader who came for indirect draws can skip it.
//!
//! A rasteriser works in blocks of pixels and sets up one triangle at a time, which is wasted on
//! particles a few pixels wide. Those are plotted with atomics instead, and deep stacks of sorted quads
//! are blended tile by tile. Everything else stays with the indirect draws of the same frame, and so
//! does everything on a device that lacks what a method needs.

mod additive;
mod layer;
mod opaque;
pub(crate) mod tiles;

use glam::UVec2;

use self::{additive::AdditiveSplats, opaque::OpaqueSplats, tiles::Tiles};
use super::options::Raster;
use crate::{
    compile::library::Blending,
    gpu::{
        Dispatch, Gpu, PassBuilder,
        targets::{TargetFormats, Targets},
    },
    storage::Pool,
};

/// The methods that one pool uses. With none, every method here does nothing.
#[derive(Default)]
pub(crate) struct ComputeRaster {
    nearest: Option<OpaqueSplats>,
    light_sums: Option<AdditiveSplats>,
    tiles: Option<Tiles>,
    /// For each chunk. Small quads need neither: the cull plots them as it goes.
    fall_backs: Vec<Dispatch>,
    small_meshes: Vec<Dispatch>,
}

impl ComputeRaster {
    /// Adds to each chunk's `setup` what its cull needs.
    pub fn new(
        setups: &mut [PassBuilder],
        pool: &Pool,
        max_particles: u64,
        formats: &TargetFormats,
        size: UVec2,
        raster: Raster,
    ) -> Self {
        let (plots, tiles) = match raster {
            Raster::Auto => (
                plotting_can_win(pool, max_particles, size) && !setups[0].is_on("axes"),
                tiles_can_win(max_particles, &setups[0].gpu),
            ),
            Raster::Hardware => (false, false),
            Raster::EagerCompute => (true, true),
        };
        let blending = pool.kind.blending;
        let mut methods = Self::default();
        // Tiles take all of a list's quads, and know only those that face the camera.
        if tiles && blending != Blending::Opaque && !setups[0].is_on("axes") {
            methods.tiles = Tiles::new(&setups[0], pool, formats, size);
        }
        match blending {
            Blending::Opaque if plots => methods.nearest = OpaqueSplats::new(setups, formats, size),
            Blending::Additive if plots => methods.light_sums = AdditiveSplats::new(setups, formats, size),
            _ => {}
        }
        if methods.nearest.is_none() && methods.light_sums.is_none() {
            return methods;
        }

        for (setup, chunk) in setups.iter_mut().zip(&pool.chunks) {
            *setup = setup.flag("compute_raster");
            if pool.kind.has_meshes {
                let workgroups = setup.sharing(chunk.layout.instance_capacity);
                methods.small_meshes.push(setup.dispatch("render/compute_raster/meshes", "draw_meshes", workgroups));
                if methods.nearest.is_some() && raster == Raster::Auto {
                    methods.fall_backs.push(setup.dispatch("render/compute_raster/fall_back", "fall_back", workgroups));
                }
            }
        }
        methods
    }

    pub fn reset(&self, encoder: &mut wgpu::CommandEncoder) {
        self.nearest.iter().for_each(|nearest| nearest.reset(encoder));
        self.tiles.iter().for_each(|tiles| tiles.reset(encoder));
    }

    pub fn after_cull(&self, pass: &mut wgpu::ComputePass) {
        self.fall_backs.iter().for_each(|dispatch| dispatch.record(pass));
    }

    pub fn after_grouping(&self, pass: &mut wgpu::ComputePass) {
        self.small_meshes.iter().for_each(|dispatch| dispatch.record(pass));
        self.tiles.iter().for_each(|tiles| tiles.plan(pass));
    }

    /// Opaque results go in first, so that they are part of the depth for all that follows.
    pub fn before_draws(&self, pass: &mut wgpu::RenderPass) {
        self.nearest.iter().for_each(|nearest| nearest.composite(pass));
    }

    /// Translucent results go over everything.
    pub fn after_draws(&self, gpu: &Gpu, encoder: &mut wgpu::CommandEncoder, targets: &Targets) {
        self.tiles.iter().for_each(|tiles| tiles.layer.record(gpu, encoder, targets));
        self.light_sums.iter().for_each(|light_sums| light_sums.layer.record(gpu, encoder, targets));
    }
}

fn plotting_can_win(pool: &Pool, max_particles: u64, size: UVec2) -> bool {
    // Clearing and compositing this many pixels cost about what one particle does in hardware.
    let pixels_each = if pool.kind.has_meshes { 256 } else { 64 };
    max_particles * pixels_each >= size.as_u64vec2().element_product()
}

fn tiles_can_win(max_particles: u64, gpu: &Gpu) -> bool {
    // Fewer are rarely a deep stack, and asking would cost a share of their time.
    const FEWEST_QUADS: u64 = 4096;

    // A CPU has no workgroup memory to gain from, and its rasteriser blends tile by tile already.
    max_particles >= FEWEST_QUADS && !gpu.is_software()
}
