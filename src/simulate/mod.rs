//! Steps the particles. A step is two dispatches: one moves the rings' heads, and one emits and moves.
//! Each generation of sub-emitters then sums its parents' events, and does the same.
//! Where particles feel each other, the search for neighbours comes between the two.

pub(crate) mod host_inputs;
pub(crate) mod inspect;
pub(crate) mod neighbors;
pub(crate) mod overruns;

use glam::UVec3;

use self::{host_inputs::HostInputs, neighbors::Neighbors};
use crate::{
    error::Error,
    gpu::{Dispatch, wait},
    storage::Storage,
};

pub(crate) struct Simulation {
    advance: Dispatch,
    pub neighbors: Option<Neighbors>,
    /// The rest of one step, in order.
    rest: Vec<Stage>,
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

impl Simulation {
    pub fn new(storage: &Storage, host_inputs: &HostInputs) -> Result<Self, Error> {
        let each_ring = storage.setup.thread_each(storage.rows.rings as u32);
        let (neighbors, mut rest) = (Neighbors::new(storage, host_inputs)?, Vec::new());
        for generation in 0..=storage.library.last_generation() {
            let setup = storage.setup.constants([("GENERATION", generation.into())]);
            if generation > 0 {
                let births = [
                    setup.dispatch("simulate/events", "sum_within_blocks", setup.thread_each(storage.event_places)),
                    setup.dispatch("simulate/events", "sum_blocks", UVec3::ONE),
                    setup.flag("advancing").dispatch("simulate/advance", "advance_children", each_ring),
                ];
                rest.extend(births.map(|dispatch| Stage { dispatch, is_in_substeps: true }));
            }
            for (index, pool) in storage.pools.iter().enumerate() {
                let Some(place) = pool.kind.generations.iter().position(|(number, _)| *number == generation) else {
                    continue;
                };
                for (number, chunk) in pool.chunks.iter().enumerate() {
                    let Some(slots) = chunk.layout.overlap(&pool.spans[place]) else { continue };
                    let flags = pool.kind.generations[place].1.iter().copied();
                    let setup = host_inputs
                        .bind(&chunk.setup)
                        .flags(flags)
                        .flag("simulating")
                        .constants([("GENERATION", generation.into())]);
                    let layout = chunk.layout.stepping_from(slots.start);
                    let setup = match &neighbors {
                        Some(neighbors) => neighbors.bind(&setup, (index, number), layout),
                        None => setup.bind("chunk", &setup.uniform("chunk", layout)),
                    };
                    let dispatch = setup.dispatch("simulate/step", "simulate", setup.thread_each(slots.len() as u32));
                    rest.push(Stage { dispatch, is_in_substeps: pool.kind.has_substeps });
                }
            }
        }
        let advance = storage.setup.flag("advancing").dispatch("simulate/advance", "advance", each_ring);
        let simulation = Self { advance, neighbors, rest };
        simulation.step(true).try_for_each(Dispatch::check)?;
        Ok(simulation)
    }

    fn step(&self, is_whole: bool) -> impl Iterator<Item = &Dispatch> {
        let search = self.neighbors.iter().flat_map(|neighbors| &neighbors.dispatches);
        let rest = self.rest.iter().filter(move |stage| is_whole || stage.is_in_substeps);
        [&self.advance].into_iter().chain(search).chain(rest.map(|stage| &stage.dispatch))
    }

    /// With no steps, the rings still learn the moment of the picture.
    pub fn record(&self, steps: Steps, storage: &Storage, encoder: &mut wgpu::CommandEncoder) {
        let mut pass = storage.gpu().compute_pass(encoder, "simulate");
        let all = (0..steps.all).flat_map(|index| self.step(index < steps.whole));
        for dispatch in all.chain((steps.all == 0).then_some(&self.advance)) {
            dispatch.record(&mut pass);
        }
    }

    /// As `record`, but in submits of its own, each short enough not to make a driver reset the GPU.
    pub fn submit(&self, steps: Steps, storage: &Storage, queue: &wgpu::Queue) -> Result<(), Error> {
        const SLOT_STEPS_A_SUBMIT: u64 = 1 << 25;
        /// About how many plain steps one particle's search costs.
        const SEARCH: u64 = 32;

        let slots: u64 = storage.chunks().map(|chunk| u64::from(chunk.layout.slots)).sum();
        let slots = slots + self.neighbors.as_ref().map_or(0, |neighbors| SEARCH * u64::from(neighbors.places));
        let batch = (SLOT_STEPS_A_SUBMIT / slots.max(1)).clamp(1, 256) as u32;
        let mut earlier = None;
        for done in (0..steps.all.max(1)).step_by(batch as usize) {
            let mut encoder = storage.gpu().encoder("seek");
            let part = Steps { all: (steps.all - done).min(batch), whole: steps.whole.saturating_sub(done) };
            self.record(part, storage, &mut encoder);
            if let Some(earlier) = earlier.replace(queue.submit([encoder.finish()])) {
                wait(storage.gpu(), earlier)?;
            }
        }
        Ok(())
    }
}
