//! The rows that the CPU writes while effects play. They are all that it ever tells the simulation.

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, UVec2, Vec3, Vec4};

use crate::scene::{limits, transform::Transform};

/// The size of `Ring` in `shaders/storage/rings.wgsl`: a plan, and then what only the GPU knows.
pub(crate) const RING_BYTES: usize = 480;

/// What the CPU decides about a ring. `shaders/storage/rings.wgsl` describes the fields.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub(crate) struct RingPlan {
    pub home: Transform,
    pub emitter: u32,
    pub effect_frame: u32,
    pub first_slot: u32,
    pub size: u32,
    pub seed: u32,
    pub parent: u32,
    pub first_child: u32,
    pub next_sibling: u32,
    pub first_event: u32,
    pub first_parameter: u32,
    pub requests: UVec2,
    pub requests_serial: u32,
    pub start_serial: u32,
    pub born_at_start: UVec2,
    pub step_at_start: u32,
    pub trail: u32,
    pub trail_of: u32,
    pub revision: u32,
    pub flow_phase_at_start: u32,
    pub last_birth_step: u32,
    pub handle: UVec2,
}

/// What one step group of one effect does in this frame. `shaders/simulate/advance.wgsl` describes the fields.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub(crate) struct EffectFrame {
    pub start: Transform,
    pub end: Transform,
    pub shown: Transform,
    pub past: Transform,
    pub steps: u32,
    pub last_step: u32,
    pub births_stop_after: u32,
    pub rewind: f32,
    pub focus: Vec3,
    pub replays_until: u32,
    pub presence: Presence,
    pub host_triangles: UVec2,
    pub padding: UVec2,
}

/// What a view needs to know of a playing effect. `shaders/storage/rings.wgsl` describes the fields.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub(crate) struct Presence {
    pub bounds: Vec4,
    pub tint: Vec4,
    pub layers: u32,
    pub seconds: f32,
    pub padding: UVec2,
}

/// The host's rows that all effects share. `shaders/storage/host_rows.wgsl` describes the fields.
#[repr(C)]
#[derive(Clone, Copy, Default, PartialEq, Pod, Zeroable)]
pub(crate) struct WorldRows {
    pub wind: Vec4,
    pub scene_origin: Vec4,
    pub colliders: [[Vec4; 4]; limits::HOST_COLLIDERS],
}

/// The effects that have particles, as the last `simulate` left them.
#[derive(Default)]
pub(crate) struct Playing {
    /// Each with its effect's place in the library.
    pub effects: Vec<(usize, Presence)>,
    /// Where shifts have taken the origin of the main scene.
    pub scene_origin: DVec3,
}

/// Births from code. `shaders/storage/host_rows.wgsl` describes the fields.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub(crate) struct SpawnRequest {
    pub pose: Transform,
    pub velocity: Vec3,
    pub interval: f32,
    pub age: f32,
    pub through: u32,
    pub stands_in: u32,
    pub is_instant: u32,
}

/// How many rows of each kind there are, or there is room for.
#[derive(Clone, Copy, Default)]
pub(crate) struct RowCounts {
    pub rings: usize,
    /// Seats, for the playing effects that are awake. Each has a frame for each step group, and parameters.
    pub instances: usize,
    pub requests: usize,
}

impl RowCounts {
    pub(super) fn holds(self, wanted: Self) -> bool {
        wanted.rings <= self.rings && wanted.instances <= self.instances && wanted.requests <= self.requests
    }

    /// The room to make for `wanted`, where there is this much now. A dynamic system keeps some to spare.
    pub(super) fn grown_for(self, wanted: Self, is_dynamic: bool) -> Self {
        const LEAST_IF_DYNAMIC: usize = 256;

        let grown = |now: usize, wanted: usize| match is_dynamic {
            true => (wanted + wanted / 2).max(now).max(LEAST_IF_DYNAMIC),
            false => wanted.max(1),
        };
        Self {
            rings: grown(self.rings, wanted.rings),
            instances: grown(self.instances, wanted.instances),
            requests: grown(self.requests, wanted.requests),
        }
    }
}
