//! How far the emitters of one step group of one playing effect have come, and what they are to do in the next frame.

use glam::{Vec3, Vec4};

use super::{clock::Clock, spawn_queue::SpawnQueue};
use crate::{
    compile::step_groups::StepGroup,
    scene::transform::Transform,
    storage::{
        rings::RingAllocator,
        rows::{EffectFrame, SpawnRequest},
    },
};

/// A frame of up to this many steps skips none, however short its particles' lives, if the host is to hear of them.
const MOST_STEPS_HEARD: u32 = 1024;

#[derive(Clone)]
pub(super) struct Timeline {
    pub step_group: StepGroup,
    /// For the emitters' own births.
    pub rings: Vec<u32>,
    /// Those that larger ones have taken over from, each with the last step in which it had births.
    outgrown: Vec<(Vec<u32>, u32)>,
    pub spawn_queue: SpawnQueue,
    pub track: Track,
    /// The step that comes next, once the rings have been set.
    next_step: Option<u32>,
}

/// Where an effect is, was and is expected to be.
#[derive(Clone, Copy)]
pub(super) struct Track {
    /// At the next picture.
    pub now: Transform,
    /// At the last one.
    shown: Transform,
    /// At the last one that took a step, and the steps since.
    earlier: Transform,
    elapsed: f64,
    /// At the end of that step.
    ahead: Transform,
    /// In the steps that it has yet to catch up with: those of its prewarm, of a seek, or of its sleep.
    past: Transform,
}

impl Track {
    pub fn standing(at: Transform) -> Self {
        Self { now: at, shown: at, earlier: at, elapsed: 0.0, ahead: at, past: at }
    }

    pub fn jump(&mut self, to: Transform) {
        *self = Self { past: self.past, ..Self::standing(to) };
    }

    /// The simulation runs ahead of the picture, so the effect is taken to keep going. Each step starts where the
    /// last was expected to end, so a wrong guess leaves no gap.
    fn look_ahead(&mut self, steps_ahead: f64) -> Transform {
        const BOLDEST: f64 = 2.0;

        let share = if self.elapsed > 0.0 { (steps_ahead / self.elapsed).min(BOLDEST) } else { 0.0 };
        self.ahead = self.now.onward_from(self.earlier, share as f32);
        self.earlier = self.now;
        self.elapsed = 0.0;
        self.ahead
    }
}

impl Timeline {
    pub fn new(step_group: StepGroup, at: Transform) -> Self {
        Self {
            step_group,
            rings: Vec::new(),
            outgrown: Vec::new(),
            spawn_queue: SpawnQueue::default(),
            track: Track::standing(at),
            next_step: None,
        }
    }

    pub fn step_at(&self, clock: Clock) -> u32 {
        clock.in_substeps(self.step_group.substeps).step()
    }

    /// Drops the particles that code fired, and has the next frame replay the rest.
    pub fn start_afresh(&mut self, rings: &mut RingAllocator) {
        self.spawn_queue.cancel(rings);
        self.next_step = None;
    }

    pub fn release(&mut self, rings: &mut RingAllocator) {
        rings.release(&self.rings);
        self.release_outgrown(u32::MAX, rings);
        self.spawn_queue.cancel(rings);
    }

    /// From the next step, the births of a family go to the rows `new`. Its particles live on where they are.
    pub fn hand_over(&mut self, old: &[u32], new: &[u32], rings: &mut RingAllocator, parameters: &[Vec4]) {
        self.rings.retain(|row| !old.contains(row));
        self.rings.extend(new);
        let next_step = self.next_step.unwrap_or(1);
        rings.end_births(old, next_step - 1);
        rings.restart(new, next_step, parameters);
        self.outgrown.push((old.to_vec(), next_step - 1));
    }

    /// Those whose last birth was before the step `oldest_birth`.
    fn release_outgrown(&mut self, oldest_birth: u32, rings: &mut RingAllocator) {
        for (rows, _) in self.outgrown.extract_if(.., |(_, last_birth)| *last_birth < oldest_birth) {
            rings.release(&rows);
        }
    }

    pub fn shift(&mut self, offset: Vec3) {
        let Track { now, shown, earlier, ahead, past, .. } = &mut self.track;
        for transform in [now, shown, earlier, ahead, past] {
            transform.position += offset;
        }
        self.spawn_queue.shift(offset);
    }

    /// For a frame that takes the effect's clock from the first of `clocks` to the second. Births go on.
    ///
    /// If it is more than `spare_steps` behind the first, it stops short.
    pub fn advance(
        &mut self,
        clocks: [Clock; 2],
        spare_steps: u32,
        parameters: &[Vec4],
        rings: &mut RingAllocator,
        requests: &mut Vec<SpawnRequest>,
        frame: &mut EffectFrame,
    ) {
        let [before, now] = clocks.map(|clock| clock.in_substeps(self.step_group.substeps));
        let last_step = now.step();

        // Going back, or far ahead, starts afresh one memory before the goal. That gives the very same
        // particles, since each depends only on its birth number. Where they feel each other, it takes every step.
        let oldest_birth = last_step.saturating_sub(self.step_group.memory);
        let earliest = if self.step_group.has_history { 0 } else { oldest_birth };
        let end = last_step.saturating_add(1);
        let is_heard = |next: u32| self.step_group.has_events && next > before.step() && end - next <= MOST_STEPS_HEARD;
        let next = self.next_step.filter(|&next| next <= end && (next >= earliest || is_heard(next)));
        if next.is_none() {
            rings.restart(&self.rings, earliest, parameters);
        }
        if !self.outgrown.is_empty() {
            self.release_outgrown(if next.is_some() { oldest_birth } else { u32::MAX }, rings);
        }
        let first_step = next.unwrap_or(earliest);
        let steps = (end - first_step).min((last_step - before.step()).saturating_add(spare_steps));
        self.next_step = Some(first_step + steps);

        let track = &mut self.track;
        track.elapsed += now.steps_since(before);
        if !self.spawn_queue.is_empty() {
            let seconds = now.seconds_since(before) as f32;
            let velocity =
                if seconds > 0.0 { (track.now.position - track.shown.position) / seconds } else { Vec3::ZERO };
            self.spawn_queue.expire(oldest_birth, rings);
            self.spawn_queue.fire(last_step, seconds, velocity, rings, requests);
        }
        track.shown = track.now;
        let start = track.ahead;
        *frame = EffectFrame {
            start,
            end: if steps > 0 { track.look_ahead(now.steps_ahead()) } else { start },
            shown: track.now,
            past: track.past,
            steps,
            last_step: first_step + steps - 1,
            replays_until: if first_step < before.step() { before.step() + 1 } else { 0 },
            births_stop_after: u32::MAX,
            rewind: now.rewind(),
            ..*frame
        };
    }
}
