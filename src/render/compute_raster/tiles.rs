//! Deep stacks of translucent quads: each tile blends its own from front to back, and stops once it is opaque.
//!
//! The GPU decides each frame whether that beats the indirect draw, and one of them draws the whole of a sorted list.

use std::mem::offset_of;

use bytemuck::{Pod, Zeroable};
use glam::UVec3;
use wgpu::BufferUsages;

use super::layer::{Layer, WORKGROUP_PIXELS};
use crate::{
    compile::features::Blending,
    gpu::{flags::ShaderFlags, pass_builder::Dispatch, targets::TargetFormats, workgroups::squares},
    render::{inputs::PoolInputs, stages::TargetKey},
};

const FILE: &str = "render/compute_raster/tiles";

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
    /// `None` if the lines would take too much memory.
    pub fn new(inputs: &PoolInputs, formats: &TargetFormats, key: &TargetKey) -> Option<Self> {
        const MOST_LINE_BYTES: u64 = 256 << 20;
        // Half of the darkest step of 8-bit sRGB.
        const UNSEEN: f32 = 1.5e-4;

        let factory = inputs.factory;
        let mut capacity = inputs.lists[0].layout.instance_capacity;
        // Additive quads have no order, so tiles can take as many as is cheap to make room for, and leave the rest.
        if inputs.features().blending == Blending::Additive {
            capacity = capacity.min(key.size.element_product().div_ceil(4));
        }
        let tiles = squares(key.size, WORKGROUP_PIXELS).truncate();
        let words_per_line = capacity.div_ceil(32);
        let line_bytes = u64::from(tiles.x + tiles.y) * u64::from(words_per_line) * 4;
        if line_bytes > factory.gpu.binding_limit().min(MOST_LINE_BYTES) {
            return None;
        }

        let opaque_below = inputs.pool.compiled.brightest.map_or(0.0, |brightest| UNSEEN / brightest);
        let settings = factory.uniform("tile settings", TileSettings { words_per_line, opaque_below });
        let lines = factory.storage("quads by line of tiles", line_bytes);
        let plan = factory.storage_for("tile plan", size_of::<TilePlan>() as u64, BufferUsages::INDIRECT);

        let pass = || inputs.pool_pass().bind("tile_settings", &settings).bind("lines", &lines).bind("plan", &plan);
        let planning = [
            pass().flags(ShaderFlags::PLANNING).dispatch(FILE, "survey", UVec3::ONE),
            pass().flags(ShaderFlags::MARKING).dispatch(FILE, "mark_lines", factory.gpu.threads_to_share(capacity)),
            pass().flags(ShaderFlags::PLANNING).dispatch(FILE, "check_crowding", squares(tiles, 8)),
            pass().flags(ShaderFlags::PLANNING).dispatch(FILE, "decide", UVec3::ONE),
        ];
        let record = (plan.clone(), offset_of!(TilePlan, composite) as u64);
        let layer = Layer::new(factory, pass(), [FILE, "blend_tiles"], formats, key, Some(record));
        Some(Self { lines, planning, layer })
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
