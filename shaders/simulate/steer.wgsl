// Brings a particle to its place on its emitter's target, on time and at rest.
//
// It follows the cubic that gets there from where it is. Any rest of a cubic is the same cubic, so without forces the way
// does not depend on the step rate. Forces bend it, and are made up for by the end.

import package::compile::curves::value_at;
import package::compile::tables::tables;
import package::gpu::random::{FOR_ARRIVAL, FOR_TARGET, random, random_bits};
import package::scene::pose::{pose_point, pose_vector, rotate};
import package::simulate::forces::{NetForce, drift};
import package::simulate::path::outer_pose;
import package::simulate::shapes::{Region, ShapePoint, chance_of_position, sample_region};
import package::storage::actors::actor_at;
import package::storage::particle::Identity;
import package::storage::state::{Motion, PLACE, load_vector};

// A place in its target's own space, and the colour there.
fn place_on_target(particle: Identity) -> ShapePoint {
    let emitter = &tables.emitters[particle.emitter];
    let region = Region(emitter.target_size, emitter.target_shape, emitter.target_center, emitter.target_samples);
    let hash = random_bits(particle.hash, FOR_TARGET);
    return sample_region(region, chance_of_position(hash), hash);
}

// The ages at which it arrives, and is let go. One chance picks both, so that the first to come is the first to go.
fn ages_on_target(particle: Identity) -> vec2f {
    let emitter = &tables.emitters[particle.emitter];
    let chance = random(particle.hash, FOR_ARRIVAL);
    return vec2f(value_at(emitter.arrive, chance).x, value_at(emitter.release, chance).x);
}

// Of its place, at the end of the step.
fn goal_of(particle: Identity) -> Motion {
    let emitter = &tables.emitters[particle.emitter];
    let present = actor_at(particle.ring, emitter.target_actor);
    let arm = rotate(present.rotation, load_vector(PLACE, particle.slot));
    let outer = outer_pose(particle, 0);
    var goal = Motion(pose_point(outer, present.position) + pose_vector(outer, arm), pose_vector(outer, present.velocity + cross(present.spin, arm)));
    @if(dynamic) {
        let before = outer_pose(particle, 1);
        goal.velocity += (goal.position - (pose_point(before, present.position) + pose_vector(before, arm))) / emitter.step_seconds;
    }
    return goal;
}

// For a step of `seconds` that starts at `age`, before it is let go.
fn steered(particle: Identity, start: Motion, net: NetForce, age: f32, seconds: f32) -> Motion {
    let ages = ages_on_target(particle);
    let held = min(seconds, ages.y - age);
    let left = ages.x - age;
    let goal = goal_of(particle);

    var end = Motion(goal.position - goal.velocity * (seconds - held), goal.velocity);
    if left > held {
        let offset = start.position - (goal.position - goal.velocity * seconds);
        let closing = drift(start, net, held).velocity - goal.velocity;
        let done = held / left;
        let rest = 1.0 - done;
        end.position += (offset * (1.0 + 2.0 * done) + closing * held) * (rest * rest);
        end.velocity += (closing * (1.0 - 3.0 * done) - offset * (6.0 * done / left)) * rest;
    }
    return drift(end, net, seconds - held);
}
