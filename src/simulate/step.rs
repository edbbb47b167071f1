//! The passes of one step.
//!
//! ```text
//! advance             one thread for each ring counts its births, and moves its head
//! neighbours          only where particles feel each other
//! simulate            one thread for each slot gives birth or moves, pool by pool
//! then, for each generation of sub-emitters:
//!   sum events        numbers what became of their parents
//!   advance children
//!   simulate
//! ```

use std::{ops::Range, sync::Arc};

use glam::UVec3;

use super::{host_inputs::HostInputs, host_meshes, neighbors::Neighbors};
use crate::{
    compile::{features::Generation, pool::CompiledPool, traits::Traits},
    error::Error,
    gpu::{factory::Factory, flags::ShaderFlags, pass_builder::Dispatch, readback::wait},
    storage::{
        buffers::{Pool, Storage},
        chunk::Chunk,
    },
};

/// It is built for one storage, and built again when the particles move to another.
pub(crate) struct Simulation {
    storage: Arc<Storage>,
    host_inputs: HostInputs,
    factory: Factory,
    /// Its passes never run. They only have their pipelines built.
    for_meshes: Factory,
    advance: Dispatch,
    pub neighbors: Option<Neighbors>,
    /// Those whose particles are in the grid of neighbours.
    feeling_pools: Vec<usize>,
    /// For each chunk, once the host has shifted the origin.
    shifts: Vec<Dispatch>,
    /// The rest of one step, in order.
    stages: Vec<Stage>,
}

struct Stage {
    dispatch: Dispatch,
    /// It runs in the steps that any of these takes.
    pools: Vec<usize>,
}

/// How many steps each pool takes. Each ring takes its own first, and then stands still.
pub(crate) struct Steps(pub Vec<u32>);

impl Steps {
    fn most_of(&self, pools: &[usize]) -> u32 {
        pools.iter().map(|&pool| self.0[pool]).max().unwrap_or(0)
    }

    fn most(&self) -> u32 {
        self.0.iter().copied().max().unwrap_or(0)
    }
}

impl Simulation {
    /// Its pipelines may still be compiling, and may yet fail.
    pub fn start(storage: &Arc<Storage>, host_inputs: HostInputs) -> Result<Self, Error> {
        let factory = Factory::new(storage.gpu());
        let advance = storage
            .pass(&factory)
            .flags(ShaderFlags::ADVANCING)
            .bind("plans", &storage.plans)
            .bind("effect_frames", &storage.effect_frames)
            .dispatch("simulate/advance", "advance", each_ring(storage));
        let neighbors = Neighbors::new(&factory, storage, &host_inputs)?;

        let feeling_pools = pools_where(storage, |pool| pool.features.traits.contains(Traits::FEELS));
        let shift = |(pool, chunk): (&Pool, &Chunk)| {
            let pass = storage.chunk_pass(&factory, pool, chunk).flags(ShaderFlags::SIMULATING);
            let workgroups = factory.gpu.thread_each(chunk.layout.slots);
            pass.bind_host_inputs(&host_inputs, false).dispatch("simulate/shift", "shift_anchors", workgroups)
        };
        let shifts = storage.chunks().filter(|_| host_inputs.was_shifted).map(shift).collect();
        let for_meshes = Factory::new(storage.gpu());
        if !pools_where(storage, |pool| pool.generations.iter().any(|it| it.has_host_shapes)).is_empty() {
            host_meshes::start_pipelines(&for_meshes);
        }

        let storage = storage.clone();
        let last_generation = storage.library.last_generation();
        let mut simulation = Self {
            storage,
            host_inputs,
            factory,
            for_meshes,
            advance,
            neighbors,
            feeling_pools,
            shifts,
            stages: Vec::new(),
        };
        for generation in 0..=last_generation {
            if generation > 0 {
                simulation.add_births_of_children(generation);
            }
            simulation.add_steps(generation);
        }
        Ok(simulation)
    }

    pub fn finish_pipelines(&self) -> Result<(), Error> {
        self.for_meshes.finish_pipelines()?;
        self.factory.finish_passes()
    }

    fn add_births_of_children(&mut self, generation: u32) {
        let storage = &self.storage;
        let pass = || storage.pass(&self.factory).constant("GENERATION", generation);
        let dispatches = [
            pass().dispatch("simulate/events", "sum_within_blocks", storage.gpu().thread_each(storage.event_places)),
            pass().dispatch("simulate/events", "sum_blocks", UVec3::ONE),
            pass().flags(ShaderFlags::ADVANCING).dispatch("simulate/advance", "advance_children", each_ring(storage)),
        ];
        let pools = pools_where(storage, |pool| pool.generations.iter().any(|it| it.number == generation));
        self.stages.extend(dispatches.map(|dispatch| Stage { dispatch, pools: pools.clone() }));
    }

    /// One dispatch for each chunk that can hold particles of this generation.
    fn add_steps(&mut self, number: u32) {
        for (pool_index, pool) in self.storage.pools.iter().enumerate() {
            let mut generations = pool.compiled.generations.iter().zip(&pool.spans);
            let Some((&generation, span)) = generations.find(|(it, _)| it.number == number) else { continue };
            for (chunk_index, chunk) in pool.chunks.iter().enumerate() {
                if let Some(slots) = chunk.layout.overlap(span) {
                    let dispatch = self.step_pass(pool_index, chunk_index, generation, slots);
                    self.stages.push(Stage { dispatch, pools: vec![pool_index] });
                }
            }
        }
    }

    fn step_pass(&self, pool_index: usize, chunk_index: usize, generation: Generation, slots: Range<u32>) -> Dispatch {
        let pool = &self.storage.pools[pool_index];
        let neighbors = self.neighbors.as_ref();
        let first_place = neighbors.map_or(0, |neighbors| neighbors.first_place(pool_index, chunk_index));
        let chunk = pool.chunks[chunk_index].starting_at(&self.factory, slots.start, first_place);
        self.storage
            .chunk_pass(&self.factory, pool, &chunk)
            .flags(ShaderFlags::SIMULATING | generation.shader_flags())
            .constant("GENERATION", generation.number)
            .bind_host_inputs(&self.host_inputs, pool.compiled.features.forces.has_depth_colliders)
            .bind("grid_shape", neighbors.map(|it| &it.grid.shape))
            .bind("grid", neighbors.map(|it| &it.grid.entries))
            .bind("exchange", neighbors.map(|it| &it.grid.exchange))
            .dispatch("simulate/step", "simulate", self.storage.gpu().thread_each(slots.len() as u32))
    }

    pub fn host_inputs(&self) -> &HostInputs {
        &self.host_inputs
    }

    /// Builds the passes again if they need it. If that fails, nothing changes.
    pub fn set_host_inputs(&mut self, host_inputs: HostInputs) -> Result<(), Error> {
        if host_inputs.binds_as(&self.host_inputs) {
            self.host_inputs = host_inputs;
        } else {
            let rebuilt = Self::start(&self.storage, host_inputs)?;
            rebuilt.finish_pipelines()?;
            *self = rebuilt;
        }
        Ok(())
    }

    /// Beyond its storage's.
    pub fn bytes(&self) -> u64 {
        self.factory.bytes()
    }

    /// With no steps, the rings still learn the moment of the picture.
    pub fn record(&mut self, queue: &wgpu::Queue, encoder: &mut wgpu::CommandEncoder, steps: &Steps) {
        self.host_inputs.upload(queue);
        let mut pass = self.storage.gpu().compute_pass(encoder, "simulate");
        let stages: Vec<_> = self.stages.iter().map(|stage| (&stage.dispatch, steps.most_of(&stage.pools))).collect();
        for step in 0..steps.most().max(1) {
            self.advance.record(&mut pass);
            // Only now do the rings know where their slots are.
            if self.host_inputs.take_shift() {
                self.shifts.iter().for_each(|shift| shift.record(&mut pass));
            }
            if let Some(neighbors) = self.neighbors.as_ref().filter(|_| step < steps.most_of(&self.feeling_pools)) {
                neighbors.record(&mut pass);
            }
            for (dispatch, _) in stages.iter().filter(|(_, steps)| step < *steps) {
                dispatch.record(&mut pass);
            }
        }
    }

    /// About how many more steps of these pools a frame can take within a millisecond.
    pub fn spare_steps(&self, is_stepped: &[bool]) -> u32 {
        // In microseconds, on the CPU and then on the GPU.
        const BUDGET: f32 = 800.0;
        const FOR_A_DISPATCH: f32 = 8.0;
        const FOR_A_SLOT: f32 = 1e-4;

        let stages = self.stages.iter().filter(|stage| stage.pools.iter().any(|&pool| is_stepped[pool]));
        let pools = self.storage.pools.iter().zip(is_stepped).filter(|(_, is_stepped)| **is_stepped);
        let slots: u64 = pools.map(|(pool, _)| pool.max_particles()).sum();
        let each_step = (1 + stages.count()) as f32 * FOR_A_DISPATCH + slots as f32 * FOR_A_SLOT;
        ((BUDGET / each_step) as u32).max(2)
    }

    /// As `record`, but in submits of its own, each short enough not to make a driver reset the GPU.
    pub fn submit(&mut self, queue: &wgpu::Queue, steps: &Steps) -> Result<(), Error> {
        let gpu = &self.storage.gpu().clone();
        let batch = self.steps_a_submit();
        let mut in_flight = None;
        for done in (0..steps.most().max(1)).step_by(batch as usize) {
            let mut encoder = gpu.encoder("seek");
            let part = Steps(steps.0.iter().map(|steps| steps.saturating_sub(done).min(batch)).collect());
            self.record(queue, &mut encoder, &part);
            let latest = queue.submit([encoder.finish()]);
            if let Some(earlier) = in_flight.replace(latest) {
                wait(gpu, earlier)?;
            }
        }
        Ok(())
    }

    fn steps_a_submit(&self) -> u32 {
        const SLOT_STEPS_A_SUBMIT: u64 = 1 << 25;
        /// About how many plain steps one particle's search costs.
        const SEARCH: u64 = 32;

        let slots: u64 = self.storage.chunks().map(|(_, chunk)| u64::from(chunk.layout.slots)).sum();
        let searches = self.neighbors.as_ref().map_or(0, |neighbors| u64::from(neighbors.places()));
        (SLOT_STEPS_A_SUBMIT / (slots + SEARCH * searches).max(1)).clamp(1, 256) as u32
    }
}

fn pools_where(storage: &Storage, test: impl Fn(&CompiledPool) -> bool) -> Vec<usize> {
    (0..storage.pools.len()).filter(|&index| test(&storage.pools[index].compiled)).collect()
}

fn each_ring(storage: &Storage) -> UVec3 {
    storage.gpu().thread_each(storage.rows.rings as u32)
}
