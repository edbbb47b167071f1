//! Starts a scene on a thread, while the old one plays on. A prewarm can be long, and so can a liquid's way to a moment.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicU32, Ordering::Relaxed},
    },
    thread::{self, JoinHandle},
};

use pavesa::{Error, ParticleSystem, Scene};

use crate::gpu::Gpu;

const PARTS: u32 = 100;

pub struct Loading {
    thread: JoinHandle<Result<Option<ParticleSystem>, Error>>,
    shared: Arc<Shared>,
    /// Whether it takes every step on the way, and so knows how far it has got.
    is_gradual: bool,
}

#[derive(Default)]
struct Shared {
    parts_done: AtomicU32,
    is_cancelled: AtomicBool,
}

impl Loading {
    pub fn start(gpu: &Gpu, scene: Scene, time: f64) -> Self {
        let device = gpu.device.clone();
        let queue = gpu.queue.clone();
        let shared = Arc::new(Shared::default());
        let told = shared.clone();
        let is_gradual = scene.has_neighbors() && time > 0.0;
        let thread = thread::spawn(move || {
            let mut particles =
                ParticleSystem::starting_at(&device, &queue, &scene, if is_gradual { 0.0 } else { time })?;
            for part in (1..=PARTS).filter(|_| is_gradual) {
                if told.is_cancelled.load(Relaxed) {
                    return Ok(None);
                }
                particles.seek(&queue, time * (f64::from(part) / f64::from(PARTS)))?;
                // It waits, which keeps the count true and lets the window's own frames in.
                particles.count_alive(&queue)?;
                told.parts_done.store(part, Relaxed);
            }
            Ok(Some(particles))
        });
        Self { thread, shared, is_gradual }
    }

    /// From 0 to 1.
    pub fn progress(&self) -> Option<f32> {
        self.is_gradual.then(|| self.shared.parts_done.load(Relaxed) as f32 / PARTS as f32)
    }

    pub fn cancel(&self) {
        self.shared.is_cancelled.store(true, Relaxed);
    }

    pub fn is_finished(&self) -> bool {
        self.thread.is_finished()
    }

    /// `None` if it was cancelled.
    pub fn finish(self) -> Result<Option<ParticleSystem>, Error> {
        self.thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }
}
