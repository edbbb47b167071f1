//! The window's only reads from the GPU as a scene plays: a few a second, for the inspector. No frame waits for one.

use std::{
    collections::{BTreeMap, VecDeque},
    sync::mpsc,
    time::{Duration, Instant},
};

use pavesa::{DrawRecord, GpuTimer, Overrun, PassTimes};

use crate::{benchmark::median_by_pass, gpu::Gpu, renderer::Renderer};

const INTERVAL: Duration = Duration::from_millis(125);
const FRAMES_KEPT: usize = 240;

/// What the panels show of the running scene.
#[derive(Default)]
pub struct Readings {
    pub time: f64,
    pub is_loading: bool,
    /// From 0 to 1, if that is known.
    pub progress: Option<f32>,
    /// Milliseconds from frame to frame, from the oldest.
    pub frame_ms: VecDeque<f32>,
    /// Milliseconds of CPU time for the panels, smoothed.
    pub panels_ms: f32,
    pub passes: BTreeMap<&'static str, f64>,
    pub draws: Vec<DrawRecord>,
    pub overruns: Vec<Overrun>,
}

impl Readings {
    pub fn add_frame(&mut self, seconds: f32) {
        self.frame_ms.push_back(1e3 * seconds);
        self.frame_ms.drain(..self.frame_ms.len().saturating_sub(FRAMES_KEPT));
    }
}

enum Reading {
    Passes(Vec<PassTimes>),
    Draws(Vec<DrawRecord>),
    Overruns(Vec<Overrun>),
}

pub struct Probe {
    sender: mpsc::Sender<Option<Reading>>,
    receiver: mpsc::Receiver<Option<Reading>>,
    awaited: usize,
    last_asked: Instant,
    /// Whether a frame has been drawn since then.
    is_behind: bool,
}

impl Probe {
    pub fn new(gpu: &Gpu, renderer: &mut Renderer) -> Self {
        renderer.set_timer(GpuTimer::new(&gpu.device, 8));
        let (sender, receiver) = mpsc::channel();
        Self { sender, receiver, awaited: 0, last_asked: Instant::now(), is_behind: false }
    }

    /// Whether it needs more frames to catch up with the picture.
    pub fn is_busy(&self) -> bool {
        self.is_behind || self.awaited > 0
    }

    pub fn collect(&mut self, readings: &mut Readings) {
        for reading in self.receiver.try_iter() {
            self.awaited -= 1;
            match reading {
                Some(Reading::Passes(frames)) if !frames.is_empty() => {
                    readings.passes = median_by_pass(frames).unwrap_or_default();
                }
                Some(Reading::Draws(draws)) => readings.draws = draws,
                Some(Reading::Overruns(overruns)) => readings.overruns = overruns,
                _ => {}
            }
        }
    }

    /// Follows the frame's passes, if it has any.
    pub fn record(&mut self, gpu: &Gpu, renderer: &Renderer, encoder: &mut wgpu::CommandEncoder, has_drawn: bool) {
        self.is_behind |= has_drawn;
        if !self.is_behind || self.awaited > 0 || self.last_asked.elapsed() < INTERVAL {
            return;
        }
        (self.is_behind, self.last_asked, self.awaited) = (false, Instant::now(), 2);
        let sender = self.sender.clone();
        renderer.view.read_draws_later(encoder, move |draws| drop(sender.send(draws.ok().map(Reading::Draws))));
        let sender = self.sender.clone();
        let reply = move |overruns: Result<_, _>| drop(sender.send(overruns.ok().map(Reading::Overruns)));
        renderer.particles.read_overruns_later(encoder, reply);
        if let Some(timer) = renderer.timer() {
            let sender = self.sender.clone();
            timer.read_later(&gpu.queue, encoder, move |frames| drop(sender.send(frames.ok().map(Reading::Passes))));
            self.awaited += 1;
        }
    }
}
