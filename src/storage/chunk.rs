//! A chunk is as many of a pool's slots as fit in one storage binding. Most pools are one chunk.
//!
//! Its state is one column for each word, so that neighbouring threads touch neighbouring memory, and a pass reads
//! only the columns that it needs. The pool's traits decide which there are.
//!
//! ```text
//! x x x … │ y y y … │ z z z … │ vx vx vx … │ … │ the ring of each page of 32 slots
//! ```

use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use crate::{
    compile::features::{Blending, PoolFeatures},
    gpu::{factory::Factory, sort::RadixSort, workgroups::THREADS},
};

/// Rings start on whole pages, so that a small table gives any slot's ring.
pub(crate) const PAGE: u64 = 32;
/// A survivor names its slot in this many bits, and all ones means none.
pub(crate) const SLOT_BITS: u32 = 27;
pub(super) const MOST_SLOTS: u64 = (1 << SLOT_BITS) - THREADS as u64;

#[derive(Clone)]
pub(crate) struct Chunk {
    pub layout: ChunkUniform,
    /// Holds `layout`.
    pub uniform: wgpu::Buffer,
    pub state: wgpu::Buffer,
}

/// `shaders/storage/rings.wgsl` describes the fields.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub(crate) struct ChunkUniform {
    pub first_slot: u32,
    pub slots: u32,
    pub column_length: u32,
    pub instance_capacity: u32,
    pub lod_count: u32,
    pub first_stepped: u32,
    pub first_place: u32,
}

impl Chunk {
    /// For a dispatch whose first thread takes `pool_slot`. `first_place` is for the grid of neighbours.
    pub fn starting_at(&self, factory: &Factory, pool_slot: u32, first_place: u32) -> Self {
        let layout = ChunkUniform { first_stepped: pool_slot - self.layout.first_slot, first_place, ..self.layout };
        Self { layout, uniform: factory.uniform("chunk", layout), state: self.state.clone() }
    }
}

impl ChunkUniform {
    /// Of the pool's slots.
    pub fn range(&self) -> Range<u32> {
        self.first_slot..self.first_slot + self.slots
    }

    /// Those of a pool's `slots` that are in this chunk, if any are.
    pub fn overlap(&self, slots: &Range<u32>) -> Option<Range<u32>> {
        let shared = self.range().start.max(slots.start)..self.range().end.min(slots.end);
        (!shared.is_empty()).then_some(shared)
    }

    /// Where a cell is in the state, in bytes. The table of pages follows the last column.
    pub(super) fn offset(&self, column: u32, row: u32) -> u64 {
        4 * (u64::from(column) * u64::from(self.column_length) + u64::from(row))
    }

    pub(super) fn state_bytes(&self, pool: &PoolFeatures) -> u64 {
        let pages = if pool.is_paged() { self.column_length / PAGE as u32 } else { 0 };
        self.offset(pool.traits.column_count(), pages)
    }

    pub fn instance_bytes(&self, pool: &PoolFeatures) -> u64 {
        u64::from(self.instance_capacity) * pool.instance_stride()
    }

    /// Of a list that is not sorted. It has the same header as one that is.
    pub fn survivor_bytes(&self) -> u64 {
        RadixSort::HEADER_BYTES + 4 * u64::from(self.instance_capacity)
    }

    /// Of `Units` in `shaders/render/units.wgsl`.
    pub fn unit_bytes(&self) -> u64 {
        let instances = u64::from(self.instance_capacity);
        let shortcuts = instances + 2;
        4 * (2 + instances + shortcuts + instances.div_ceil(THREADS.into()))
    }

    /// The sizes of the large buffers that each view has for it.
    pub(super) fn view_buffer_bytes(&self, pool: &PoolFeatures) -> Vec<u64> {
        let pairs = RadixSort::buffer_bytes(self.slots);
        match pool.blending {
            Blending::Sorted if pool.geometry.is_mixed => {
                vec![self.instance_bytes(pool), pairs, pairs, self.unit_bytes()]
            }
            Blending::Sorted => vec![self.instance_bytes(pool), pairs, pairs],
            _ => vec![self.instance_bytes(pool), self.survivor_bytes()],
        }
    }
}

/// The most bytes for a slot in any one buffer.
pub(super) fn widest_stride(pool: &PoolFeatures) -> u64 {
    let state = 4 * u64::from(pool.traits.column_count()) + u64::from(pool.is_paged());
    state.max(pool.instance_stride())
}

/// In whole workgroups.
pub(super) fn slots_in_a_chunk(pool: &PoolFeatures, binding_limit: u64) -> u64 {
    let most = (binding_limit / widest_stride(pool)).min(MOST_SLOTS >> pool.tier_bits());
    (most / u64::from(THREADS)).max(1) * u64::from(THREADS)
}
