// Sweeps a local particle along the way that its emitter has carried it in this step.

import package::compile::tables::tables;
import package::scene::pose::{pose_point, undo};
import package::simulate::collide::{CARRIED_BY_EFFECT, CARRIED_BY_EMITTER, Trajectory, collide, free_trajectory};
import package::simulate::forces::NetForce;
import package::simulate::path::{leg_at, outer_pose, pose_on};
import package::storage::particle::Identity;
import package::storage::rings::rings;
import package::storage::state::Motion;

// `carried` is where the last `seconds` would have taken it, with nothing in the way.
fn sweep_carried(particle: Identity, carried: vec3f, seconds: f32) -> Trajectory {
    let ring = &rings[particle.ring];
    let ago = seconds / tables.emitters[particle.emitter].step_seconds;
    var leg_before = leg_at(particle.emitter, ring.step, ago);
    let leg = leg_at(particle.emitter, ring.step, 0);
    var offset_before = 0.0;
    // A jump is not a way.
    if leg.since_jump - leg_before.since_jump < 0.5 * seconds {
        leg_before = leg;
        offset_before = -min(leg.since_jump, seconds);
    }

    let on_emitter = pose_point(undo(ring.pose), carried + (particle.anchor - ring.anchor));
    let at_start = pose_point(pose_on(leg_before, outer_pose(particle, ago), offset_before), on_emitter);
    let with_effect = pose_point(pose_on(leg_before, outer_pose(particle, 0), offset_before), on_emitter);
    let at_end = pose_point(pose_on(leg, outer_pose(particle, 0), 0), on_emitter);

    // An effect takes its own colliders with it, so its move and the emitter's move within it are swept in turn.
    var trajectory = free_trajectory(Motion(carried - (at_end - at_start), vec3f()), NetForce(), seconds);
    for (var mover = CARRIED_BY_EFFECT; mover >= CARRIED_BY_EMITTER && !trajectory.killed; mover--) {
        let moved = select(at_end - with_effect, with_effect - at_start, mover == CARRIED_BY_EFFECT);
        if any(moved != vec3f()) {
            trajectory.start = Motion(trajectory.end.position, moved / seconds);
            trajectory.end = Motion(trajectory.start.position + moved, trajectory.start.velocity);
            collide(particle, &trajectory, NetForce(), mover);
        }
    }
    // Rounding must not add up where nothing was met.
    if trajectory.bounce.ago < 0.0 {
        trajectory.end.position = carried;
    }
    return trajectory;
}
