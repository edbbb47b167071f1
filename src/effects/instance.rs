//! One effect that is playing: its clock, its place and its rings.

use std::{collections::HashMap, sync::Arc};

use glam::Vec4;
use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};

use super::{
    clock::Clock,
    handles::Handle,
    spawn_queue::{EmitterCopy, SpawnQueue},
    timeline::{Timeline, Track},
};
use crate::{
    compile::{effect::CompiledEffect, ring_specs::RingSpec},
    scene::transform::Transform,
    storage::{
        rings::{RingAllocator, RingOwner},
        rows::{EffectFrame, SpawnRequest},
    },
};

#[derive(Clone)]
pub(super) struct EffectInstance {
    pub handle: Handle,
    pub effect: usize,
    pub compiled: Arc<CompiledEffect>,
    /// One for each of the effect's step groups.
    pub timelines: Vec<Timeline>,
    pub parameters: Vec<Vec4>,
    pub is_paused: bool,
    pub leaves_when_done: bool,
    pub clock: Clock,
    /// For each emitter that has a rate by distance, how far it is towards its next birth.
    pub owed: Vec<f64>,
    pub rings_made_for_code: u64,
    /// For each copy of an emitter, how many families of rings code has made for it.
    pub families_made: HashMap<EmitterCopy, u64>,
    /// Whether the next picture is at the clock's own moment, because it was just set.
    holds: bool,
    removed_at: Option<Clock>,
}

impl EffectInstance {
    /// Its rings still need a place.
    pub fn new(
        handle: Handle,
        effect: usize,
        compiled: &Arc<CompiledEffect>,
        at: Transform,
        rings: &mut RingAllocator,
    ) -> Self {
        let mut instance = Self {
            handle,
            effect,
            compiled: compiled.clone(),
            timelines: Vec::new(),
            parameters: default_parameters(compiled),
            is_paused: false,
            leaves_when_done: false,
            clock: clock_at_start(compiled),
            owed: Vec::new(),
            rings_made_for_code: 0,
            families_made: HashMap::new(),
            holds: true,
            removed_at: None,
        };
        instance.start_timelines(at, rings);
        instance
    }

    fn start_timelines(&mut self, at: Transform, rings: &mut RingAllocator) {
        let compiled = self.compiled.clone();
        self.timelines = compiled.step_groups.iter().map(|&step_group| Timeline::new(step_group, at)).collect();
        for (row, spec) in self.add_rings(&compiled.rings, 0, rings).into_iter().zip(&compiled.rings) {
            self.timelines[compiled.step_group_of[spec.head]].rings.push(row);
        }
    }

    /// Their seeds depend on that copy's own history, and on no other emitter.
    pub fn add_rings_for_code(&self, copy: EmitterCopy, specs: &[RingSpec], rings: &mut RingAllocator) -> Vec<u32> {
        let earlier = self.families_made.get(&copy).copied().unwrap_or(0);
        let stream = (earlier + 1) << 40 | (copy.emitter as u64) << 20 | u64::from(copy.copy);
        self.add_rings(specs, Xoshiro256PlusPlus::seed_from_u64(stream).random(), rings)
    }

    /// Each spawn of an effect differs from the last, and a program that spawns the same gets the same.
    fn add_rings(&self, specs: &[RingSpec], salt: u64, rings: &mut RingAllocator) -> Vec<u32> {
        let seed = self.compiled.scene.seed ^ self.handle.serial.rotate_right(24) ^ salt;
        let mut seeds = Xoshiro256PlusPlus::seed_from_u64(seed);
        rings.add(RingOwner { instance: self.handle.index, effect: self.effect }, specs, || seeds.random())
    }

    /// The rows of the rings for the emitters' own births.
    pub fn rows(&self) -> Vec<u32> {
        self.timelines.iter().flat_map(|timeline| &timeline.rings).copied().collect()
    }

    pub fn spawn_queue_of(&mut self, emitter: usize) -> &mut SpawnQueue {
        &mut self.timelines[self.compiled.step_group_of[emitter]].spawn_queue
    }

    pub fn transform(&self) -> Transform {
        self.timelines[0].track.now
    }

    pub fn move_to(&mut self, transform: Transform) {
        self.timelines.iter_mut().for_each(|timeline| timeline.track.now = transform);
    }

    pub fn teleport(&mut self, transform: Transform) {
        self.timelines.iter_mut().for_each(|timeline| timeline.track = Track::standing(transform));
    }

    /// Unless its particles survive, it starts afresh: at the same time, or at 0 if that would take every step again.
    pub fn switch_to(&mut self, compiled: &Arc<CompiledEffect>, particles_survive: bool, rings: &mut RingAllocator) {
        if compiled.scene.parameters != self.compiled.scene.parameters {
            self.parameters = default_parameters(compiled);
        }
        self.compiled = compiled.clone();
        if particles_survive {
            self.timelines
                .iter_mut()
                .zip(&compiled.step_groups)
                .for_each(|(timeline, &step_group)| timeline.step_group = step_group);
            return;
        }
        self.release(rings);
        self.families_made.clear();
        self.start_timelines(self.transform(), rings);
        let start = clock_at_start(compiled);
        let same_moment = |clock: Clock| start.at(clock.time()).unwrap_or(start);
        self.clock = if compiled.scene.has_neighbors() { start } else { same_moment(self.clock) };
        self.removed_at = self.removed_at.map(same_moment);
    }

    pub fn restart(&mut self, rings: &mut RingAllocator) {
        self.timelines.iter_mut().for_each(|timeline| timeline.start_afresh(rings));
        self.set_clock(clock_at_start(&self.compiled), rings);
    }

    pub fn set_clock(&mut self, clock: Clock, rings: &mut RingAllocator) {
        for timeline in &mut self.timelines {
            if timeline.step_at(clock) < timeline.step_at(self.clock) {
                timeline.start_afresh(rings);
            }
        }
        self.clock = clock;
        self.holds = true;
        self.removed_at = None;
        self.teleport(self.transform());
    }

    pub fn stop_births(&mut self) {
        self.removed_at.get_or_insert(self.clock);
        self.is_paused = false;
    }

    pub fn is_removed(&self) -> bool {
        self.removed_at.is_some()
    }

    pub fn has_finished(&self) -> bool {
        let is_over = |timeline: &Timeline| {
            let last_birth = self.removed_at.map_or(timeline.step_group.last_birth, |clock| timeline.step_at(clock));
            timeline.step_at(self.clock) > last_birth.saturating_add(timeline.step_group.memory)
                && timeline.spawn_queue.is_empty()
        };
        let may_leave = (self.leaves_when_done || self.is_removed()) && self.handle != Handle::SCENE;
        may_leave && self.timelines.iter().all(is_over)
    }

    pub fn release(&mut self, rings: &mut RingAllocator) {
        self.timelines.iter_mut().for_each(|timeline| timeline.release(rings));
    }

    /// Moves the clock on, and fills a frame for each timeline.
    pub fn advance(
        &mut self,
        dt: f32,
        rings: &mut RingAllocator,
        requests: &mut Vec<SpawnRequest>,
        frames: &mut [EffectFrame],
    ) {
        let before = self.clock;
        if !self.holds && !self.is_paused {
            self.clock = before.after(dt);
        }
        self.holds = false;
        for (timeline, frame) in self.timelines.iter_mut().zip(frames) {
            *frame = timeline.advance(before, self.clock, rings, requests);
            if let Some(clock) = self.removed_at {
                frame.births_stop_after = timeline.step_at(clock);
            }
        }
    }
}

fn clock_at_start(compiled: &CompiledEffect) -> Clock {
    Clock::new(&compiled.scene, compiled.step_groups.last().map_or(1, |step_group| step_group.substeps))
}

fn default_parameters(compiled: &CompiledEffect) -> Vec<Vec4> {
    compiled.scene.parameters.values().map(|value| value.parts().2).collect()
}
