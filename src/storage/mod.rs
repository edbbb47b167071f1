//! The particles, tables and meshes on the GPU: all that the simulation and every view share.
//!
//! Each copy of an emitter owns a ring of slots, which its particles take in order of birth. There is
//! no list of the living or the dead: a slot's place in its ring gives its birth number, and that
//! gives its age, lifetime, size, colour and mesh. Rings lie end to end in a pool, one pool for each
//! way of blending, and a pool is cut into chunks that each fit one binding.

pub(crate) mod layout;
mod migration;
pub(crate) mod rings;

use std::{ops::Range, sync::Arc};

use glam::Vec4;
use wgpu::BufferUsages;

use self::{
    layout::{ChunkUniform, Layout},
    rings::{RING_BYTES, RingPlan},
};
use crate::compile::geometry::Geometry;
use crate::{
    compile::library::{Blending, EffectLibrary, PoolKind},
    effects::{EffectFrame, SpawnRequest},
    error::Error,
    gpu::{Gpu, MemoryCounter, PassBuilder, check_memory, reporting_out_of_memory},
};

/// Buffers of fixed sizes. To grow, a new one is made, and the particles are copied over.
pub(crate) struct Storage {
    pub library: Arc<EffectLibrary>,
    /// With all that is not one pool's bound.
    pub setup: PassBuilder,
    pub rows: Rows,
    pub event_places: u32,
    /// In the order in which they are drawn.
    pub pools: Vec<Pool>,
    pub effect_frames: wgpu::Buffer,
    pub requests: wgpu::Buffer,
    pub parameters: wgpu::Buffer,
    pub events: wgpu::Buffer,
    plans: wgpu::Buffer,
    rings: wgpu::Buffer,
}

/// The lengths of the tables that change as effects play.
#[derive(Clone, Copy)]
pub(crate) struct Rows {
    pub rings: usize,
    pub effect_frames: usize,
    pub requests: usize,
}

pub(crate) struct Pool {
    pub kind: Arc<PoolKind>,
    pub chunks: Vec<Chunk>,
    /// For each of its generations, the slots that its rings can be in.
    pub spans: Vec<Range<u32>>,
}

pub(crate) struct Chunk {
    pub layout: ChunkUniform,
    /// With the pool's flags set, and the chunk's state bound.
    pub setup: PassBuilder,
    state: wgpu::Buffer,
}

impl Storage {
    fn new(library: &Arc<EffectLibrary>, layout: &Layout, rows: Rows) -> Result<Self, Error> {
        let (setup, none) = (library.setup.charging(&MemoryCounter::default()), BufferUsages::empty());
        let tables = [
            (
                "rings",
                rows.rings.max(crate::compile::tables::FEW_ROWS) * RING_BYTES,
                BufferUsages::UNIFORM | BufferUsages::COPY_SRC,
            ),
            ("plans", rows.rings * size_of::<RingPlan>(), none),
            ("effect_frames", rows.effect_frames * library.frames_each * size_of::<EffectFrame>(), none),
            ("requests", rows.requests * size_of::<SpawnRequest>(), none),
            ("parameters", (rows.effect_frames * library.parameters_each).max(1) * size_of::<Vec4>(), none),
            ("events", layout.event_bytes(library) as usize, BufferUsages::COPY_SRC),
        ];
        let (largest, limit) =
            (tables.iter().map(|table| table.1).max().unwrap_or(0) as u64, setup.gpu.binding_limit());
        if largest > limit {
            return Err(Error::PastBindingLimit { what: "the emitters that are playing", needed: largest, limit });
        }

        let chunks =
            || library.pools.iter().zip(&layout.chunks).flat_map(|(pool, all)| all.iter().map(move |it| (pool, it)));
        let lists = || chunks().flat_map(|(pool, chunk)| pool.list_bytes(chunk));
        let states = chunks().map(|(pool, chunk)| pool.state_bytes(chunk));
        let needed = states.chain(lists()).sum::<u64>() + layout.event_bytes(library);
        check_memory(&setup.gpu, needed)?;
        let (buffers, states) = reporting_out_of_memory(&setup.gpu, needed, || {
            // A view's lists are tried too, so that too many particles fail here and at once.
            let trial = setup.charging(&MemoryCounter::default());
            let _lists: Vec<_> = lists().map(|size| trial.storage("trial", size, none)).collect();
            let states = chunks()
                .map(|(pool, chunk)| setup.storage("particles", pool.state_bytes(chunk), BufferUsages::COPY_SRC));
            (
                tables.map(|(name, size, usage)| (name, setup.storage(name, size as u64, usage))),
                states.collect::<Vec<_>>(),
            )
        })?;

        let with_tables = |base: &PassBuilder| {
            buffers.iter().fold(base.charging(&setup.memory), |it, (name, buffer)| it.bind(name, buffer))
        };
        let mut states = states.into_iter();
        let pools = library.pools.iter().zip(&layout.chunks).enumerate().map(|(index, (kind, chunks))| {
            let span = |&(generation, _): &(u32, _)| {
                if library.is_dynamic { 0..u32::MAX } else { layout.spans[&(index, generation)].clone() }
            };
            let chunks = chunks.iter().zip(states.by_ref()).map(|(&layout, state)| {
                let setup =
                    with_tables(&kind.setup).bind("state", &state).bind("chunk", &setup.uniform("chunk", layout));
                Chunk { layout, setup, state }
            });
            Pool { kind: kind.clone(), chunks: chunks.collect(), spans: kind.generations.iter().map(span).collect() }
        });
        let (pools, setup) = (pools.collect(), with_tables(&setup));
        let [rings, plans, effect_frames, requests, parameters, events] = buffers.map(|(_, buffer)| buffer);
        let (library, event_places) = (library.clone(), layout.event_places());
        Ok(Self {
            library,
            setup,
            rows,
            event_places,
            pools,
            effect_frames,
            requests,
            parameters,
            events,
            plans,
            rings,
        })
    }

    pub fn gpu(&self) -> &Gpu {
        &self.setup.gpu
    }

    pub fn geometry(&self) -> &Geometry {
        &self.library.geometry
    }

    pub fn chunks(&self) -> impl Iterator<Item = &Chunk> {
        self.pools.iter().flat_map(|pool| &pool.chunks)
    }

    /// For the particles and the tables.
    pub fn bytes(&self) -> u64 {
        self.setup.memory.bytes() + self.library.setup.memory.bytes()
    }
}

impl Pool {
    pub fn is_opaque(&self) -> bool {
        self.kind.blending == Blending::Opaque
    }

    /// The most particles that can be alive at once.
    pub fn capacity(&self) -> u64 {
        self.chunks.iter().map(|chunk| u64::from(chunk.layout.instance_capacity)).sum()
    }
}
