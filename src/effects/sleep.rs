//! Lets effects sleep out of sight. One that sleeps has no rings and no seat, and only its clock runs.
//!
//! A particle depends only on its birth number, so waking is a seek: the effect starts one memory back, and takes a
//! few steps more in each frame until it has caught up. It is not drawn until then, so it wakes a little out of view.

use glam::{Vec3, Vec4, Vec4Swizzles};

use super::{Effects, handles::Handle, instance::EffectInstance};
use crate::{
    error::Error,
    render::camera::{Camera, Frustum},
    simulate::step::Simulation,
};

/// How far out of view an effect wakes, and falls asleep, in metres for each metre of its distance.
const WAKING_MARGIN: f32 = 0.2;
const SLEEPING_MARGIN: f32 = 0.35;
/// In one frame. Each takes a few microseconds.
const MOST_WOKEN: usize = 64;

/// The cameras that keep effects awake.
pub(super) struct Watchers {
    cameras: Vec<(Frustum, Vec3)>,
    /// Within this of a camera, an effect may cast a shadow into its view.
    shadow_reach: f32,
}

impl Watchers {
    fn can_see(&self, ball: Vec4, margin: f32) -> bool {
        self.cameras.iter().any(|(frustum, eye)| {
            let distance = eye.distance(ball.xyz());
            distance < ball.w + self.shadow_reach || frustum.touches(ball + Vec4::W * margin * distance)
        })
    }

    pub fn shift(&mut self, offset: Vec3) {
        for (frustum, eye) in &mut self.cameras {
            frustum.shift(offset);
            *eye += offset;
        }
    }

    pub fn would_miss(&self, instance: &EffectInstance) -> bool {
        let margin = if instance.seat.is_some() { SLEEPING_MARGIN } else { WAKING_MARGIN };
        let may_sleep = instance.compiled.can_sleep && instance.handle != Handle::SCENE && instance.can_be_replayed();
        !may_sleep || self.can_see(instance.bounds.ball, margin)
    }
}

impl Effects {
    pub fn set_watchers(&mut self, cameras: Option<&[Camera]>) {
        let scene = self.library().main_scene();
        let shadow_reach = if scene.light.shadows { 2.0 * scene.shadow_distance() } else { 0.0 };
        let watch = |camera: &Camera| (camera.frustum(), camera.position());
        self.watchers = cameras.map(|cameras| Watchers { cameras: cameras.iter().map(watch).collect(), shadow_reach });
    }

    /// Those of `due_to_wake` that a frame has time for. The rest are due again in the next.
    pub(super) fn wake_some(&mut self, simulation: &mut Simulation) {
        if self.due_to_wake.is_empty() {
            self.background.most_sleepers = None;
        }
        for place in 0..self.due_to_wake.len().min(MOST_WOKEN) {
            let index = self.due_to_wake[place];
            self.instances[index].as_mut().expect("only a playing effect is woken").is_waking = true;
            if !self.background.resizes_buffers {
                // If there is no memory for it, it sleeps on.
                _ = self.wake(simulation, index);
            } else if !self.wake_in_the_room_there_is(index) && self.background.most_sleepers != Some(0) {
                self.start_job(simulation);
            }
        }
    }

    /// Each that is due to wake and has not yet, for a job to make room for.
    pub(super) fn waiting_for_room(&self) -> impl Iterator<Item = &EffectInstance> {
        let due = self.due_to_wake.iter().filter_map(|&index| self.instances[index].as_ref());
        due.filter(|instance| instance.seat.is_none())
    }

    /// Gives an effect a seat and rings, unless it has them. If that fails, it sleeps on.
    pub(super) fn wake(&mut self, simulation: &mut Simulation, index: usize) -> Result<(), Error> {
        if self.instances[index].as_ref().is_some_and(|instance| instance.seat.is_some()) {
            return Ok(());
        }
        let rows = self.seat(index);
        self.admit(simulation, &rows, self.spawn_requests).inspect_err(|_| self.unseat(index))
    }

    fn wake_in_the_room_there_is(&mut self, index: usize) -> bool {
        let rows = self.seat(index);
        let has_room = self.rings.try_to_place(&rows, self.seats.count(), self.spawn_requests);
        if !has_room {
            self.rings.forget(&rows);
            self.unseat(index);
        }
        has_room
    }

    /// Returns the rows of its rings, which still need a place.
    fn seat(&mut self, index: usize) -> Vec<u32> {
        self.parameters_changed = true;
        let instance = self.instances[index].as_mut().expect("only a playing effect is woken");
        instance.take_seat(self.seats.take(index as u32), &mut self.rings)
    }

    /// For when its rings are gone already.
    fn unseat(&mut self, index: usize) {
        let instance = self.instances[index].as_mut().expect("it is still playing");
        self.seats.give_back(instance.seat.expect("it has just been seated"));
        instance.forget_seat();
    }
}
