//! Turns what changes over time in a force, a collider or a target into a row. `shaders/compile/actors.wgsl` describes
//! the fields.

use bytemuck::{Pod, Zeroable};
use glam::{UVec2, Vec3, Vec4};

use super::{
    curves::Curves,
    tracks::{Stance, TrackRow},
};
use crate::scene::{Animation, Scene, Value, path::Tempo};

/// The bytes that a ring has for the present state of each of its actors.
pub(crate) const ACTOR_STATE_BYTES: usize = 64;
/// That of the host's first collider. Their states are the same for all rings.
pub(crate) const FIRST_HOST_ACTOR: u32 = 0x10000;

#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub(crate) struct ActorRow {
    pub track: TrackRow,
    pub acceleration: Vec3,
    pub drag: f32,
    pub scales: Vec3,
    pub part: u32,
    pub factors: [UVec2; 3],
    pub steps: UVec2,
}

/// The shaders' `PART_` constants.
#[derive(Clone, Copy)]
pub(crate) enum Part {
    Force,
    Body,
    OuterBody,
    HostWind,
}

impl Curves {
    /// `center` is where it stands if it has no path.
    pub(super) fn actor(&mut self, part: Part, animation: &Animation, center: Vec3, tempo: Tempo) -> ActorRow {
        let stance = Stance { position: center, degrees: Vec3::ZERO, turn: animation.turn };
        ActorRow {
            track: self.track(animation.own_path(), stance, tempo),
            part: part as u32,
            steps: animation.steps(tempo.step_rate).into(),
            ..ActorRow::default()
        }
    }

    pub(super) fn set_factors(&mut self, scene: &Scene, factors: [&Value<f32>; 3], row: &mut ActorRow) {
        row.scales = factors.map(|factor| factor.picked().first().map_or(1.0, |&&constant| constant)).into();
        row.factors = factors.map(|factor| self.factor(scene, factor, |&number| Vec4::splat(number)));
    }
}
