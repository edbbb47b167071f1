//! The buffers that hold the particles and their rings.

use std::{ops::Range, sync::Arc};

use glam::Vec4;
use wgpu::BufferUsages;

use super::{
    chunk::{Chunk, ChunkUniform},
    events,
    layout::Layout,
    rows::{EffectFrame, RING_BYTES, RingPlan, RowCounts, SpawnRequest, WorldRows},
};
use crate::{
    compile::{
        library::{EffectLibrary, FEW_RINGS},
        pool::CompiledPool,
        tables::actors::ACTOR_STATE_BYTES,
    },
    error::Error,
    gpu::{
        Gpu,
        factory::Factory,
        memory::{catch_out_of_memory, check_binding, try_allocating},
    },
};

pub(crate) const FIRST_REQUEST_ROW: usize = size_of::<WorldRows>() / size_of::<Vec4>();

/// Buffers of fixed sizes. To grow, a new one is made, and the particles are copied over.
pub(crate) struct Storage {
    pub library: Arc<EffectLibrary>,
    /// How many of each there is room for.
    pub rows: RowCounts,
    /// With the one past the end.
    pub event_places: u32,
    /// In the order in which they are drawn.
    pub pools: Vec<Pool>,
    /// The library's tables, then the world's rows, the spawn requests, each playing effect's parameters, and each ring's actors.
    pub tables: wgpu::Buffer,
    pub rings: wgpu::Buffer,
    pub plans: wgpu::Buffer,
    pub effect_frames: wgpu::Buffer,
    pub events: wgpu::Buffer,
    factory: Factory,
}

pub(crate) struct Pool {
    pub compiled: Arc<CompiledPool>,
    pub chunks: Vec<Chunk>,
    /// For each of its generations, the slots that its rings can be in.
    pub spans: Vec<Range<u32>>,
}

/// In bytes, of the buffers that are not one pool's.
struct Sizes {
    tables: u64,
    rings: u64,
    plans: u64,
    effect_frames: u64,
    events: u64,
}

impl Sizes {
    fn new(library: &EffectLibrary, layout: &Layout, rows: RowCounts) -> Self {
        let requests = rows.requests * size_of::<SpawnRequest>();
        let parameters = rows.instances * library.parameters_each * size_of::<Vec4>();
        let actors = rows.rings * library.actors_each * ACTOR_STATE_BYTES;
        Self {
            tables: (library.tables.packed.len() + size_of::<WorldRows>() + requests + parameters + actors) as u64,
            rings: (rows.rings.max(FEW_RINGS) * RING_BYTES) as u64,
            plans: (rows.rings * size_of::<RingPlan>()) as u64,
            effect_frames: (rows.instances * library.step_groups_each * size_of::<EffectFrame>()) as u64,
            events: events::buffer_bytes(library, layout.event_places()),
        }
    }

    fn largest(&self) -> u64 {
        self.tables.max(self.rings).max(self.plans).max(self.effect_frames).max(self.events)
    }
}

impl Storage {
    pub(super) fn new(library: &Arc<EffectLibrary>, layout: &Layout, rows: RowCounts) -> Result<Self, Error> {
        let gpu = &library.gpu;
        let sizes = Sizes::new(library, layout, rows);
        check_binding(gpu, "the emitters that are playing", sizes.largest())?;

        let mut needed = sizes.events;
        for (pool, chunks) in library.pools.iter().zip(&layout.chunks) {
            for chunk in chunks {
                needed += chunk.state_bytes(&pool.features);
                needed += chunk.view_buffer_bytes(&pool.features).iter().sum::<u64>();
            }
        }
        try_allocating(gpu, needed, || Self::allocate(library, layout, rows, &sizes))
    }

    /// Runs `allocate`, which makes a view's lists, or buffers of their sizes.
    pub fn try_allocating_lists<T>(&self, allocate: impl FnOnce() -> T) -> Result<T, Error> {
        catch_out_of_memory(self.gpu(), self.bytes() + self.list_sizes().sum::<u64>(), allocate)
    }

    /// So that too many particles fail at once, and not in a view's first frame.
    pub fn check_room_for_lists(&self) -> Result<(), Error> {
        let trial = Factory::new(self.gpu());
        self.try_allocating_lists(|| drop(Vec::from_iter(self.list_sizes().map(|size| trial.storage("trial", size)))))
    }

    fn list_sizes(&self) -> impl Iterator<Item = u64> {
        self.chunks().flat_map(|(pool, chunk)| chunk.layout.view_buffer_bytes(&pool.compiled.features))
    }

    fn allocate(library: &Arc<EffectLibrary>, layout: &Layout, rows: RowCounts, sizes: &Sizes) -> Self {
        let factory = Factory::new(&library.gpu);
        Self {
            library: library.clone(),
            rows,
            event_places: layout.event_places() as u32 + 1,
            pools: (0..library.pools.len()).map(|index| Pool::allocate(&factory, library, layout, index)).collect(),
            tables: factory.storage("tables", sizes.tables),
            rings: factory.storage_for("rings", sizes.rings, BufferUsages::UNIFORM | BufferUsages::COPY_SRC),
            plans: factory.storage("ring plans", sizes.plans),
            effect_frames: factory.storage("effect frames", sizes.effect_frames),
            events: factory.storage_for("events", sizes.events, BufferUsages::COPY_SRC),
            factory,
        }
    }

    pub fn gpu(&self) -> &Arc<Gpu> {
        &self.library.gpu
    }

    /// Each with its pool.
    pub fn chunks(&self) -> impl Iterator<Item = (&Pool, &Chunk)> {
        self.pools.iter().flat_map(|pool| pool.chunks.iter().map(move |chunk| (pool, chunk)))
    }

    /// For the particles and the tables.
    pub fn bytes(&self) -> u64 {
        self.factory.bytes() + self.library.bytes()
    }

    pub(super) fn write_tables(&self, queue: &wgpu::Queue) {
        queue.write_buffer(&self.tables, 0, &self.library.tables.packed);
    }

    pub fn write_world(&self, queue: &wgpu::Queue, world: &WorldRows) {
        queue.write_buffer(&self.tables, self.host_row_offset(0), bytemuck::bytes_of(world));
    }

    /// Replaces rows of the library's tables, wherever shaders may read them.
    pub fn patch_tables(&self, queue: &wgpu::Queue, offset: u64, bytes: &[u8]) {
        for buffer in [&self.tables].into_iter().chain(&self.library.tables.short) {
            queue.write_buffer(buffer, offset, bytes);
        }
    }

    pub fn write_requests(&self, queue: &wgpu::Queue, requests: &[SpawnRequest]) {
        queue.write_buffer(&self.tables, self.host_row_offset(FIRST_REQUEST_ROW), bytemuck::cast_slice(requests));
    }

    /// Those of each playing effect in turn.
    pub fn write_parameters(&self, queue: &wgpu::Queue, parameters: &[Vec4]) {
        queue.write_buffer(
            &self.tables,
            self.host_row_offset(self.first_parameter(0)),
            bytemuck::cast_slice(parameters),
        );
    }

    /// Among the host rows, which are vectors.
    pub(super) fn first_parameter(&self, instance: u32) -> usize {
        let request_rows = self.rows.requests * size_of::<SpawnRequest>() / size_of::<Vec4>();
        FIRST_REQUEST_ROW + request_rows + instance as usize * self.library.parameters_each
    }

    fn host_row_offset(&self, row: usize) -> u64 {
        (self.library.tables.packed.len() + row * size_of::<Vec4>()) as u64
    }
}

impl Pool {
    fn allocate(factory: &Factory, library: &EffectLibrary, layout: &Layout, index: usize) -> Self {
        let compiled = library.pools[index].clone();
        let chunk = |&layout: &ChunkUniform| Chunk {
            layout,
            uniform: factory.uniform("chunk", layout),
            state: factory.storage_for("particles", layout.state_bytes(&compiled.features), BufferUsages::COPY_SRC),
        };
        // Code can put a ring of any generation anywhere.
        let span =
            |generation| if library.is_dynamic { 0..u32::MAX } else { layout.spans[&(index, generation)].clone() };
        Self {
            chunks: layout.chunks[index].iter().map(chunk).collect(),
            spans: compiled.generations.iter().map(|generation| span(generation.number)).collect(),
            compiled,
        }
    }

    /// The most that can be alive at once.
    pub fn max_particles(&self) -> u64 {
        self.chunks.iter().map(|chunk| u64::from(chunk.layout.instance_capacity)).sum()
    }
}
