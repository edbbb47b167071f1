//! Turns a path and a steady turn into keyframes. `shaders/compile/tracks.wgsl` describes the fields.

use bytemuck::{Pod, Zeroable};
use glam::{UVec2, Vec3};

use super::curves::Curves;
use crate::scene::path::{Path, Tempo};

#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub(crate) struct TrackRow {
    pub turn_axis: Vec3,
    pub turn: u32,
    pub positions: UVec2,
    pub degrees: UVec2,
    pub turns_a_step: f32,
    pub step_seconds: f32,
    pub lap_steps: u32,
    pub loop_steps: u32,
}

/// Where something is when it has no path, and how it is turned besides.
#[derive(Clone, Copy, Default)]
pub(super) struct Stance {
    pub position: Vec3,
    pub degrees: Vec3,
    /// Degrees a second.
    pub turn: Vec3,
}

impl Curves {
    pub(super) fn track(&mut self, path: Path, stance: Stance, tempo: Tempo) -> TrackRow {
        let waypoints = path.straightened(tempo).into_iter().map(|it| (it.time as f32, it.position, it.rotation));
        let standing = path.waypoints.is_empty().then_some((0.0, stance.position, Vec3::ZERO));
        let mut positions = Vec::new();
        let mut angles = Vec::new();
        let mut last_jump = 0.0;
        for (time, position, degrees) in waypoints.chain(standing) {
            if positions.last().is_some_and(|&(earlier, _)| earlier == time) {
                last_jump = time;
            }
            positions.push((time, position.extend(last_jump)));
            angles.push((time, (stance.degrees + degrees).extend(0.0)));
        }
        let turns_a_step = stance.turn.as_dvec3().length() / 360.0 / tempo.step_rate;
        TrackRow {
            turn_axis: stance.turn.normalize_or(Vec3::Y),
            turn: (turns_a_step.fract() * 2f64.powi(32)).round() as u32,
            positions: self.through(&positions),
            degrees: self.through(&angles),
            turns_a_step: turns_a_step as f32,
            step_seconds: tempo.step_rate.recip() as f32,
            lap_steps: path.lap_steps(tempo),
            loop_steps: tempo.loop_steps,
        }
    }
}
