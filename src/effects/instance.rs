//! One effect that is playing: its clock, its place and its rings.

use std::{collections::HashMap, ops::Range, sync::Arc};

use glam::{Vec3, Vec4, uvec2};
use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};

use super::{
    bounds::{Bounds, Moment},
    clock::Clock,
    handles::Handle,
    seats::Seats,
    spawn_queue::{EmitterCopy, SpawnQueue},
    timeline::{Timeline, Track},
};
use crate::{
    compile::{effect::CompiledEffect, ring_specs::RingSpec},
    error::Error,
    scene::transform::Transform,
    storage::{
        rings::{RingAllocator, RingOwner},
        rows::{EffectFrame, Presence, SpawnRequest},
    },
};

/// Every frame reads the first few fields of thousands that are asleep, so those are kept together.
#[repr(C)]
#[derive(Clone)]
pub(super) struct EffectInstance {
    pub compiled: Arc<CompiledEffect>,
    /// `None` while it sleeps, when it has no rings.
    pub seat: Option<u32>,
    /// Its clock's seconds for each of the host's.
    pub speed: f32,
    pub is_paused: bool,
    pub leaves_when_done: bool,
    /// Whether the next picture is at the clock's own moment, because it was just set.
    holds: bool,
    /// Whether it is catching up, a few steps in each frame.
    pub is_waking: bool,
    pub handle: Handle,
    pub clock: Clock,
    /// At the start of the frame.
    earlier_clock: Clock,
    removed_at: Option<Clock>,
    pub bounds: Bounds,

    pub tint: Vec4,
    pub effect: usize,
    pub layers: u32,
    pub is_visible: bool,
    /// Whether its particles were born under other parameters, so that a seek must replay them.
    pub has_changed_course: bool,
    /// One for each of the effect's step groups.
    pub timelines: Vec<Timeline>,
    pub parameters: Vec<Vec4>,
    /// The row of each of the compiled effect's rings.
    rows: Vec<u32>,
    /// For each emitter that has a rate by distance, how far it is towards its next birth.
    pub owed: Vec<f64>,
    pub rings_made_for_code: u64,
    /// For each copy of an emitter, how many families of rings code has made for it.
    pub families_made: HashMap<EmitterCopy, u64>,
}

/// The rings that take over from one family.
pub(super) struct Successor {
    /// Among the compiled effect's rings.
    places: Range<usize>,
    pub rows: Vec<u32>,
}

impl EffectInstance {
    /// It is asleep until it takes a seat.
    pub fn new(handle: Handle, effect: usize, compiled: &Arc<CompiledEffect>, at: Transform) -> Self {
        Self {
            handle,
            effect,
            compiled: compiled.clone(),
            seat: None,
            is_waking: false,
            bounds: Bounds::new(at),
            tint: Vec4::ONE,
            layers: 1,
            is_visible: true,
            speed: 1.0,
            timelines: timelines_of(compiled, at),
            rows: Vec::new(),
            parameters: compiled.scene.default_parameters(),
            has_changed_course: false,
            is_paused: false,
            leaves_when_done: false,
            clock: clock_at_start(compiled),
            earlier_clock: clock_at_start(compiled),
            owed: Vec::new(),
            rings_made_for_code: 0,
            families_made: HashMap::new(),
            holds: true,
            removed_at: None,
        }
    }

    /// Returns the rows of its rings, which still need a place.
    pub fn take_seat(&mut self, seat: u32, rings: &mut RingAllocator) -> Vec<u32> {
        self.seat = Some(seat);
        self.add_own_rings(rings);
        self.rows.clone()
    }

    /// Unless it has none.
    pub fn leave_seat(&mut self, seats: &mut Seats, rings: &mut RingAllocator) {
        let Some(seat) = self.seat else { return };
        seats.give_back(seat);
        self.release(rings);
        self.forget_seat();
    }

    /// For when its rings are gone already.
    pub fn forget_seat(&mut self) {
        self.seat = None;
        self.timelines = timelines_of(&self.compiled, self.transform());
    }

    /// Whether it would come back from sleep as it is.
    pub fn can_be_replayed(&self) -> bool {
        self.bounds.is_settled() && (self.seat.is_none() || self.timelines.iter().all(|it| it.spawn_queue.is_empty()))
    }

    fn owner(&self) -> RingOwner {
        let seat = self.seat.expect("only an effect that is awake gets rings");
        RingOwner { seat, handle: uvec2(self.handle.index, self.handle.serial as u32), effect: self.effect }
    }

    fn add_own_rings(&mut self, rings: &mut RingAllocator) {
        let compiled = self.compiled.clone();
        self.rows = self.add_rings(&compiled.rings, 0, rings);
        for (&row, spec) in self.rows.iter().zip(&compiled.rings) {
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
        rings.add(self.owner(), specs, || seeds.random())
    }

    /// New rings for each family that has other rooms in `larger`. They have the old ones' seeds, and still need a place.
    pub fn add_larger_rings(&self, larger: &CompiledEffect, rings: &mut RingAllocator) -> Vec<Successor> {
        let owner = self.owner();
        let mut successors = Vec::new();
        let mut first = 0;
        for family in larger.rings.chunk_by(|one, next| (one.head, one.copy) == (next.head, next.copy)) {
            let places = first..first + family.len();
            first = places.end;
            if *family != self.compiled.rings[places.clone()] {
                let mut seeds =
                    Vec::from_iter(self.rows[places.clone()].iter().map(|&row| rings.seed_of(row))).into_iter();
                successors.push(Successor { places, rows: rings.add(owner, family, || seeds.next().unwrap_or(0)) });
            }
        }
        successors
    }

    pub fn grow_into(&mut self, larger: Arc<CompiledEffect>, successors: Vec<Successor>, rings: &mut RingAllocator) {
        for Successor { places, rows } in successors {
            let timeline = &mut self.timelines[larger.step_group_of[larger.rings[places.start].head]];
            timeline.hand_over(&self.rows[places.clone()], &rows, rings, &self.parameters);
            self.rows[places].copy_from_slice(&rows);
        }
        self.compiled = larger;
        self.follow_step_groups();
    }

    fn follow_step_groups(&mut self) {
        for (timeline, &step_group) in self.timelines.iter_mut().zip(&self.compiled.step_groups) {
            timeline.step_group = step_group;
        }
    }

    pub fn spawn_queue_of(&mut self, emitter: usize) -> &mut SpawnQueue {
        &mut self.timelines[self.compiled.step_group_of[emitter]].spawn_queue
    }

    pub fn transform(&self) -> Transform {
        self.timelines[0].track.now
    }

    pub fn move_to(&mut self, transform: Transform) {
        if transform != self.transform() {
            self.bounds.visit(transform, transform.position.distance(self.transform().position));
        }
        self.timelines.iter_mut().for_each(|timeline| timeline.track.now = transform);
    }

    pub fn shift(&mut self, offset: Vec3) {
        self.bounds.shift(offset);
        self.timelines.iter_mut().for_each(|timeline| timeline.shift(offset));
    }

    pub fn teleport(&mut self, transform: Transform) {
        if transform != self.transform() {
            self.bounds.visit(transform, 0.0);
        }
        for Timeline { track, .. } in &mut self.timelines {
            // Where its clock has just been set, it has no past of its own.
            if self.holds {
                *track = Track::standing(transform);
            } else {
                track.jump(transform);
            }
        }
    }

    /// Unless its particles survive, it starts afresh: at the same time, or at 0 if that would take every step again.
    pub fn switch_to(
        &mut self,
        compiled: &Arc<CompiledEffect>,
        particles_survive: bool,
        rings: &mut RingAllocator,
    ) -> Result<(), Error> {
        self.parameters = self.parameters_under(compiled);
        let has_grown = self.parameters.iter().zip(&compiled.bounds).any(|(value, bound)| value.x > *bound);
        let compiled = &if has_grown { compiled.with_room_for(&self.parameters)? } else { compiled.clone() };
        let has_the_same_rings = compiled.rings == self.compiled.rings;
        self.compiled = compiled.clone();
        self.bounds.outdate();
        if particles_survive && has_the_same_rings {
            // They may be where the new scene could never have put them.
            self.bounds.lose_track();
            self.follow_step_groups();
            return Ok(());
        }
        self.release(rings);
        self.families_made.clear();
        self.timelines = timelines_of(compiled, self.transform());
        if self.seat.is_some() {
            self.add_own_rings(rings);
        }
        let start = clock_at_start(compiled);
        let same_moment = |clock: Clock| start.at(clock.time()).unwrap_or(start);
        self.clock = if compiled.scene.has_neighbors() { start } else { same_moment(self.clock) };
        self.removed_at = self.removed_at.map(same_moment);
        Ok(())
    }

    /// Each that code has changed keeps its value, if the new scene has one of that name and type.
    fn parameters_under(&self, compiled: &CompiledEffect) -> Vec<Vec4> {
        let mut parameters = compiled.scene.default_parameters();
        for ((name, old), &value) in self.compiled.scene.parameters.iter().zip(&self.parameters) {
            let (old_type, _, old_default) = old.parts();
            let mut declared = compiled.scene.parameters.iter();
            let place = declared.position(|(new_name, new)| new_name == name && new.parts().0 == old_type);
            if let Some(place) = place.filter(|_| value != old_default) {
                parameters[place] = value;
            }
        }
        parameters
    }

    pub fn restart(&mut self, rings: &mut RingAllocator) {
        self.timelines.iter_mut().for_each(|timeline| timeline.start_afresh(rings));
        self.set_clock(clock_at_start(&self.compiled), rings);
    }

    pub fn set_clock(&mut self, clock: Clock, rings: &mut RingAllocator) {
        let has_changed_course = std::mem::take(&mut self.has_changed_course);
        for timeline in &mut self.timelines {
            if has_changed_course || timeline.step_at(clock) < timeline.step_at(self.clock) {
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
        // Nothing could start its clock again.
        self.is_paused = false;
        if self.speed == 0.0 {
            self.speed = 1.0;
        }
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

    fn release(&mut self, rings: &mut RingAllocator) {
        self.timelines.iter_mut().for_each(|timeline| timeline.release(rings));
    }

    pub fn run_clock(&mut self, dt: f32) {
        self.earlier_clock = self.clock;
        if !self.holds && !self.is_paused {
            self.clock = self.clock.after(dt * self.speed);
        }
        self.holds = false;
    }

    fn seconds_in_frame(&self) -> f32 {
        self.clock.seconds_since(self.earlier_clock) as f32
    }

    pub fn update_bounds(&mut self, scene_origin: Vec3) {
        if self.bounds.is_changing() {
            let (clock, seconds) = (self.clock.seconds(), self.seconds_in_frame());
            let now =
                Moment { transform: self.transform(), parameters: &self.parameters, clock, seconds, scene_origin };
            self.bounds.update(now, &self.compiled);
        }
    }

    /// Fills a frame for each timeline. If it is waking, it takes at most `spare_steps` to catch up.
    pub fn advance(
        &mut self,
        spare_steps: u32,
        rings: &mut RingAllocator,
        requests: &mut Vec<SpawnRequest>,
        frames: &mut [EffectFrame],
    ) {
        let spare_steps = if self.is_waking { spare_steps } else { u32::MAX };
        self.is_waking = false;
        for (timeline, frame) in self.timelines.iter_mut().zip(frames) {
            timeline.advance([self.earlier_clock, self.clock], spare_steps, &self.parameters, rings, requests, frame);
            self.is_waking |= frame.last_step < timeline.step_at(self.clock);
            if let Some(clock) = self.removed_at {
                frame.births_stop_after = timeline.step_at(clock);
            }
        }
    }

    pub fn presence(&self) -> Presence {
        Presence {
            bounds: self.bounds.ball,
            tint: self.tint,
            layers: if self.is_visible && !self.is_waking { self.layers } else { 0 },
            seconds: self.seconds_in_frame(),
            ..Presence::default()
        }
    }

    /// From its scene's camera to a point in the world, in the scene's own space.
    pub fn camera_to(&self, point: Vec3) -> Vec3 {
        let Transform { rotation, position, scale } = self.transform();
        rotation.inverse() * (point - position) / scale - self.compiled.authored.camera_at(self.clock.time()).position
    }
}

fn timelines_of(compiled: &CompiledEffect, at: Transform) -> Vec<Timeline> {
    compiled.step_groups.iter().map(|&step_group| Timeline::new(step_group, at)).collect()
}

fn clock_at_start(compiled: &CompiledEffect) -> Clock {
    Clock::new(&compiled.scene, compiled.step_groups.last().map_or(1, |step_group| step_group.substeps))
}
