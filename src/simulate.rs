//! Steps the particles. A step is two dispatches: one moves the rings' heads, and one emits and moves.

use crate::{
    Error,
    gpu::{Dispatch, wait},
    scene::Scene,
    storage::Storage,
};

pub(crate) struct Simulation {
    /// All the dispatches of one step, in order.
    step: Vec<Dispatch>,
    /// The step that comes next, once the rings have been set.
    next_step: Option<u32>,
    /// Nothing born more than this many steps ago is alive.
    memory: u32,
}

impl Simulation {
    pub fn new(storage: &Storage, scene: &Scene) -> Self {
        let setup = &storage.setup;
        let rings = storage.rings.count();
        let advance =
            (rings > 0).then(|| setup.flag("advancing").dispatch("advance", "advance", setup.thread_each(rings)));
        let chunks = storage.chunks().map(|chunk| {
            chunk.setup.flag("simulating").dispatch("simulate", "simulate", setup.thread_each(chunk.layout.slots))
        });
        Self {
            step: advance.into_iter().chain(chunks).collect(),
            next_step: None,
            memory: (scene.longest_lifetime() * scene.step_rate + 2.0) as u32,
        }
    }

    /// Records the steps up to and including `last`.
    pub fn run_through(
        &mut self,
        last: u32,
        storage: &Storage,
        queue: &wgpu::Queue,
        encoder: &mut wgpu::CommandEncoder,
    ) {
        let steps = self.steps_through(last, storage, queue);
        self.record(steps, storage, encoder);
    }

    /// As `run_through`, but in submits of its own, each short enough not to make a driver reset the GPU.
    pub fn submit_through(&mut self, last: u32, storage: &Storage, queue: &wgpu::Queue) -> Result<(), Error> {
        const SLOT_STEPS_A_SUBMIT: u64 = 1 << 25;

        let slots: u64 = storage.chunks().map(|chunk| u64::from(chunk.layout.slots)).sum();
        let batch = (SLOT_STEPS_A_SUBMIT / slots.max(1)).clamp(1, 256) as u32;
        let mut left = self.steps_through(last, storage, queue);
        let mut earlier = None;
        while left > 0 {
            let mut encoder = storage.gpu().encoder("seek");
            self.record(left.min(batch), storage, &mut encoder);
            left = left.saturating_sub(batch);
            if let Some(earlier) = earlier.replace(queue.submit([encoder.finish()])) {
                wait(storage.gpu(), Some(earlier))?;
            }
        }
        Ok(())
    }

    /// How many steps it takes. Going back, or far ahead, starts afresh one lifetime before `last`,
    /// which gives the very same particles, since each depends only on its birth number.
    fn steps_through(&mut self, last: u32, storage: &Storage, queue: &wgpu::Queue) -> u32 {
        let end = last.saturating_add(1);
        let earliest = last.saturating_sub(self.memory);
        let first = self.next_step.replace(end).filter(|next| (earliest..=end).contains(next)).unwrap_or_else(|| {
            storage.rings.restart_at(queue, earliest);
            earliest
        });
        end - first
    }

    fn record(&self, steps: u32, storage: &Storage, encoder: &mut wgpu::CommandEncoder) {
        if steps == 0 {
            return;
        }
        let mut pass = storage.gpu().compute_pass(encoder, "simulate");
        for dispatch in (0..steps).flat_map(|_| &self.step) {
            dispatch.record(&mut pass);
        }
    }
}
