// Keeps an effect as precise far from the origin as at it.
//
// At 100 km an f32 counts in steps of 8 mm, which is more than a slow particle moves in a step. So a particle's position
// is measured from its anchor: a point on whole metres, near where it was born. Whatever it meets is measured from the
// same point first, by a subtraction that is exact. The camera has an anchor too. Near the origin, all anchors are zero.

import package::scene::pose::{Pose, rotate_back};
import package::storage::rings::rings;

// As in `src/scene/anchor.rs`.
const NEAR_ORIGIN = 64.0;

fn anchor_near(point: vec3f) -> vec3f {
    @if(anchored) return select(round(point), vec3f(), all(abs(point) < vec3f(NEAR_ORIGIN)));
    @if(!anchored) return vec3f();
}

fn measured_from(anchor: vec3f, pose: Pose) -> Pose {
    return Pose(pose.rotation, pose.position - anchor, pose.scale);
}

// A point as the sum of two parts, of which only the first can be large.
struct SplitPoint {
    base: vec3f,
    offset: vec3f,
}

// In the space of a ring's effect, where its forces and colliders are.
fn in_effect(ring: u32, anchor: vec3f, position: vec3f) -> SplitPoint {
    @if(dynamic) {
        let effect = rings[ring].effect;
        let base = rotate_back(effect.rotation, anchor - effect.position);
        return SplitPoint(base / effect.scale, rotate_back(effect.rotation, position) / effect.scale);
    }
    @if(!dynamic) return SplitPoint(anchor, position);
}

fn offset_from(center: vec3f, point: SplitPoint) -> vec3f {
    return (point.base - center) + point.offset;
}
