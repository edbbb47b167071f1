//! Makes [changes](super::changes) on another thread, while the effects play on.
//!
//! A job builds the library, buffers for a copy of the rings, the step's passes and each view's. All that is left for
//! the host's thread is to give the present rings their places in those buffers. One job takes every change that is
//! waiting. If it fails, they are tried in halves, to find the one to blame.

use std::{collections::VecDeque, panic, sync::Arc, thread::JoinHandle};

use glam::UVec2;

use super::{
    Effects,
    changes::{Change, Housing, changed_library, switched, with_the_budget_that_fits},
    instance::EffectInstance,
};
use crate::{
    compile::{effect::CompiledEffect, library::EffectLibrary},
    error::Error,
    gpu::pipelines::compiling_thread,
    render::{
        draw_pipeline::start_trial_pipelines,
        view::prepared::{PreparedViews, ViewLink},
    },
    simulate::{host_inputs::HostInputs, step::Simulation},
    storage::{
        buffers::Storage,
        rings::{RingAllocator, RingOwner},
    },
};

#[derive(Default)]
pub(super) struct Background {
    /// With those of the job that is running, which come first. Each has the serial of its effect.
    changes: VecDeque<(Change, u32)>,
    job: Option<Running>,
    /// The most for the next job, while the cause of a failure is sought.
    most_changes: Option<usize>,
    /// The most sleepers for a job to make room for, since there was no memory for more.
    pub most_sleepers: Option<usize>,
    /// Whether the rings outgrew the last job's buffers while it ran. It is run once more before a frame is made to wait.
    was_outgrown: bool,
    /// Whether jobs make more room, or less, ahead of need. A host that loads in the background wants that.
    pub resizes_buffers: bool,
}

struct Running {
    thread: JoinHandle<Result<Housing, Error>>,
    changes: usize,
    sleepers: usize,
}

/// A program must not end while a thread is inside the driver.
impl Drop for Background {
    fn drop(&mut self) {
        if let Some(job) = self.job.take() {
            _ = job.thread.join();
        }
    }
}

impl Background {
    pub fn add(&mut self, change: Change, serial: u32) {
        self.changes.push_back((change, serial));
    }

    pub fn has_change_for(&self, index: usize) -> bool {
        self.changes.iter().any(|(change, _)| change.index == index)
    }
}

struct Job {
    library: Arc<EffectLibrary>,
    changes: Vec<Change>,
    rings: RingAllocator,
    /// Those whose rings the changes may replace.
    instances: Vec<EffectInstance>,
    /// For each sleeper that waits for room, its place in the library and its own scene.
    sleepers: Vec<(usize, Arc<CompiledEffect>)>,
    seats: usize,
    host_inputs: HostInputs,
    views: Vec<Arc<ViewLink>>,
}

impl Job {
    fn run(self) -> Result<Housing, Error> {
        with_the_budget_that_fits(|budget| {
            let library = match self.changes[..] {
                [] => self.library.clone(),
                _ => changed_library(&self.library, &self.changes, budget, false)?,
            };
            let mut rings = self.rings.unpacked_copy();
            switched(self.instances.iter(), [&self.library, &library], &mut rings)?;
            for (sleeper, seat) in self.sleepers.iter().zip(self.seats as u32..) {
                let (effect, compiled) = sleeper;
                rings.add(RingOwner { seat, handle: UVec2::ZERO, effect: *effect }, &compiled.rings, || 0);
            }
            let packing = rings.pack(&library, self.seats + self.sleepers.len(), 0)?;
            let housing = Housing::around(packing, &self.host_inputs)?;
            let views = self.prepare_views(&housing.packing.storage)?;
            housing.simulation.finish_pipelines()?;
            views.hand_over();
            Ok(housing)
        })
    }

    /// Only with no views does it try out a view's buffers and pipelines. A driver holds up every thread while it allocates.
    fn prepare_views(&self, storage: &Arc<Storage>) -> Result<PreparedViews<'_>, Error> {
        if self.views.is_empty() {
            storage.check_room_for_lists()?;
            start_trial_pipelines(&storage.library).finish_pipelines()?;
        }
        PreparedViews::new(&self.views, storage)
    }
}

impl Effects {
    /// Takes up what a job has made, and starts the next. It never waits.
    pub(super) fn keep_loading(&mut self, simulation: &mut Simulation) {
        if self.background.job.as_ref().is_some_and(|job| job.thread.is_finished()) {
            self.finish_job(simulation);
        }
        if !self.background.changes.is_empty() {
            self.start_job(simulation);
        }
    }

    pub(super) fn finish_loading(&mut self, simulation: &mut Simulation) {
        while self.background.job.is_some() || !self.background.changes.is_empty() {
            self.start_job(simulation);
            self.finish_job(simulation);
        }
    }

    /// Unless one is running. With no changes, it packs the rings afresh.
    pub(super) fn start_job(&mut self, simulation: &Simulation) {
        if self.background.job.is_some() {
            return;
        }
        let waiting = self.background.changes.iter().map(|(change, _)| change.clone());
        let changes: Vec<Change> = waiting.take(self.background.most_changes.unwrap_or(usize::MAX)).collect();
        let count = changes.len();
        let mut is_changed = vec![changes.iter().any(|change| change.index == 0); self.slots.len()];
        for change in &changes {
            is_changed[change.index] = true;
        }
        // A change may give its effect other rings.
        let waiting = self.waiting_for_room().filter(|instance| !is_changed[instance.effect]);
        let waiting = waiting.take(self.background.most_sleepers.unwrap_or(usize::MAX));
        let sleepers: Vec<_> = waiting.map(|instance| (instance.effect, instance.compiled.clone())).collect();
        let sleeper_count = sleepers.len();
        let job = Job {
            library: self.library().clone(),
            changes,
            rings: self.rings.unpacked_copy(),
            instances: self
                .instances
                .iter()
                .flatten()
                .filter(|it| it.seat.is_some() && is_changed[it.effect])
                .cloned()
                .collect(),
            sleepers,
            seats: self.seats.count(),
            host_inputs: simulation.host_inputs().clone(),
            views: self.views.in_use(),
        };
        match compiling_thread().spawn(|| job.run()) {
            Ok(thread) => self.background.job = Some(Running { thread, changes: count, sleepers: sleeper_count }),
            Err(error) => self.conclude(count, Err(Error::Device(format!("no thread could be started: {error}")))),
        }
    }

    fn finish_job(&mut self, simulation: &mut Simulation) {
        let Some(Running { thread, changes: count, sleepers }) = self.background.job.take() else { return };
        let housing = match thread.join().unwrap_or_else(|cause| panic::resume_unwind(cause)) {
            Ok(housing) => housing,
            Err(_) if sleepers > 0 => {
                self.background.most_sleepers = Some(sleepers / 2);
                return;
            }
            Err(error) => return self.conclude(count, Err(error)),
        };
        let library = housing.packing.storage.library.clone();
        let outcome = match self.switch_if_it_fits(simulation, housing) {
            Ok(true) => Ok(()),
            Ok(false) if count > 0 && self.background.was_outgrown => self.switch_now(simulation, &library),
            Ok(false) => {
                self.background.was_outgrown = count > 0;
                return;
            }
            Err(error) => Err(error),
        };
        self.conclude(count, outcome);
    }

    /// For the first `count` changes.
    fn conclude(&mut self, count: usize, outcome: Result<(), Error>) {
        let background = &mut self.background;
        background.was_outgrown = false;
        match outcome {
            Ok(()) => {
                for (change, serial) in background.changes.drain(..count) {
                    self.slots.note_loaded(change.index, serial);
                }
            }
            // Each spawn will find its own room, or fail.
            Err(_) if count == 0 => background.resizes_buffers = false,
            Err(_) if count > 1 => background.most_changes = Some(count / 2),
            Err(error) => {
                let (change, serial) = background.changes.pop_front().expect("the job had one change");
                self.slots.note_failure(change.index, serial, error);
                background.most_changes = None;
                // They were not to blame.
                background.most_sleepers = None;
            }
        }
    }
}
