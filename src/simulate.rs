//! Steps the particles. A step is two dispatches: one moves the rings' heads, and one emits and moves.
//! Each generation of sub-emitters then sums its parents' events, and does the same.

use std::ops::Range;

use glam::UVec3;

use crate::{
    Error,
    gpu::{Dispatch, wait},
    storage::{Chunk, Storage, catalog::Flags, layout::ChunkUniform},
};

pub(crate) struct Simulation {
    advance: Dispatch,
    /// The rest of one step, in order.
    rest: Vec<Dispatch>,
}

impl Simulation {
    pub fn new(storage: &Storage) -> Result<Self, Error> {
        let each_ring = storage.setup.thread_each(storage.rows.rings as u32);
        let mut rest = Vec::new();
        for generation in 0..=storage.catalog.last_generation() {
            let setup = storage.setup.constants([("GENERATION", generation.into())]);
            if generation > 0 {
                rest.push(setup.dispatch(
                    "simulate/events",
                    "sum_within_blocks",
                    setup.thread_each(storage.event_places),
                ));
                rest.push(setup.dispatch("simulate/events", "sum_blocks", UVec3::ONE));
                rest.push(setup.flag("advancing").dispatch("simulate/advance", "advance_children", each_ring));
            }
            for pool in &storage.pools {
                let Some(place) = pool.kind.generations.iter().position(|(number, _)| *number == generation) else {
                    continue;
                };
                rest.extend(
                    pool.chunks
                        .iter()
                        .filter_map(|chunk| step(chunk, &pool.kind.generations[place], &pool.spans[place])),
                );
            }
        }
        let advance = storage.setup.flag("advancing").dispatch("simulate/advance", "advance", each_ring);
        rest.iter().try_for_each(Dispatch::check)?;
        Ok(Self { advance, rest })
    }

    /// With no steps, the rings still learn the moment of the picture.
    pub fn record(&self, steps: u32, storage: &Storage, encoder: &mut wgpu::CommandEncoder) {
        let mut pass = storage.gpu().compute_pass(encoder, "simulate");
        let step = || [&self.advance].into_iter().chain(&self.rest);
        for dispatch in (0..steps).flat_map(|_| step()).chain((steps == 0).then_some(&self.advance)) {
            dispatch.record(&mut pass);
        }
    }

    /// As `record`, but in submits of its own, each short enough not to make a driver reset the GPU.
    pub fn submit(&self, steps: u32, storage: &Storage, queue: &wgpu::Queue) -> Result<(), Error> {
        const SLOT_STEPS_A_SUBMIT: u64 = 1 << 25;

        let slots: u64 = storage.chunks().map(|chunk| u64::from(chunk.layout.slots)).sum();
        let batch = (SLOT_STEPS_A_SUBMIT / slots.max(1)).clamp(1, 256) as u32;
        let mut earlier = None;
        for done in (0..steps.max(1)).step_by(batch as usize) {
            let mut encoder = storage.gpu().encoder("seek");
            self.record((steps - done).min(batch), storage, &mut encoder);
            if let Some(earlier) = earlier.replace(queue.submit([encoder.finish()])) {
                wait(storage.gpu(), Some(earlier))?;
            }
        }
        Ok(())
    }
}

/// Steps one generation's part of a chunk, if it has any.
fn step(chunk: &Chunk, (generation, flags): &(u32, Flags), span: &Range<u32>) -> Option<Dispatch> {
    let slots = chunk.layout.range();
    let slots = Some(slots.start.max(span.start)..slots.end.min(span.end)).filter(|slots| !slots.is_empty())?;
    let uniform = ChunkUniform { first_stepped: slots.start - chunk.layout.first_slot, ..chunk.layout };
    let setup =
        chunk.setup.flags(flags.iter().copied()).flag("simulating").constants([("GENERATION", (*generation).into())]);
    let setup = setup.bind("chunk", &setup.uniform("chunk", uniform));
    Some(setup.dispatch("simulate/step", "simulate", setup.thread_each(slots.len() as u32)))
}
