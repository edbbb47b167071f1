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
pub(super) const MOST_WOKEN: usize = 64;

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

    /// Gives an effect a seat and rings, unless it has them. If that fails, it sleeps on.
    pub(super) fn wake(&mut self, simulation: &mut Simulation, index: usize) -> Result<(), Error> {
        let instance = self.instances[index].as_mut().expect("only a playing effect is woken");
        if instance.seat.is_some() {
            return Ok(());
        }
        let seat = self.seats.take(index as u32);
        let rows = instance.take_seat(seat, &mut self.rings);
        self.parameters_changed = true;
        self.admit(simulation, &rows, self.spawn_requests).inspect_err(|_| {
            self.seats.give_back(seat);
            self.instances[index].as_mut().expect("it is still playing").forget_seat();
        })
    }
}
