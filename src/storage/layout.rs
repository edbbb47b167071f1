//! Decides where every ring's slots are. Arithmetic only: nothing here touches the GPU.
//!
//! A ring takes the next free run of its pool, or one of its own length that another has left. When a
//! pool runs out, everything is packed afresh into larger buffers.

use std::{collections::HashMap, ops::Range};

use bytemuck::{Pod, Zeroable};

use crate::{
    compile::library::{Blending, EffectLibrary, PoolKind},
    error::Error,
    gpu::THREADS,
    simulate::overruns::COUNTER_BYTES,
};

/// As in `shaders/storage/state.wgsl`.
pub(super) const PAGE: u64 = 32;
/// A survivor names its slot in 27 bits, and all ones means none.
const MOST_SLOTS_IN_A_CHUNK: u64 = (1 << 27) - THREADS as u64;
const MOST_SLOTS_IN_A_POOL: u64 = u32::MAX as u64 - MOST_SLOTS_IN_A_CHUNK;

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

/// What one ring asks for.
#[derive(Clone, Copy)]
pub(super) struct RingRequest {
    pub pool: usize,
    pub slots: u64,
    pub most_alive: u64,
    pub generation: u32,
    /// Its parent's slots, or 0.
    pub events: u64,
    /// Whether code asked for it, in which case more are likely to follow.
    pub is_passing: bool,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct RingLocation {
    pub pool: usize,
    pub first_slot: u32,
    pub first_event: u32,
}

#[derive(Clone, Default)]
struct Arena {
    capacity: u64,
    top: u64,
    used: u64,
    /// The starts of free runs, by length.
    free: HashMap<u64, Vec<u64>>,
}

impl Arena {
    fn has_room(&self, length: u64) -> bool {
        self.top.saturating_add(length) <= self.capacity || self.free.get(&length).is_some_and(|runs| !runs.is_empty())
    }

    fn take(&mut self, length: u64) -> u32 {
        self.used += length;
        let reused = self.free.get_mut(&length).and_then(Vec::pop);
        reused.unwrap_or_else(|| {
            self.top += length;
            self.top - length
        }) as u32
    }

    fn give_back(&mut self, start: u32, length: u64) {
        self.used -= length;
        self.free.entry(length).or_default().extend((length > 0).then_some(u64::from(start)));
    }
}

#[derive(Clone)]
pub(super) struct Layout {
    pools: Vec<Arena>,
    events: Arena,
    /// For each pool.
    pub chunks: Vec<Vec<ChunkUniform>>,
    /// Where each pool's rings of each generation were packed.
    pub spans: HashMap<(usize, u32), Range<u32>>,
}

/// The room that a live system starts with, and never shrinks below.
const LEAST_SPARE: u64 = 4096;

impl RingRequest {
    pub fn padded_slots(&self) -> u64 {
        self.slots.min(1 << 56).next_multiple_of(PAGE)
    }
}

impl Layout {
    /// Packs the rings end to end, with as much again to spare as the passing ones take.
    pub fn pack(library: &EffectLibrary, claims: &[RingRequest]) -> Result<(Self, Vec<RingLocation>), Error> {
        let limit = library.setup.gpu.binding_limit();
        let arena = |length: &dyn Fn(&RingRequest) -> u64, most: u64| {
            let sum = |claims: &mut dyn Iterator<Item = &RingRequest>| claims.map(length).fold(0, u64::saturating_add);
            let needed = sum(&mut claims.iter());
            let spare = if library.is_dynamic {
                sum(&mut claims.iter().filter(|it| it.is_passing)).max(LEAST_SPARE)
            } else {
                0
            };
            if needed > most {
                Err(needed)
            } else {
                Ok(Arena { capacity: (needed + spare).min(most), ..Arena::default() })
            }
        };

        let pools = library.pools.iter().enumerate().map(|(index, pool)| {
            let slots = |claim: &RingRequest| if claim.pool == index { claim.padded_slots() } else { 0 };
            let (is_whole, stride) =
                (pool.blending == Blending::Sorted || pool.setup.is_on("trails"), pool.widest_stride());
            arena(&slots, if is_whole { pool.chunk_slots(limit) } else { MOST_SLOTS_IN_A_POOL }).map_err(|slots| {
                match is_whole && slots <= MOST_SLOTS_IN_A_POOL {
                    true => Error::PastBindingLimit {
                        what: "the sorted particles or the trails",
                        needed: slots * stride,
                        limit,
                    },
                    false => Error::OutOfMemory {
                        needed: slots.saturating_mul(stride + pool.instance_stride()),
                        available: None,
                    },
                }
            })
        });
        let pools = pools.collect::<Result<_, _>>()?;
        // A running sum needs one place past the end.
        let most_events =
            ((limit - COUNTER_BYTES) / bytes_for_a_block_of_events(library) * u64::from(THREADS)).saturating_sub(1);
        let events = arena(&|claim| claim.events, most_events).map_err(|places| Error::PastBindingLimit {
            what: "the particles that have sub-emitters",
            needed: event_bytes(library, places),
            limit,
        })?;

        let mut layout = Self { pools, events, chunks: Vec::new(), spans: HashMap::new() };
        let (mut places, mut order) =
            (vec![RingLocation::default(); claims.len()], (0..claims.len()).collect::<Vec<_>>());
        order.sort_by_key(|&index| claims[index].generation);
        for index in order {
            let claim = &claims[index];
            places[index] = layout.place(claim).expect("there is room for all");
            let first = places[index].first_slot;
            layout.spans.entry((claim.pool, claim.generation)).or_insert(first..first).end = first + claim.slots as u32;
        }
        layout.chunks = (0..library.pools.len()).map(|pool| layout.cut(library, pool, claims, &places)).collect();
        Ok((layout, places))
    }

    fn cut(
        &self,
        library: &EffectLibrary,
        index: usize,
        claims: &[RingRequest],
        places: &[RingLocation],
    ) -> Vec<ChunkUniform> {
        let (pool, capacity) = (&library.pools[index], self.pools[index].capacity);
        let longest = pool.chunk_slots(library.setup.gpu.binding_limit());
        let chunk = |first: u64| {
            let slots = longest.min(capacity - first);
            let overlaps = |(claim, place): &(&RingRequest, &RingLocation)| {
                let start = u64::from(place.first_slot);
                claim.pool == index && start < first + slots && first < start + claim.slots
            };
            let most_alive = claims.iter().zip(places).filter(overlaps).map(|(claim, _)| claim.most_alive).sum();
            ChunkUniform {
                first_slot: first as u32,
                slots: slots as u32,
                column_length: (slots as u32).next_multiple_of(THREADS),
                instance_capacity: if library.is_dynamic { slots } else { slots.min(most_alive).max(1) } as u32,
                lod_count: pool.lods.len() as u32,
                ..ChunkUniform::default()
            }
        };
        (0..capacity).step_by(longest as usize).map(chunk).collect()
    }

    pub fn place(&mut self, claim: &RingRequest) -> Option<RingLocation> {
        let (pool, slots) = (&mut self.pools[claim.pool], claim.padded_slots());
        (pool.has_room(slots) && self.events.has_room(claim.events)).then(|| RingLocation {
            pool: claim.pool,
            first_slot: pool.take(slots),
            first_event: self.events.take(claim.events),
        })
    }

    pub fn release(&mut self, claim: &RingRequest, place: RingLocation) {
        self.pools[place.pool].give_back(place.first_slot, claim.padded_slots());
        self.events.give_back(place.first_event, claim.events);
    }

    /// Whether packing afresh would save most of the work of a step.
    pub fn is_mostly_empty(&self) -> bool {
        self.pools.iter().any(|pool| pool.capacity > 4 * (pool.used + 4 * LEAST_SPARE))
    }

    pub fn slots_in(&self, pool: usize) -> u64 {
        self.pools[pool].capacity
    }

    pub fn event_places(&self) -> u32 {
        self.events.capacity as u32 + 1
    }

    pub fn event_bytes(&self, library: &EffectLibrary) -> u64 {
        event_bytes(library, self.events.capacity)
    }
}

/// As in `shaders/simulate/events.wgsl`.
fn bytes_for_a_block_of_events(library: &EffectLibrary) -> u64 {
    let event_words = if library.setup.is_on("anchored") { 17 } else { 14 };
    4 * (1 + u64::from(THREADS) * (2 + event_words))
}

fn event_bytes(library: &EffectLibrary, places: u64) -> u64 {
    let blocks = places / u64::from(THREADS) + 1;
    blocks.saturating_mul(bytes_for_a_block_of_events(library)).saturating_add(COUNTER_BYTES)
}

/// The size of `Instance` in `shaders/render/instance.wgsl`, given which flags are on.
pub(crate) fn instance_stride(is_on: impl Fn(&str) -> bool) -> u64 {
    if is_on("axes") { 72 } else { 24 + 8 * u64::from(is_on("spin")) + 8 * u64::from(is_on("materials")) }
}

impl ChunkUniform {
    pub fn range(&self) -> Range<u32> {
        self.first_slot..self.first_slot + self.slots
    }

    /// Those of a pool's `slots` that are in this chunk, if any are.
    pub fn overlap(&self, slots: &Range<u32>) -> Option<Range<u32>> {
        Some(self.range().start.max(slots.start)..self.range().end.min(slots.end)).filter(|slots| !slots.is_empty())
    }

    /// For a dispatch whose first thread takes this slot of the pool.
    pub fn stepping_from(self, slot: u32) -> Self {
        Self { first_stepped: slot - self.first_slot, ..self }
    }

    /// Where a cell is in the chunk's state. The table of pages follows the last column.
    pub(super) fn offset(&self, column: u32, row: u32) -> u64 {
        4 * (u64::from(column) * u64::from(self.column_length) + u64::from(row))
    }
}

impl PoolKind {
    fn instance_stride(&self) -> u64 {
        instance_stride(|flag| self.setup.is_on(flag))
    }

    /// The most bytes for a slot in any one buffer.
    fn widest_stride(&self) -> u64 {
        (4 * u64::from(self.traits.column_count()) + u64::from(self.is_paged)).max(self.instance_stride())
    }

    fn chunk_slots(&self, binding_limit: u64) -> u64 {
        let threads = u64::from(THREADS);
        ((binding_limit / self.widest_stride()).min(MOST_SLOTS_IN_A_CHUNK) / threads * threads).max(threads)
    }

    pub(super) fn state_bytes(&self, chunk: &ChunkUniform) -> u64 {
        chunk.offset(self.traits.column_count(), if self.is_paged { chunk.column_length / PAGE as u32 } else { 0 })
    }

    /// The sizes of the large buffers that each view has for a chunk.
    pub fn list_bytes(&self, chunk: &ChunkUniform) -> Vec<u64> {
        let (slots, capacity) = (u64::from(chunk.slots), u64::from(chunk.instance_capacity));
        match self.blending {
            Blending::Sorted => vec![capacity * self.instance_stride(), slots * 8, slots * 8],
            _ => vec![capacity * self.instance_stride(), capacity * 4],
        }
    }
}
