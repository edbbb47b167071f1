//! Deep stacks of translucent particles: each tile blends its own from front to back, and stops once it is opaque.
//!
//! ```text
//! survey         is there enough work for tiles to win?
//! mark lines     a bit for each primitive, in each row and column of blocks that it touches
//! list blocks    each block's primitives, in order
//! decide         take them from the indirect draw, unless they are piled on a few blocks
//! blend tiles    each tile picks its own from its block's
//! ```
//!
//! The GPU decides each frame, and either tiles or the indirect draw take the whole of a sorted list.

use bytemuck::{Pod, Zeroable};
use glam::UVec3;
use wgpu::BufferUsages;

use super::layer::Layer;
use crate::{
    compile::{features::Blending, pool::CompiledPool},
    gpu::{
        Gpu,
        flags::ShaderFlags,
        pass_builder::{Dispatch, PassBuilder},
        targets::TargetFormats,
        workgroups::{WORKGROUP_PIXELS, squares},
    },
    render::{inputs::PoolInputs, options::Raster, stages::TargetKey},
};

const PLANNING_FILE: &str = "render/compute_raster/tile_lists";
const BLOCK_PIXELS: u32 = 4 * WORKGROUP_PIXELS;
/// Of `TileLists`, before its words.
pub(crate) const HEADER_BYTES: u64 = 48;

/// `shaders/render/compute_raster/tile_lists.wgsl` describes the fields.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub(crate) struct TileSettings {
    pub capacity: u32,
    pub most_entries: u32,
    pub least_layers: f32,
    pub least_layers_in_blocks: f32,
    pub bearable_crowd: u32,
    pub opaque_below: f32,
}

pub(super) struct Tiles {
    lists: wgpu::Buffer,
    /// The header, and all that `mark_lines` may leave as it is.
    bytes_to_clear: u64,
    planning: [Dispatch; 4],
    pub layer: Layer,
}

impl Tiles {
    pub fn can_win(gpu: &Gpu, pool: &CompiledPool, max_particles: u64) -> bool {
        // Fewer are rarely a deep stack, and asking would cost a share of their time. Details take long enough anyway.
        const FEWEST_PARTICLES: u64 = 128;

        // A CPU has no workgroup memory to gain from, and its rasteriser blends tile by tile already.
        let has_enough = max_particles >= FEWEST_PARTICLES || pool.features.materials.has_details();
        has_enough && (pool.is_faint || !gpu.is_software())
    }

    /// `None` if the lists would take too much memory.
    pub fn new(inputs: &PoolInputs, formats: &TargetFormats, key: &TargetKey, raster: Raster) -> Option<Self> {
        const MOST_BYTES: u64 = 256 << 20;

        let factory = inputs.factory;
        let blocks = squares(key.size, BLOCK_PIXELS);
        let settings = settings(inputs, key, raster)?;
        let capacity = u64::from(settings.capacity);
        let block_count = u64::from(blocks.element_product());
        let marked_words = u64::from(blocks.x + blocks.y) * capacity / 32 + block_count;
        let words = marked_words + 2 * capacity + 2 * block_count + u64::from(settings.most_entries);
        let bytes = (HEADER_BYTES + 4 * words).next_multiple_of(16);
        if bytes > factory.gpu.binding_limit().min(MOST_BYTES) {
            return None;
        }
        let lists = factory.storage_for("tile lists", bytes, BufferUsages::INDIRECT);
        let uniform = factory.uniform("tile settings", settings);

        let triangles = ShaderFlags::TRIANGLES.when(inputs.features().has_more_than_sprites());
        let pass = || inputs.pool_pass().flags(triangles).bind("tile_settings", &uniform).bind("tile_lists", &lists);
        let plan = |flags, entry, workgroups| {
            pass().flags(ShaderFlags::PLANNING | flags).dispatch(PLANNING_FILE, entry, workgroups)
        };
        // Details take so many registers that a GPU runs few tiles at once. Blocks of blank quads get a shader without them.
        let materials = inputs.features().materials;
        let has_two_parts = materials.has_blank_quads && materials.has_details() && !inputs.features().is_decals();
        let marking = ShaderFlags::MARKING | ShaderFlags::BLANK_QUADS.when(has_two_parts);
        let planning = [
            plan(ShaderFlags::empty(), "survey", UVec3::ONE),
            plan(marking, "mark_lines", factory.gpu.threads_to_share(settings.capacity)),
            plan(ShaderFlags::LISTING, "list_blocks", blocks),
            plan(ShaderFlags::empty(), "decide", UVec3::ONE),
        ];
        let is_halved = key.options.half_resolution && materials.is_textured;
        let workgroups = squares(key.size, WORKGROUP_PIXELS << u32::from(is_halved));
        let blank_quads = ShaderFlags::BLANK_QUADS.when(materials.has_blank_quads);
        let pass = pass().flags(ShaderFlags::HALF_RESOLUTION.when(is_halved) | blank_quads);
        let blend = |pass: PassBuilder, mark| {
            pass.constant("HAS_MORE_THAN_BLANKS", mark).dispatch(
                "render/compute_raster/tiles",
                "blend_tiles",
                workgroups,
            )
        };
        let shaders = |pass: PassBuilder| match has_two_parts {
            true => vec![blend(pass.clone().without(ShaderFlags::FRAGMENT_EFFECTS | triangles), 0), blend(pass, 1)],
            false => vec![blend(pass, 0)],
        };
        let layer = Layer::new(pass, inputs.features().blending, shaders, formats, key, Some(lists.clone()));
        Some(Self { lists, bytes_to_clear: HEADER_BYTES + 4 * marked_words, planning, layer })
    }

    pub fn reset(&self, encoder: &mut wgpu::CommandEncoder) {
        encoder.clear_buffer(&self.lists, 0, Some(self.bytes_to_clear));
    }

    pub fn record(&self, pass: &mut wgpu::ComputePass) {
        for dispatch in &self.planning {
            dispatch.record(pass);
        }
        self.layer.shade(pass);
    }
}

/// `None` if there can be more primitives than an entry can name.
fn settings(inputs: &PoolInputs, key: &TargetKey, raster: Raster) -> Option<TileSettings> {
    const MOST_PRIMITIVES: u64 = 1 << 24;
    // Room for large primitives, each of which is in many blocks.
    const LAYERS_OF_ENTRIES: u64 = 4096;
    // In layers.
    const DEEP_STACK: f32 = 4.0;
    // Half of the darkest step of 8-bit sRGB.
    const UNSEEN: f32 = 1.5e-4;

    let pool = &inputs.pool.compiled;
    let capacity = most_primitives(inputs, key).next_multiple_of(32);
    let blocks = u64::from(squares(key.size, BLOCK_PIXELS).element_product());
    // A target of half floats would lose faint particles, so they take tiles whether or not that is quicker.
    let bearable_crowd = match (pool.is_faint, inputs.factory.gpu.is_software()) {
        (false, _) => 8192,
        (true, false) => 1 << 20,
        // lavapipe ends a thread after 65,535 turns of its loops.
        (true, true) => 55_000,
    };
    let brightest = match inputs.storage.library.is_dynamic {
        true => pool.brightness.of_any(inputs.pool.max_particles()),
        false => pool.brightness.as_authored(),
    };
    let (least_layers, least_layers_in_blocks) = match (pool.is_faint || raster == Raster::Compute, &key.color) {
        (true, _) => (0.0, 0.0),
        // Tiles that blend into the target itself cost next to nothing where they are empty.
        (false, Some(_)) => (0.25, DEEP_STACK),
        (false, None) => (DEEP_STACK, 0.0),
    };
    (capacity <= MOST_PRIMITIVES).then(|| TileSettings {
        capacity: capacity as u32,
        most_entries: (4 * capacity + blocks * capacity.min(LAYERS_OF_ENTRIES)) as u32,
        least_layers,
        least_layers_in_blocks,
        bearable_crowd,
        opaque_below: if pool.features.blending == Blending::Sorted { UNSEEN / brightest } else { 0.0 },
    })
}

fn most_primitives(inputs: &PoolInputs, key: &TargetKey) -> u64 {
    // A mixed list with more than this beyond one for each particle is mostly meshes, which the hardware draws better.
    const MOST_EXTRA_UNITS: u64 = 1 << 19;

    let instances = u64::from(inputs.lists[0].layout.instance_capacity);
    let features = inputs.features();
    // These quads have no order, so tiles can take as many as is cheap to make room for, and leave the rest.
    if features.blending != Blending::Sorted && !inputs.pool.compiled.is_faint {
        return instances.min(key.size.as_u64vec2().element_product().div_ceil(4));
    }
    if !features.geometry.is_mixed {
        return instances;
    }
    let most_triangles = u64::from(inputs.pool.compiled.lods.most_triangles());
    instances + (instances * most_triangles).min(MOST_EXTRA_UNITS)
}
