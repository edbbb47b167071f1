//! Finds each particle's neighbours before a step, and works out how flocks and liquids push it.
//!
//! Space is cut into cells, and wrapped into a table of about one bucket for each particle, so the world needs no
//! bounds. A stable sort by bucket lays the particles out so that a row of cells is one run of memory, in an order
//! that owes nothing to atomics. `shaders/simulate/neighbors/grid.wgsl` has the layout.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use wgpu::BufferUsages;

use super::host_inputs::HostInputs;
use crate::{
    compile::traits::Traits,
    error::Error,
    gpu::{Dispatch, PassBuilder, THREADS, check_memory, read_buffer, reporting_out_of_memory, sort::RadixSort},
    storage::{Chunk, Pool, Storage, layout::ChunkUniform},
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

#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub(crate) struct GridShape {
    pub places: u32,
    pub buckets: u32,
    pub y_step: u32,
    pub z_step: u32,
}

impl GridShape {
    /// The size of `Body` in `shaders/simulate/neighbors/grid.wgsl`.
    const BODY_BYTES: u64 = 32;

    fn new(places: u32) -> Self {
        // The powers of the plastic number keep the cells that share a bucket far apart, in a ball or in a sheet.
        const PLASTIC: f64 = 1.324_717_957_244_746;

        let buckets = places.clamp(1 << 12, 1 << 24).next_power_of_two();
        let [y_step, z_step] = [1, 2].map(|power| (f64::from(buckets) / PLASTIC.powi(power)) as u32);
        Self { places, buckets, y_step, z_step }
    }

    /// The bodies, and each bucket's start, four at a time and with one more for the end.
    fn bytes(&self) -> u64 {
        u64::from(self.places) * Self::BODY_BYTES + u64::from(self.buckets + 4) * 4
    }
}

pub(crate) struct Neighbors {
    /// One step's worth, in order.
    pub dispatches: Vec<Dispatch>,
    pub places: u32,
    shape: wgpu::Buffer,
    grid: wgpu::Buffer,
    /// One for each place: first the particle, on its way into the grid, and then what pushes it.
    exchange: wgpu::Buffer,
    fullest: wgpu::Buffer,
    /// For each pool and chunk, what turns a slot into a place.
    first_places: Vec<Vec<u32>>,
}

impl Neighbors {
    /// `None` if no particle feels another.
    pub fn new(storage: &Storage, host_inputs: &HostInputs) -> Result<Option<Self>, Error> {
        let (setup, none) = (&storage.setup, BufferUsages::empty());
        let (first_places, places) = number_places(storage);
        if places == 0 {
            return Ok(None);
        }
        let shape = GridShape::new(places.try_into().unwrap_or(u32::MAX));
        let limit = setup.gpu.binding_limit();
        if shape.bytes() > limit {
            return Err(Error::PastBindingLimit { what: "the flocks and liquids", needed: shape.bytes(), limit });
        }

        let pools = || storage.pools.iter().filter(|pool| pool.kind.traits.contains(Traits::FEELS));
        let traits: Traits = pools().map(|pool| pool.kind.traits).collect();
        let liquid_places = if traits.contains(Traits::LIQUID) { places } else { 1 };
        let needed = shape.bytes() + places * (GridShape::BODY_BYTES + 16) + liquid_places * 16;
        check_memory(&setup.gpu, needed)?;
        let (sort, grid, exchange, pressures, squeezes) = reporting_out_of_memory(&setup.gpu, needed, || {
            (
                RadixSort::of_bits(setup, shape.places, shape.buckets.ilog2()),
                setup.storage("grid", shape.bytes(), none),
                setup.storage("exchange", places * GridShape::BODY_BYTES, none),
                setup.storage("pressures", liquid_places * 8, none),
                setup.storage("squeezes", liquid_places * 8, none),
            )
        })?;
        let mut neighbors = Self {
            dispatches: Vec::new(),
            places: shape.places,
            shape: setup.uniform("grid shape", shape),
            fullest: setup.storage("fullest cell", 4, BufferUsages::COPY_SRC),
            grid,
            exchange,
            first_places,
        };

        let mut dispatches = Vec::new();
        for (index, pool) in storage.pools.iter().enumerate() {
            for (number, chunk) in pool.chunks.iter().enumerate() {
                let Some(slots) = feeling_slots(pool, chunk) else { continue };
                let setup = neighbors.bind(&chunk.setup, (index, number), chunk.layout.stepping_from(slots.start));
                let setup = setup.bind("unsorted_entries", sort.pairs()).bind("squeezes", &squeezes);
                dispatches.push(setup.dispatch(
                    "simulate/neighbors/build",
                    "gather_entries",
                    setup.thread_each(slots.len() as u32),
                ));
            }
        }

        let any_pool = |flag| (flag, pools().any(|pool| pool.kind.setup.is_on(flag)));
        let setup = neighbors
            .bind_grid(&host_inputs.bind(setup))
            .bind("sorted_pairs", sort.sorted())
            .bind("sorted_count", sort.count())
            .bind("fullest", &neighbors.fullest)
            .bind("pressures", &pressures)
            .bind("squeezes", &squeezes)
            .flags(["colliders", "mesh_colliders"].map(any_pool))
            .constants([("POOL_TRAITS", traits.bits().into())]);
        let (each_place, building) = (setup.thread_each(shape.places), setup.flag("building"));
        dispatches.extend(sort.into_dispatches());
        dispatches.push(building.dispatch("simulate/neighbors/build", "lay_out", each_place));
        dispatches.push(building.dispatch(
            "simulate/neighbors/build",
            "find_starts",
            setup.thread_each(shape.buckets / 4 + 1),
        ));
        if traits.contains(Traits::FLOCKS) {
            dispatches.push(setup.dispatch("simulate/neighbors/flock", "look_around", each_place));
        }
        if traits.contains(Traits::LIQUID) {
            dispatches.extend(
                ["find_pressure", "press"].map(|it| setup.dispatch("simulate/neighbors/liquid", it, each_place)),
            );
        }
        neighbors.dispatches = dispatches;
        Ok(Some(neighbors))
    }

    fn bind_grid(&self, setup: &PassBuilder) -> PassBuilder {
        setup.bind("grid_shape", &self.shape).bind("grid", &self.grid).bind("exchange", &self.exchange)
    }

    /// What a shader that works on a chunk's slots needs to reach the grid. It binds `chunk` too.
    pub fn bind(&self, setup: &PassBuilder, (pool, chunk): (usize, usize), layout: ChunkUniform) -> PassBuilder {
        let layout = ChunkUniform { first_place: self.first_places[pool][chunk], ..layout };
        self.bind_grid(setup).bind("chunk", &setup.uniform("chunk", layout))
    }

    /// It submits and waits.
    pub fn read_crowding(&self, storage: &Storage, queue: &wgpu::Queue) -> Result<Crowding, Error> {
        Ok(Crowding { fullest_cell: read_buffer(storage.gpu(), queue, &self.fullest, 1)?[0] })
    }
}

/// The part of a chunk that can hold particles which feel others.
fn feeling_slots(pool: &Pool, chunk: &Chunk) -> Option<Range<u32>> {
    let all = pool.spans.iter().cloned().reduce(|a, b| a.start.min(b.start)..a.end.max(b.end))?;
    chunk.layout.overlap(&all).filter(|_| pool.kind.traits.contains(Traits::FEELS))
}

/// Gives each of those slots a place, and each thread that a dispatch over them has to spare.
fn number_places(storage: &Storage) -> (Vec<Vec<u32>>, u64) {
    let mut places = 0;
    let mut first_place = |pool, chunk: &Chunk| {
        let Some(slots) = feeling_slots(pool, chunk) else { return 0 };
        let first = (places as u32).wrapping_sub(slots.start - chunk.layout.first_slot);
        places += u64::from(storage.setup.thread_each(slots.len() as u32).element_product() * THREADS);
        first
    };
    let pools = storage.pools.iter().map(|pool| pool.chunks.iter().map(|chunk| first_place(pool, chunk)).collect());
    (pools.collect(), places)
}
