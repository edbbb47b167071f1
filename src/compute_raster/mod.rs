//! Drawing in compute: the last level of detail. A reader who came for indirect draws can skip it.
//!
//! A rasteriser works in blocks of pixels and sets up one triangle at a time, which is wasted on
//! particles a few pixels wide. Those are plotted with atomics instead, and deep stacks of sorted quads
//! are blended tile by tile. Everything else stays with the indirect draws of the same frame, and so
//! does everything on a device that lacks what a method needs.

mod glow;
mod layer;
mod nearest;
pub(crate) mod tiles;

use glam::UVec2;

use self::{glow::Glow, nearest::Nearest, tiles::Tiles};
use crate::{
    TargetFormats, Targets,
    gpu::{Dispatch, Gpu, Setup},
    storage::{Pool, layout::Blending},
};

/// One pool's way of drawing in compute.
pub(crate) struct ComputeRaster {
    method: Method,
    /// For each chunk. Quads need none: the cull plots them as it goes.
    small_meshes: Vec<Dispatch>,
}

enum Method {
    Nearest(Nearest),
    Glow(Glow),
    Tiles(Tiles),
}

impl ComputeRaster {
    /// Adds to each chunk's `setup` what its cull needs. `None` if it cannot be done, or cannot win.
    pub fn new(setups: &mut [Setup], pool: &Pool, formats: &TargetFormats, size: UVec2) -> Option<Self> {
        // Clearing and compositing cost about as much as one quad, or a quarter of a mesh, in this many pixels.
        const PIXELS_PER_QUAD: u64 = 64;

        let weight = if pool.layout.has_solids { 4 } else { 1 };
        let enough = pool.capacity() * weight * PIXELS_PER_QUAD >= size.as_u64vec2().element_product();
        let method = match pool.layout.blending {
            Blending::Opaque if enough => Method::Nearest(Nearest::new(setups, formats, size)?),
            Blending::Additive if enough => Method::Glow(Glow::new(setups, formats, size)?),
            Blending::Sorted => {
                let tiles = Tiles::new(&setups[0], pool, formats, size)?;
                return Some(Self { method: Method::Tiles(tiles), small_meshes: Vec::new() });
            }
            _ => return None,
        };
        let mut small_meshes = Vec::new();
        for (setup, chunk) in setups.iter_mut().zip(&pool.chunks) {
            *setup = setup.flag("compute_raster");
            if pool.layout.has_solids {
                small_meshes.push(setup.dispatch(
                    "compute_raster/meshes",
                    "draw_meshes",
                    setup.sharing(chunk.layout.instance_capacity),
                ));
            }
        }
        Some(Self { method, small_meshes })
    }

    pub fn reset(&self, encoder: &mut wgpu::CommandEncoder) {
        match &self.method {
            Method::Nearest(nearest) => nearest.reset(encoder),
            Method::Tiles(tiles) => tiles.reset(encoder),
            Method::Glow(_) => {}
        }
    }

    /// Follows the filling of the draw lists.
    pub fn record(&self, pass: &mut wgpu::ComputePass) {
        for dispatch in &self.small_meshes {
            dispatch.record(pass);
        }
        if let Method::Tiles(tiles) = &self.method {
            tiles.plan(pass);
        }
    }

    /// Opaque results go in ahead of the indirect draws, so that they are part of the depth for all that follows.
    pub fn draw_first(&self, pass: &mut wgpu::RenderPass) {
        if let Method::Nearest(nearest) = &self.method {
            nearest.composite(pass);
        }
    }

    /// Translucent results go over the indirect draws.
    pub fn draw_last(&self, gpu: &Gpu, encoder: &mut wgpu::CommandEncoder, targets: &Targets) {
        match &self.method {
            Method::Glow(glow) => glow.layer.record(gpu, encoder, targets),
            Method::Tiles(tiles) => tiles.layer.record(gpu, encoder, targets),
            Method::Nearest(_) => {}
        }
    }
}
