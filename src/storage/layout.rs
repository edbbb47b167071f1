//! Decides where every ring's slots are. Arithmetic only: nothing here touches the GPU.
//!
//! A ring takes the free run of its pool that fits it best. When a pool has none, everything is packed afresh into
//! larger buffers.

use std::{collections::HashMap, ops::Range};

use super::{
    arena::Arena,
    chunk::{self, ChunkUniform, PAGE, slots_in_a_chunk, widest_stride},
    events,
};
use crate::{compile::library::EffectLibrary, error::Error, gpu::workgroups::THREADS};

const MOST_SLOTS_IN_A_POOL: u64 = u32::MAX as u64 - chunk::MOST_SLOTS;
/// The room that a dynamic system starts with, and never shrinks below.
const LEAST_SPARE: u64 = 4096;
/// It has more for the first spawns of the effects that are loaded, up to this.
const MOST_KEPT_READY: u64 = 32_768;

/// Up to this, a pool keeps as much again to spare as code has asked for. It keeps at least a quarter.
const MOST_DOUBLED: u64 = 1 << 17;

/// What one ring asks for.
#[derive(Clone, Copy)]
pub(super) struct RingRequest {
    pub pool: usize,
    pub slots: u64,
    pub most_alive: u64,
    pub generation: u32,
    /// Places in the buffer of events: one for each of its parent's slots.
    pub events: u64,
    /// Whether code asked for it, in which case more are likely to follow.
    pub is_from_code: bool,
    /// Its pool and its first slot, if it has particles to bring along.
    pub was_at: Option<(usize, u32)>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct RingLocation {
    pub pool: usize,
    pub first_slot: u32,
    pub first_event: u32,
}

pub(super) struct Layout {
    pools: Vec<Arena>,
    events: Arena,
    is_dynamic: bool,
    /// For each pool, the room that it had to spare when it was made.
    spare: Vec<u64>,
    /// For each pool.
    pub chunks: Vec<Vec<ChunkUniform>>,
    /// Where each pool's rings of each generation were packed.
    pub spans: HashMap<(usize, u32), Range<u32>>,
}

impl RingRequest {
    pub fn padded_slots(&self) -> u64 {
        // Far more than can fit, and few enough not to overflow.
        self.slots.min(1 << 56).next_multiple_of(PAGE)
    }
}

impl Layout {
    /// Packs the rings end to end, generation by generation, so that a step can dispatch over one generation's slots.
    pub fn pack(library: &EffectLibrary, requests: &[RingRequest]) -> Result<(Self, Vec<RingLocation>), Error> {
        let pools = (0..library.pools.len()).map(|pool| pool_arena(library, pool, requests));
        let mut layout = Self {
            pools: pools.collect::<Result<_, _>>()?,
            events: event_arena(library, requests)?,
            is_dynamic: library.is_dynamic,
            spare: Vec::new(),
            chunks: Vec::new(),
            spans: HashMap::new(),
        };

        let locations = layout.place_afresh(requests).expect("there is room for all");
        for (request, location) in requests.iter().zip(&locations) {
            let slots = location.first_slot..location.first_slot + request.slots as u32;
            let span = layout.spans.entry((request.pool, request.generation)).or_insert(slots.clone());
            *span = span.start.min(slots.start)..span.end.max(slots.end);
        }
        layout.chunks = (0..library.pools.len()).map(|pool| layout.cut(library, pool, requests, &locations)).collect();
        layout.spare = layout.pools.iter().map(|pool| pool.capacity() - pool.used()).collect();
        Ok((layout, locations))
    }

    /// Forgets all rings, and places these.
    pub fn place_afresh(&mut self, requests: &[RingRequest]) -> Option<Vec<RingLocation>> {
        for arena in self.pools.iter_mut().chain([&mut self.events]) {
            *arena = Arena::new(arena.capacity());
        }
        let mut order: Vec<usize> = (0..requests.len()).collect();
        if self.is_dynamic {
            // Neighbours stay neighbours, and so are copied together.
            order.sort_by_key(|&index| requests[index].was_at);
        } else {
            order.sort_by_key(|&index| requests[index].generation);
        }
        let mut locations = vec![RingLocation::default(); requests.len()];
        for index in order {
            locations[index] = self.place(&requests[index])?;
        }
        Some(locations)
    }

    /// Cuts a pool into chunks.
    fn cut(
        &self,
        library: &EffectLibrary,
        pool: usize,
        requests: &[RingRequest],
        locations: &[RingLocation],
    ) -> Vec<ChunkUniform> {
        let capacity = self.slots_in(pool);
        let longest = slots_in_a_chunk(&library.pools[pool].features, library.gpu.binding_limit());
        let chunk = |first: u64| {
            let slots = longest.min(capacity - first);
            let overlaps = |(request, location): &(&RingRequest, &RingLocation)| {
                let start = u64::from(location.first_slot);
                request.pool == pool && start < first + slots && first < start + request.slots
            };
            let most_alive = requests.iter().zip(locations).filter(overlaps).map(|(it, _)| it.most_alive).sum();
            let instance_capacity = if library.is_dynamic { slots } else { slots.min(most_alive).max(1) };
            ChunkUniform {
                first_slot: first as u32,
                slots: slots as u32,
                column_length: (slots as u32).next_multiple_of(THREADS),
                instance_capacity: instance_capacity as u32,
                lod_count: library.pools[pool].lods.all.len() as u32,
                ..ChunkUniform::default()
            }
        };
        (0..capacity).step_by(longest as usize).map(chunk).collect()
    }

    pub fn place(&mut self, request: &RingRequest) -> Option<RingLocation> {
        let slots = &mut self.pools[request.pool];
        let first_slot = slots.take(request.padded_slots())?;
        let Some(first_event) = self.events.take(request.events) else {
            slots.give_back(first_slot, request.padded_slots());
            return None;
        };
        Some(RingLocation { pool: request.pool, first_slot, first_event })
    }

    pub fn release(&mut self, request: &RingRequest, location: RingLocation) {
        self.pools[location.pool].give_back(location.first_slot, request.padded_slots());
        self.events.give_back(location.first_event, request.events);
    }

    /// Whether packing afresh would save most of the work of a step.
    pub fn is_mostly_empty(&self) -> bool {
        self.pools.iter().any(|pool| pool.capacity() > 4 * pool.used() + 2 * MOST_KEPT_READY)
    }

    pub fn is_nearly_full(&self) -> bool {
        self.pools.iter().zip(&self.spare).any(|(pool, spare)| pool.capacity() - pool.used() < spare / 3)
    }

    pub fn slots_in(&self, pool: usize) -> u64 {
        self.pools[pool].capacity()
    }

    pub fn event_places(&self) -> u64 {
        self.events.capacity()
    }
}

/// How much of one arena the rings need, and how much to keep spare. Each spare slot costs every frame a thread.
struct Demand {
    needed: u64,
    spare: u64,
}

impl Demand {
    fn new(library: &EffectLibrary, requests: &[RingRequest], length: impl Fn(&RingRequest) -> u64) -> Self {
        let needed = requests.iter().map(&length).fold(0, u64::saturating_add);
        let from_code = requests.iter().filter(|it| it.is_from_code).map(&length).fold(0, u64::saturating_add);
        let to_grow = from_code.min(MOST_DOUBLED).max(from_code / 4);
        Self { needed, spare: if library.is_dynamic { to_grow.max(LEAST_SPARE) } else { 0 } }
    }

    fn arena_within(&self, most: u64) -> Option<Arena> {
        (self.needed <= most).then(|| Arena::new(most.min(self.needed + self.spare)))
    }
}

fn pool_arena(library: &EffectLibrary, pool: usize, requests: &[RingRequest]) -> Result<Arena, Error> {
    let features = &library.pools[pool].features;
    let mut demand =
        Demand::new(library, requests, |request| if request.pool == pool { request.padded_slots() } else { 0 });
    demand.spare = demand.spare.max(library.largest_spawn_in(pool).saturating_mul(4).min(MOST_KEPT_READY));
    let stride = widest_stride(features);
    if demand.needed > MOST_SLOTS_IN_A_POOL {
        let needed = demand.needed.saturating_mul(stride + features.instance_stride());
        return Err(Error::OutOfMemory { needed, available: None });
    }
    let limit = library.gpu.binding_limit();
    let most = if features.needs_one_chunk() { slots_in_a_chunk(features, limit) } else { MOST_SLOTS_IN_A_POOL };
    let what = "the sorted particles or the trails";
    demand.arena_within(most).ok_or(Error::PastBindingLimit { what, needed: demand.needed * stride, limit })
}

fn event_arena(library: &EffectLibrary, requests: &[RingRequest]) -> Result<Arena, Error> {
    let demand = Demand::new(library, requests, |request| request.events);
    demand.arena_within(events::most_places(library)).ok_or_else(|| Error::PastBindingLimit {
        what: "the particles that have sub-emitters",
        needed: events::buffer_bytes(library, demand.needed),
        limit: library.gpu.binding_limit(),
    })
}
