//! A scene's particles, tables and meshes on the GPU: all that the simulation and every view share.
//!
//! Each copy of an emitter owns a ring of slots, which its particles take in order of birth. There is
//! no list of the living or the dead: a slot's place in its ring gives its birth number, and that
//! gives its age, lifetime, size, colour and mesh. Rings lie end to end in a pool, one pool for each
//! way of blending, and a pool is cut into chunks that each fit one binding.

pub(crate) mod forces;
pub(crate) mod geometry;
pub(crate) mod layout;
pub(crate) mod rings;
pub(crate) mod tables;

use wgpu::BufferUsages;

pub(crate) use self::geometry::Geometry;
use self::{
    geometry::Bucket,
    layout::{Blending, Chunk as ChunkUniform, PoolLayout},
    rings::Rings,
    tables::Tables,
};
use crate::{
    Error,
    gpu::{Gpu, Setup, check_memory, reporting_out_of_memory},
    scene::{Light, Scene},
};

pub(crate) struct Storage {
    /// With the scene's tables bound.
    pub setup: Setup,
    pub light: Light,
    pub rings: Rings,
    pub geometry: Geometry,
    /// In the order in which they are drawn.
    pub pools: Vec<Pool>,
}

/// The particles that are blended in one way.
pub(crate) struct Pool {
    pub layout: PoolLayout,
    pub buckets: Vec<Bucket>,
    pub chunks: Vec<Chunk>,
}

pub(crate) struct Chunk {
    pub layout: ChunkUniform,
    /// With the pool's flags set, and the chunk's state bound.
    pub setup: Setup,
    uniform: wgpu::Buffer,
}

impl Storage {
    pub fn new(device: &wgpu::Device, scene: &Scene) -> Result<Self, Error> {
        let setup = Setup::new(Gpu::new(device));
        let geometry = Geometry::new(&setup, scene)?;
        let (layouts, placed_rings) = layout::lay_out(scene, setup.gpu.binding_limit())?;
        let states = allocate_state(&setup, &layouts)?;

        let tables = Tables::new(scene, &layouts);
        let rings = Rings::new(&setup, scene, placed_rings);
        // `shaders/common/tables.wgsl` says why a software device is left out.
        let few_rings = rings.count() as usize <= tables::FEW_ROWS && !setup.gpu.is_software();
        let setup =
            tables.bind(&geometry.bind(&setup))?.flags([("few_rings", few_rings)]).bind("rings", rings.buffer());

        let pools = layouts.into_iter().zip(states).map(|(layout, states)| {
            let (setup, buckets) =
                geometry.bind_pool(&tables.specialise(&setup, &layout).flags(layout.flags()), scene, &layout);
            let chunks = layout.chunks.iter().zip(states).map(|(&chunk, state)| {
                let layout = ChunkUniform {
                    buckets: buckets.len() as u32,
                    step_seconds: scene.step_rate.recip() as f32,
                    ..chunk
                };
                let uniform = setup.uniform("chunk", layout);
                Chunk { layout, setup: setup.bind("state", &state).bind("chunk", &uniform), uniform }
            });
            Pool { chunks: chunks.collect(), layout, buckets }
        });
        Ok(Self { pools: pools.collect(), setup, light: scene.light, rings, geometry })
    }

    pub fn gpu(&self) -> &Gpu {
        &self.setup.gpu
    }

    pub fn set_rewind(&self, queue: &wgpu::Queue, rewind: f32) {
        for chunk in self.chunks() {
            queue.write_buffer(&chunk.uniform, 0, bytemuck::bytes_of(&ChunkUniform { rewind, ..chunk.layout }));
        }
    }

    pub fn chunks(&self) -> impl Iterator<Item = &Chunk> {
        self.pools.iter().flat_map(|pool| &pool.chunks)
    }
}

impl Pool {
    pub fn is_opaque(&self) -> bool {
        self.layout.blending == Blending::Opaque
    }

    /// The most particles that can be alive at once.
    pub fn capacity(&self) -> u64 {
        self.chunks.iter().map(|chunk| u64::from(chunk.layout.instance_capacity)).sum()
    }
}

/// Allocates each chunk's state, and tries a view's lists too, so that too many particles fail here and at once.
fn allocate_state(setup: &Setup, layouts: &[PoolLayout]) -> Result<Vec<Vec<wgpu::Buffer>>, Error> {
    let needed = layouts.iter().map(PoolLayout::bytes_needed).sum();
    check_memory(&setup.gpu, needed)?;
    reporting_out_of_memory(&setup.gpu, needed, || {
        let trial = setup.charging(&Default::default());
        let list_sizes = layouts.iter().flat_map(|pool| pool.chunks.iter().flat_map(|chunk| pool.list_bytes(chunk)));
        let _lists: Vec<_> = list_sizes.map(|size| trial.storage("trial", size, BufferUsages::empty())).collect();
        let state =
            |pool: &PoolLayout, chunk| setup.storage("particles", pool.state_bytes(chunk), BufferUsages::empty());
        layouts.iter().map(|pool| pool.chunks.iter().map(|chunk| state(pool, chunk)).collect()).collect()
    })
}
