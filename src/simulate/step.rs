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

use super::{host_inputs::HostInputs, neighbors::Neighbors};
use crate::{
    compile::features::Generation,
    error::Error,
    gpu::{factory::Factory, flags::ShaderFlags, pass_builder::Dispatch, readback::wait},
    storage::buffers::Storage,
};

/// It is built for one storage, and built again when the particles move to another.
pub(crate) struct Simulation {
    storage: Arc<Storage>,
    host_inputs: HostInputs,
    factory: Factory,
    advance: Dispatch,
    pub neighbors: Option<Neighbors>,
    /// The rest of one step, in order.
    stages: Vec<Stage>,
}

struct Stage {
    dispatch: Dispatch,
    is_in_substeps: bool,
}

/// How many times to run the step. Each ring takes its own steps first, and then stands still.
#[derive(Clone, Copy, Default)]
pub(crate) struct Steps {
    pub all: u32,
    /// The most for any emitter that has no substeps. A pool of those is left out of the rest.
    pub whole: u32,
}

impl Steps {
    /// Makes sure that there are at least this many.
    pub fn include(&mut self, steps: u32, are_substeps: bool) {
        self.all = self.all.max(steps);
        if !are_substeps {
            self.whole = self.whole.max(steps);
        }
    }
}

impl Simulation {
    pub fn new(storage: &Arc<Storage>, host_inputs: HostInputs) -> Result<Self, Error> {
        let factory = Factory::new(storage.gpu());
        let advance = storage
            .pass(&factory)
            .flags(ShaderFlags::ADVANCING)
            .bind("plans", &storage.plans)
            .bind("effect_frames", &storage.effect_frames)
            .dispatch("simulate/advance", "advance", each_ring(storage));
        let neighbors = Neighbors::new(&factory, storage, &host_inputs)?;

        let mut simulation =
            Self { storage: storage.clone(), host_inputs, factory, advance, neighbors, stages: Vec::new() };
        for generation in 0..=storage.library.last_generation() {
            if generation > 0 {
                simulation.add_births_of_children(generation);
            }
            simulation.add_steps(generation);
        }
        simulation.factory.finish_pipelines()?;
        Ok(simulation)
    }

    fn add_births_of_children(&mut self, generation: u32) {
        let storage = &self.storage;
        let pass = || storage.pass(&self.factory).constant("GENERATION", generation);
        let dispatches = [
            pass().dispatch("simulate/events", "sum_within_blocks", storage.gpu().thread_each(storage.event_places)),
            pass().dispatch("simulate/events", "sum_blocks", UVec3::ONE),
            pass().flags(ShaderFlags::ADVANCING).dispatch("simulate/advance", "advance_children", each_ring(storage)),
        ];
        self.stages.extend(dispatches.map(|dispatch| Stage { dispatch, is_in_substeps: true }));
    }

    /// One dispatch for each chunk that can hold particles of this generation.
    fn add_steps(&mut self, number: u32) {
        for (pool_index, pool) in self.storage.pools.iter().enumerate() {
            let mut generations = pool.compiled.generations.iter().zip(&pool.spans);
            let Some((&generation, span)) = generations.find(|(it, _)| it.number == number) else { continue };
            for (chunk_index, chunk) in pool.chunks.iter().enumerate() {
                if let Some(slots) = chunk.layout.overlap(span) {
                    let dispatch = self.step_pass(pool_index, chunk_index, generation, slots);
                    self.stages.push(Stage { dispatch, is_in_substeps: pool.compiled.has_substeps });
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
            .bind_host_inputs(&self.host_inputs)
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
            *self = Self::new(&self.storage, host_inputs)?;
        }
        Ok(())
    }

    /// Beyond its storage's.
    pub fn bytes(&self) -> u64 {
        self.factory.bytes()
    }

    /// With no steps, the rings still learn the moment of the picture.
    pub fn record(&self, queue: &wgpu::Queue, encoder: &mut wgpu::CommandEncoder, steps: Steps) {
        self.host_inputs.upload(queue);
        let mut pass = self.storage.gpu().compute_pass(encoder, "simulate");
        if steps.all == 0 {
            self.advance.record(&mut pass);
        }
        for step in 0..steps.all {
            self.advance.record(&mut pass);
            if let Some(neighbors) = &self.neighbors {
                neighbors.record(&mut pass);
            }
            for stage in self.stages.iter().filter(|stage| stage.is_in_substeps || step < steps.whole) {
                stage.dispatch.record(&mut pass);
            }
        }
    }

    /// As `record`, but in submits of its own, each short enough not to make a driver reset the GPU.
    pub fn submit(&self, queue: &wgpu::Queue, steps: Steps) -> Result<(), Error> {
        let gpu = self.storage.gpu();
        let batch = self.steps_a_submit();
        let mut in_flight = None;
        for done in (0..steps.all.max(1)).step_by(batch as usize) {
            let mut encoder = gpu.encoder("seek");
            let part = Steps { all: (steps.all - done).min(batch), whole: steps.whole.saturating_sub(done) };
            self.record(queue, &mut encoder, part);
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

fn each_ring(storage: &Storage) -> UVec3 {
    storage.gpu().thread_each(storage.rows.rings as u32)
}
