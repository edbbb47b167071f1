//! Finds each particle's neighbours before a step, and works out how flocks and liquids push it.
//!
//! ```text
//! gather entries    each particle writes its position and velocity to its place, with its cell's bucket
//! sort              by bucket
//! lay out           the entries go into the grid in that order
//! find starts       a search gives each bucket its first entry
//! flock, liquid     each entry visits the cells around it, and writes its force back to its place
//! ```
//!
//! Space is cut into cells, and wrapped into a table of about one bucket for each particle, so the world needs no
//! bounds. A row of cells is then one run of memory. To count into buckets with atomics would save the sort, but the
//! order within each, and so every sum, would differ from run to run. `shaders/simulate/neighbors/grid.wgsl` has the layout.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use wgpu::BufferUsages;

use super::host_inputs::HostInputs;
use crate::{
    compile::traits::Traits,
    error::Error,
    gpu::{
        factory::Factory,
        flags::ShaderFlags,
        memory::{check_binding, try_allocating},
        pass_builder::{Dispatch, PassBuilder},
        readback::read_buffer,
        sort::RadixSort,
        workgroups::THREADS,
    },
    storage::{
        buffers::{Pool, Storage},
        chunk::Chunk,
    },
};

/// How full the grid of neighbours has been.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Crowding {
    /// The most particles that one cell has held in any step. A cell is as wide as its group's largest radius.
    pub fullest_cell: u32,
}

impl Crowding {
    /// Neighbours are exact while no cell holds more than this.
    pub const EXACT_UP_TO: u32 = 256;

    /// Whether any particle may have seen only a sample of its neighbours.
    pub fn was_sampled(&self) -> bool {
        self.fullest_cell > Self::EXACT_UP_TO
    }
}

/// `RUNS` in `shaders/simulate/neighbors/lists.wgsl`.
pub(crate) const LISTED_RUNS: u32 = 12;

#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub(crate) struct GridShape {
    pub places: u32,
    pub buckets: u32,
    pub y_step: u32,
    pub z_step: u32,
}

impl GridShape {
    /// The size of `GridEntry` in `shaders/simulate/neighbors/grid.wgsl`.
    const ENTRY_BYTES: u64 = 32;

    fn new(places: u32) -> Self {
        // The powers of the plastic number keep the cells that share a bucket far apart, in a ball or in a sheet.
        const PLASTIC: f64 = 1.324_717_957_244_746;

        let buckets = places.clamp(1 << 12, 1 << 24).next_power_of_two();
        let [y_step, z_step] = [1, 2].map(|power| (f64::from(buckets) / PLASTIC.powi(power)) as u32);
        Self { places, buckets, y_step, z_step }
    }

    /// The entries, and each bucket's start, four at a time and with one more for the end.
    fn bytes(&self) -> u64 {
        u64::from(self.places) * Self::ENTRY_BYTES + u64::from(self.buckets + 4) * 4
    }

    /// The lists of neighbours come last. Where they are cut short, the entries without one search instead.
    fn liquid_bytes(&self, traits: Traits) -> u64 {
        const PAIR_BYTES: u64 = 8;

        if !traits.contains(Traits::LIQUID) {
            return PAIR_BYTES;
        }
        let pairs = if traits.contains(Traits::TAUT) { 4 } else { 2 };
        u64::from(self.places) * (pairs + u64::from(LISTED_RUNS)) * PAIR_BYTES
    }
}

pub(crate) struct Neighbors {
    pub grid: Grid,
    gathers: Vec<Dispatch>,
    /// What follows the sort, in order.
    searches: Vec<Dispatch>,
    /// For each pool and chunk, what turns a slot into a place.
    first_places: Vec<Vec<u32>>,
}

pub(crate) struct Grid {
    size: GridShape,
    /// Holds `size`.
    pub shape: wgpu::Buffer,
    pub entries: wgpu::Buffer,
    /// One for each place: first the particle, on its way into the grid, and then the force on it.
    pub exchange: wgpu::Buffer,
    liquid: wgpu::Buffer,
    fullest: wgpu::Buffer,
    sort: RadixSort,
}

impl Grid {
    fn new(factory: &Factory, size: GridShape, traits: Traits) -> Result<Self, Error> {
        check_binding(&factory.gpu, "the flocks and liquids", size.bytes())?;
        let exchange_bytes = u64::from(size.places) * GridShape::ENTRY_BYTES;
        let liquid_bytes = size.liquid_bytes(traits).min(factory.gpu.binding_limit() / 8 * 8);
        let needed = size.bytes() + exchange_bytes + liquid_bytes + 2 * RadixSort::buffer_bytes(size.places);
        try_allocating(&factory.gpu, needed, || Self {
            size,
            shape: factory.uniform("grid shape", size),
            entries: factory.storage("grid", size.bytes()),
            exchange: factory.storage("neighbour exchange", exchange_bytes),
            liquid: factory.storage("liquid", liquid_bytes),
            fullest: factory.storage_for("fullest cell", 4, BufferUsages::COPY_SRC),
            sort: RadixSort::of_bits(factory, size.places, size.buckets.ilog2()),
        })
    }

    fn bind<'a>(&self, pass: PassBuilder<'a>) -> PassBuilder<'a> {
        pass.bind("grid_shape", &self.shape)
            .bind("grid", &self.entries)
            .bind("exchange", &self.exchange)
            .bind("liquid", &self.liquid)
            .bind("fullest", &self.fullest)
            .bind("unsorted_entries", self.sort.input())
            .bind("sorted_entries", self.sort.output())
    }
}

impl Neighbors {
    /// `None` if no particle feels another.
    pub(super) fn new(factory: &Factory, storage: &Storage, host_inputs: &HostInputs) -> Result<Option<Self>, Error> {
        let (first_places, places) = number_places(storage);
        if places == 0 {
            return Ok(None);
        }
        let size = GridShape::new(places.try_into().unwrap_or(u32::MAX));
        let grid = Grid::new(factory, size, traits_in_grid(storage))?;
        let gathers = gather_passes(factory, storage, &grid, &first_places);
        let searches = search_passes(factory, storage, &grid, host_inputs);
        Ok(Some(Self { grid, gathers, searches, first_places }))
    }

    pub(super) fn places(&self) -> u32 {
        self.grid.size.places
    }

    pub(super) fn first_place(&self, pool: usize, chunk: usize) -> u32 {
        self.first_places[pool][chunk]
    }

    pub(super) fn record(&self, pass: &mut wgpu::ComputePass) {
        for gather in &self.gathers {
            gather.record(pass);
        }
        self.grid.sort.record(pass);
        for search in &self.searches {
            search.record(pass);
        }
    }

    /// It submits and waits.
    pub fn read_crowding(&self, storage: &Storage, queue: &wgpu::Queue) -> Result<Crowding, Error> {
        Ok(Crowding { fullest_cell: read_buffer(storage.gpu(), queue, &self.grid.fullest, 1)?[0] })
    }
}

fn gather_passes(factory: &Factory, storage: &Storage, grid: &Grid, first_places: &[Vec<u32>]) -> Vec<Dispatch> {
    let mut gathers = Vec::new();
    for (pool, first_places) in storage.pools.iter().zip(first_places) {
        for (chunk, &first_place) in pool.chunks.iter().zip(first_places) {
            let Some(slots) = slots_in_grid(pool, chunk) else { continue };
            let chunk = chunk.starting_at(factory, slots.start, first_place);
            let pass = grid.bind(storage.chunk_pass(factory, pool, &chunk));
            let workgroups = factory.gpu.thread_each(slots.len() as u32);
            gathers.push(pass.dispatch("simulate/neighbors/build", "gather_entries", workgroups));
        }
    }
    gathers
}

/// These work on the grid, which mixes pools, so they are specialised for all of those together.
fn search_passes(factory: &Factory, storage: &Storage, grid: &Grid, host_inputs: &HostInputs) -> Vec<Dispatch> {
    let traits = traits_in_grid(storage);
    let of_each_pool = pools_in_grid(storage).map(|pool| pool.compiled.features.forces.shader_flags());
    let force_flags = of_each_pool.fold(ShaderFlags::empty(), |all, flags| all | flags);
    let meets_depth = pools_in_grid(storage).any(|pool| pool.compiled.features.forces.has_depth_colliders);
    let pass = || {
        let pass = storage.pass(factory).flags(force_flags).constant("POOL_TRAITS", traits.words()[0]);
        let pass = pass.constant("MORE_POOL_TRAITS", traits.words()[1]);
        grid.bind(pass).bind_host_inputs(host_inputs, meets_depth)
    };
    let each_place = factory.gpu.thread_each(grid.size.places);
    let each_four_buckets = factory.gpu.thread_each(grid.size.buckets / 4 + 1);

    let mut passes = vec![
        pass().flags(ShaderFlags::BUILDING).dispatch("simulate/neighbors/build", "lay_out", each_place),
        pass().flags(ShaderFlags::BUILDING).dispatch("simulate/neighbors/build", "find_starts", each_four_buckets),
    ];
    if traits.contains(Traits::FLOCKS) {
        passes.push(pass().dispatch("simulate/neighbors/flock", "look_around", each_place));
    }
    if traits.contains(Traits::LIQUID) {
        for entry_point in ["list_neighbors", "find_pressure", "press"] {
            passes.push(pass().dispatch("simulate/neighbors/liquid", entry_point, each_place));
        }
    }
    passes
}

fn is_in_grid(pool: &Pool) -> bool {
    pool.compiled.features.traits.contains(Traits::FEELS)
}

fn pools_in_grid(storage: &Storage) -> impl Iterator<Item = &Pool> {
    storage.pools.iter().filter(|pool| is_in_grid(pool))
}

fn traits_in_grid(storage: &Storage) -> Traits {
    pools_in_grid(storage).map(|pool| pool.compiled.features.traits).collect()
}

/// The part of a chunk that can hold particles which feel others.
fn slots_in_grid(pool: &Pool, chunk: &Chunk) -> Option<Range<u32>> {
    let all = pool.spans.iter().cloned().reduce(|a, b| a.start.min(b.start)..a.end.max(b.end))?;
    chunk.layout.overlap(&all).filter(|_| is_in_grid(pool))
}

/// Gives each of those slots a place, and each thread that a dispatch over them has to spare. Also returns their number.
fn number_places(storage: &Storage) -> (Vec<Vec<u32>>, u64) {
    let mut first_places = Vec::new();
    let mut places = 0;
    for pool in &storage.pools {
        let mut of_pool = vec![0; pool.chunks.len()];
        for (chunk, first_place) in pool.chunks.iter().zip(&mut of_pool) {
            let Some(slots) = slots_in_grid(pool, chunk) else { continue };
            *first_place = (places as u32).wrapping_sub(slots.start - chunk.layout.first_slot);
            places += u64::from(storage.gpu().thread_each(slots.len() as u32).element_product() * THREADS);
        }
        first_places.push(of_pool);
    }
    (first_places, places)
}
