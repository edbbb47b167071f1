//! The points that positions far from the origin are measured from. `shaders/storage/anchor.wgsl` says why.

use glam::Vec3;

/// Within this many metres along each axis, the anchor is the origin itself.
pub(crate) const NEAR_ORIGIN: f32 = 64.0;

pub(crate) fn anchor_near(point: Vec3) -> Vec3 {
    if point.abs().max_element() < NEAR_ORIGIN { Vec3::ZERO } else { point.round() }
}
