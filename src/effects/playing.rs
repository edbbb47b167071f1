//! One effect that is playing: its clock, its place and its rings.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::{Vec3, Vec4};
use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};

use super::{Handle, Site, orders::Orders};
use crate::{
    Transform,
    clock::Clock,
    storage::{
        blueprint::{Blueprint, RingSpec},
        rings::Rings,
    },
};

/// `shaders/simulate/advance.wgsl` describes the fields.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub(crate) struct Cue {
    pub start: Transform,
    pub end: Transform,
    pub shown: Transform,
    pub steps: u32,
    pub last_step: u32,
    pub births_stop_after: u32,
    pub rewind: f32,
}

#[derive(Clone)]
pub(crate) struct Playing {
    pub(super) handle: Handle,
    pub(super) effect: usize,
    pub(super) blueprint: Arc<Blueprint>,
    /// For the emitters' own births.
    pub(super) rings: Vec<u32>,
    pub(super) orders: Orders,
    pub(super) parameters: Vec<Vec4>,
    pub(super) track: Track,
    pub(super) is_paused: bool,
    pub(super) leaves_when_done: bool,
    pub clock: Clock,
    /// Whether the next picture is at the clock's own moment, because it was just set.
    holds: bool,
    /// The step that comes next, once the rings have been set.
    next_step: Option<u32>,
    births_stop_after: Option<u32>,
    pub(super) seeds: Xoshiro256PlusPlus,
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
}

impl Track {
    pub fn standing(at: Transform) -> Self {
        Self { now: at, shown: at, earlier: at, elapsed: 0.0, ahead: at }
    }

    /// The simulation runs ahead of the picture, so the effect is taken to keep going. Each step starts where the
    /// last was expected to end, so a wrong guess leaves no gap.
    fn look_ahead(&mut self, steps_ahead: f64) -> Transform {
        const BOLDEST: f64 = 2.0;

        let share = if self.elapsed > 0.0 { (steps_ahead / self.elapsed).min(BOLDEST) } else { 0.0 };
        self.ahead = self.now.onward_from(self.earlier, share as f32);
        (self.earlier, self.elapsed) = (self.now, 0.0);
        self.ahead
    }
}

impl Playing {
    /// Its rings still need a place.
    pub(super) fn new(
        handle: Handle,
        effect: usize,
        blueprint: &Arc<Blueprint>,
        at: Transform,
        rings: &mut Rings,
    ) -> Self {
        let mut playing = Self {
            handle,
            effect,
            blueprint: blueprint.clone(),
            rings: Vec::new(),
            orders: Orders::default(),
            parameters: default_parameters(blueprint),
            track: Track::standing(at),
            is_paused: false,
            leaves_when_done: false,
            clock: Clock::new(&blueprint.scene),
            holds: true,
            next_step: None,
            births_stop_after: None,
            seeds: seeds(handle, blueprint),
        };
        playing.rings = playing.add_rings(&blueprint.rings, rings);
        playing
    }

    pub(super) fn add_rings(&mut self, specs: &[RingSpec], rings: &mut Rings) -> Vec<u32> {
        rings.add(self.handle, self.effect, specs, || self.seeds.random())
    }

    /// Unless its particles survive, it starts afresh: at the same time, or at 0 if that would take every step again.
    pub(super) fn switch_to(&mut self, blueprint: &Arc<Blueprint>, particles_survive: bool, rings: &mut Rings) {
        if blueprint.scene.parameters != self.blueprint.scene.parameters {
            self.parameters = default_parameters(blueprint);
        }
        self.blueprint = blueprint.clone();
        if !particles_survive {
            rings.release(&self.rings);
            self.orders.cancel(rings);
            self.seeds = seeds(self.handle, blueprint);
            self.rings = self.add_rings(&blueprint.rings, rings);
            let start = Clock::new(&blueprint.scene);
            let time = if blueprint.has_history { 0.0 } else { self.clock.time() };
            (self.clock, self.next_step) = (start.at(time).unwrap_or(start), None);
        }
    }

    pub(super) fn set_clock(&mut self, clock: Clock, afresh: bool, rings: &mut Rings) {
        if afresh || clock.step() < self.clock.step() {
            self.orders.cancel(rings);
            self.next_step = None;
        }
        (self.clock, self.holds, self.births_stop_after) = (clock, true, None);
        self.track = Track::standing(self.track.now);
    }

    pub(super) fn stop_births(&mut self) {
        self.births_stop_after.get_or_insert(self.clock.step());
        self.is_paused = false;
    }

    pub(super) fn is_removed(&self) -> bool {
        self.births_stop_after.is_some()
    }

    pub(super) fn has_finished(&self) -> bool {
        let last_birth = self.births_stop_after.or(self.leaves_when_done.then_some(self.blueprint.last_birth));
        let is_over = |last: u32| self.clock.step() > last.saturating_add(self.blueprint.memory);
        last_birth.is_some_and(is_over) && self.orders.is_empty() && self.handle != Handle::SCENE
    }

    pub(super) fn leave(mut self, rings: &mut Rings) {
        rings.release(&self.rings);
        self.orders.cancel(rings);
    }

    pub(super) fn cue(&mut self, dt: f32, rings: &mut Rings, sites: &mut Vec<Site>) -> Cue {
        let before = self.clock;
        if !(std::mem::take(&mut self.holds) || self.is_paused) {
            self.clock = before.after(dt);
        }
        let (last_step, memory) = (self.clock.step(), self.blueprint.memory);

        // Going back, or far ahead, starts afresh one memory before the goal. That gives the very same
        // particles, since each depends only on its birth number. Where they feel each other, it takes every step.
        let (oldest_birth, end) = (last_step.saturating_sub(memory), last_step.saturating_add(1));
        let earliest = if self.blueprint.has_history { 0 } else { oldest_birth };
        let next = self.next_step.replace(end).filter(|next| (earliest..=end).contains(next));
        if next.is_none() {
            rings.restart(&self.rings, earliest);
        }
        let steps = end - next.unwrap_or(earliest);

        let track = &mut self.track;
        let elapsed = self.clock.steps_since(before);
        track.elapsed += elapsed;
        if !self.orders.is_empty() {
            let seconds = (elapsed / self.blueprint.scene.step_rate) as f32;
            let velocity =
                if seconds > 0.0 { (track.now.position - track.shown.position) / seconds } else { Vec3::ZERO };
            self.orders.expire(oldest_birth, rings);
            self.orders.fire(last_step, seconds, velocity, rings, sites);
        }
        track.shown = track.now;
        let start = track.ahead;
        Cue {
            start,
            end: if steps > 0 { track.look_ahead(self.clock.steps_ahead()) } else { start },
            shown: track.now,
            steps,
            last_step,
            births_stop_after: self.births_stop_after.unwrap_or(u32::MAX),
            rewind: self.clock.rewind(),
        }
    }
}

/// Each spawn of an effect differs from the last, and a program that spawns the same gets the same.
fn seeds(handle: Handle, blueprint: &Blueprint) -> Xoshiro256PlusPlus {
    Xoshiro256PlusPlus::seed_from_u64(blueprint.scene.seed ^ handle.serial.rotate_right(24))
}

fn default_parameters(blueprint: &Blueprint) -> Vec<Vec4> {
    blueprint.scene.parameters.values().map(|value| value.parts().2).collect()
}
