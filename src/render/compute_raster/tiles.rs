//! Deep stacks of translucent quads: each tile blends its own from front to back, and stops once it is opaque.
//!
//! The GPU decides each frame whether that beats the indirect draw, and one of them draws the whole of a sorted list.

use std::mem::offset_of;

use bytemuck::{Pod, Zeroable};
use glam::{UVec2, UVec3};
use wgpu::BufferUsages;

use super::layer::{Layer, WORKGROUP_PIXELS};
use crate::{
    compile::library::Blending,
    gpu::{Dispatch, PassBuilder, targets::TargetFormats},
    storage::Pool,
};

#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub(crate) struct TileSettings {
    pub words_per_line: u32,
    pub opaque_below: f32,
}

#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub(crate) struct TilePlan {
    pub nearest: u32,
    pub count: u32,
    pub tiles_covered: f32,
    pub too_crowded: u32,
    pub composite: [u32; 4],
}

pub(super) struct Tiles {
    lines: wgpu::Buffer,
    planning: [Dispatch; 4],
    pub layer: Layer,
}

impl Tiles {
    pub fn new(setup: &PassBuilder, pool: &Pool, formats: &TargetFormats, size: UVec2) -> Option<Self> {
        const MOST_LINE_BYTES: u64 = 256 << 20;
        // Half of the darkest step of 8-bit sRGB.
        const UNSEEN: f32 = 1.5e-4;

        // Additive quads have no order, so tiles can take as many as is cheap to make room for, and leave the rest.
        let most = if pool.kind.blending == Blending::Additive { size.element_product().div_ceil(4) } else { u32::MAX };
        let capacity = pool.chunks[0].layout.instance_capacity.min(most);
        let tiles = PassBuilder::squares(size, WORKGROUP_PIXELS);
        let words_per_line = capacity.div_ceil(32);
        let line_bytes = u64::from(tiles.x + tiles.y) * u64::from(words_per_line) * 4;
        if !pool.kind.has_quads || line_bytes > setup.gpu.binding_limit().min(MOST_LINE_BYTES) {
            return None;
        }

        let opaque_below = pool.kind.brightest.map_or(0.0, |brightest| UNSEEN / brightest);
        let lines = setup.storage("quads by line of tiles", line_bytes, BufferUsages::empty());
        let plan = setup.storage("tile plan", size_of::<TilePlan>() as u64, BufferUsages::INDIRECT);
        let setup = setup
            .bind("lines", &lines)
            .bind("plan", &plan)
            .bind("tile_settings", &setup.uniform("tile settings", TileSettings { words_per_line, opaque_below }));
        let (file, planning) = ("render/compute_raster/tiles", setup.flag("planning"));
        let planning = [
            planning.dispatch(file, "survey", UVec3::ONE),
            setup.flag("marking").dispatch(file, "mark_lines", setup.sharing(capacity)),
            planning.dispatch(file, "check_crowding", PassBuilder::squares(tiles.truncate(), 8)),
            planning.dispatch(file, "decide", UVec3::ONE),
        ];
        Some(Self {
            lines,
            planning,
            layer: Layer::new(
                &setup,
                file,
                "blend_tiles",
                formats,
                size,
                (plan, offset_of!(TilePlan, composite) as u64),
            ),
        })
    }

    pub fn reset(&self, encoder: &mut wgpu::CommandEncoder) {
        encoder.clear_buffer(&self.lines, 0, None);
    }

    pub fn plan(&self, pass: &mut wgpu::ComputePass) {
        for dispatch in &self.planning {
            dispatch.record(pass);
        }
    }
}
