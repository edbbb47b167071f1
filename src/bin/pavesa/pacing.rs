//! Keeps the CPU at most two frames ahead of the GPU.

use std::{
    collections::VecDeque,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
};

/// With two, the CPU records one frame while the GPU draws another. More would only add input lag.
pub const FRAMES_IN_FLIGHT: usize = 2;

#[derive(Default)]
pub struct Pacing {
    /// The latest submissions, from the oldest.
    submissions: VecDeque<wgpu::SubmissionIndex>,
    in_flight: Arc<AtomicUsize>,
    pub frames: u64,
}

impl Pacing {
    pub fn count(&mut self, queue: &wgpu::Queue, submission: wgpu::SubmissionIndex) {
        if self.submissions.len() == FRAMES_IN_FLIGHT {
            self.submissions.pop_front();
        }
        self.submissions.push_back(submission);
        self.frames += 1;
        let in_flight = self.in_flight.clone();
        in_flight.fetch_add(1, Ordering::Relaxed);
        queue.on_submitted_work_done(move || _ = in_flight.fetch_sub(1, Ordering::Relaxed));
    }

    /// What must finish for at most `frames` to be in flight, if more are.
    pub fn excess_over(&self, frames: usize) -> Option<wgpu::SubmissionIndex> {
        self.submissions.iter().nth_back(frames).filter(|_| self.in_flight.load(Ordering::Relaxed) > frames).cloned()
    }
}
