// Where an emitter is at any moment of a step, and how fast it is going.

import package::compile::curves::keyframe_before;
import package::compile::tables::tables;
import package::compile::tracks::{Track, step_in_lap};
import package::compile::traits::{MOVES, has};
import package::gpu::random::TAU;
import package::scene::pose::{Pose, are_same, blend_poses, combine, compose, pose_point, pose_vector, rotation_about};
import package::simulate::schedule::WHOLE;
import package::storage::anchor::{anchor_near, measured_from};
import package::storage::particle::Identity;
import package::storage::rings::rings;

// One moment on one straight stretch of a path.
struct Leg {
    waypoint: vec3f, // Where the stretch starts.
    travelled: vec3f,
    velocity: vec3f,
    angles: vec3f, // In turns, about X, Y and Z.
    angle_rates: vec3f,
    turn_axis: vec3f,
    turned: f32, // About that axis, in turns.
    turn_rate: f32,
    since_jump: f32, // Seconds since the path last jumped or started again.
}

fn leg_at(emitter: u32, step: u32, ago: f32) -> Leg {
    let track = tables.emitters[emitter].track;
    return leg_on(track, step_in_lap(step, track.loop_steps), ago);
}

// `ago` steps before the end of `step`, which counts from the start of any loop.
fn leg_on(track: Track, step: u32, ago: f32) -> Leg {
    let seconds = max(f32(step_in_lap(step, track.lap_steps)) - ago, 0.0) * track.step_seconds;
    let place = keyframe_before(track.positions, seconds);
    let degrees = keyframe_before(track.degrees, seconds);

    var leg: Leg;
    leg.waypoint = place.value.xyz;
    leg.travelled = place.slope.xyz * (seconds - place.at);
    leg.velocity = place.slope.xyz;
    leg.angles = fract((degrees.value.xyz + degrees.slope.xyz * (seconds - degrees.at)) / 360.0);
    leg.angle_rates = degrees.slope.xyz / 360.0;
    leg.turn_axis = track.turn_axis;
    leg.turned = fract(f32(step * track.turn) / WHOLE - ago * track.turns_a_step);
    leg.turn_rate = track.turns_a_step / track.step_seconds;
    leg.since_jump = seconds - place.value.w;
    return leg;
}

// The emitter's pose `later` seconds on, as if the leg had no end. `outer` is its effect's pose, and then its copy's.
fn pose_on(leg: Leg, outer: Pose, later: f32) -> Pose {
    let angles = TAU * (leg.angles + leg.angle_rates * later);
    var rotation = rotation_about(vec3f(1, 0, 0), angles.x);
    rotation = combine(rotation_about(vec3f(0, 1, 0), angles.y), rotation);
    rotation = combine(rotation_about(vec3f(0, 0, 1), angles.z), rotation);
    rotation = combine(rotation_about(leg.turn_axis, TAU * (leg.turned + leg.turn_rate * later)), rotation);

    // From the largest term, which an anchor cancels, to the smallest.
    var pose = compose(outer, Pose(normalize(rotation), leg.waypoint, 1));
    pose.position += pose_vector(outer, leg.travelled);
    pose.position += pose_vector(outer, leg.velocity * later);
    return pose;
}

// For births from an emitter with this pose in the world.
fn anchor_for(emitter: u32, pose: Pose) -> vec3f {
    return anchor_near(pose_point(pose, tables.emitters[emitter].shape_center));
}

// Whether its emitter may be anywhere else at the start of the step than at the end.
fn emitter_moves(particle: Identity) -> bool {
    var moves = has(particle.emitter, MOVES);
    @if(dynamic) {
        moves = moves || !are_same(rings[particle.ring].effect_before, rings[particle.ring].effect);
    }
    return moves;
}

// The pose that its path lies in, `ago` steps before the end of the step.
fn outer_pose(particle: Identity, ago: f32) -> Pose {
    let ring = &rings[particle.ring];
    let effect = blend_poses(measured_from(particle.anchor, ring.effect), measured_from(particle.anchor, ring.effect_before), ago);
    return compose(effect, ring.plan.home);
}

// Of a point that is fixed to the emitter, `seconds` before the end of the step. It keeps to one leg, because a jump
// is not a speed.
fn velocity_of_point(particle: Identity, seconds: f32, offset: vec3f) -> vec3f {
    const STEPS_APART = 0.5;

    let step_seconds = tables.emitters[particle.emitter].step_seconds;
    let ago = seconds / step_seconds;
    let leg = leg_at(particle.emitter, rings[particle.ring].step, ago);
    let before = pose_on(leg, outer_pose(particle, ago + STEPS_APART / 2), -STEPS_APART / 2 * step_seconds);
    let after = pose_on(leg, outer_pose(particle, ago - STEPS_APART / 2), STEPS_APART / 2 * step_seconds);
    return (pose_point(after, offset) - pose_point(before, offset)) / (STEPS_APART * step_seconds);
}
