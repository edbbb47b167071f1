// Takes one step: each thread gives birth to its slot's particle, moves it, or finds it dead.

import package::compile::emitters::{FROM_SCHEDULE, SHAPE_HOST};
import package::compile::tables::tables;
import package::compile::traits::{
    ANCHORED, ATTACHED, BOUNCES, COUNTS_IMPACTS, FOAM, HAS_CUSTOM, KEEPS_LIFETIME, LOCAL, MORTAL, NUMBERED, ON_SURFACE, ORIENTED,
    RIBBON, SCALED, STOPS_SPINNING, TARGETED, TIMED, TINTED, WRAPS, has, has_more,
};
import package::gpu::dispatch::{THREADS, Thread, item_of};
import package::simulate::announce::announce;
import package::simulate::attach::{Carried, attach_newborn, follow_parent};
import package::simulate::carry::sweep_carried;
import package::simulate::collide::{OWN_MOTION, Trajectory, collide, free_trajectory};
import package::simulate::emit::{Newborn, emit};
import package::simulate::events::GENERATION;
import package::simulate::forces::{NetForce, net_force_on};
@if(neighbor_forces) import package::simulate::neighbors::apply::apply_neighbor_forces;
@if(foaming) import package::simulate::neighbors::foam::carry_foam;
import package::simulate::overruns::{REPLACED_CHILDREN, count_overrun};
import package::simulate::path::emitter_moves;
import package::simulate::report::report;
@if(programs) import package::simulate::run_program::run_program;
import package::simulate::steer::{ages_on_target, place_on_target, steered};
import package::storage::particle::{
    HEADING_SPEED, Identity, age_at_death, age_of, carried, factor_at_birth, identify, lives_on, moving_anchor,
    picked_lifetime, without_heading,
};
import package::storage::rings::{chunk, rings};
import package::storage::state::{
    ALONG, ANCHOR, BIRTH, BOUNCE, CUSTOM, DEATH, IMPACTS, LIFETIME, Motion, NORMAL, NUMBER, PLACE, POSITION, SCALE,
    SPIN_REST, TINT, VELOCITY, cell, load_number, state, store_color, store_number, store_vector,
};
import package::storage::trail::record_trail_point;

// An age that no particle reaches.
const NEVER = 1e30;

@compute @workgroup_size(THREADS)
fn simulate(thread: Thread, @builtin(num_workgroups) groups: vec3u) {
    var particle = identify(chunk.first_stepped + item_of(thread, groups));
    let ring = &rings[particle.ring];
    @if(generations)
    if tables.emitters[particle.emitter].generation != GENERATION {
        return;
    }

    let is_new = particle.exists && particle.younger < ring.fresh;
    let takes_step = is_new || lives_on(particle);
    var trajectory: Trajectory;
    var ages: vec2f;
    if takes_step {
        var start: Motion;
        var seconds = tables.emitters[particle.emitter].step_seconds;
        var record = 0u;
        if is_new {
            @if(children) count_replaced(particle);
            let newborn = emit(particle);
            record_birth(newborn);
            particle = newborn.particle;
            start = newborn.motion;
            seconds = newborn.age;
            record = newborn.record;
            ages = vec2f(0, seconds);
        } else {
            start = carried(particle);
            start.position = wrapped(particle, start.position);
            ages = vec2f(age_of(particle, 1), age_of(particle, 0));
        }
        var held = Carried(start, vec3f());
        @if(children)
        if has_more(particle.emitter, ATTACHED) {
            if is_new {
                held = attach_newborn(particle, record, start);
            } else {
                held = follow_parent(particle, start);
            }
            start = held.own;
        }
        let heading = start.velocity;
        start.velocity = without_heading(particle, heading);
        var carried_path = free_trajectory(start, NetForce(), 0);
        @if(colliders && local_space)
        if was_carried(particle, is_new) && seconds > 0.0 {
            carried_path = sweep_carried(particle, start.position, seconds);
            start.position = select(carried_path.end.position, start.position, carried_path.killed);
        }
        @if(programs) {
            start = run_program(particle, start, ages.x, seconds, is_new);
        }

        var net = net_force_on(particle, start, seconds);
        @if(neighbor_forces) apply_neighbor_forces(particle, is_new, &start, &net, seconds);
        @if(foaming && children)
        if has_more(particle.emitter, FOAM) {
            carry_foam(particle, is_new, &start, &net);
        }
        trajectory = free_trajectory(start, net, seconds);
        var is_steered = false;
        @if(targets)
        if has_more(particle.emitter, TARGETED) && ages.x < ages_on_target(particle).y {
            trajectory.end = steered(particle, start, net, ages.x, seconds);
            is_steered = true;
        }
        @if(colliders) {
            trajectory.impact = carried_path.impact;
            trajectory.killed = carried_path.killed;
            if !trajectory.killed && !is_steered {
                collide(particle, &trajectory, net, OWN_MOTION);
            }
        }
        @if(children)
        if has_more(particle.emitter, ATTACHED) {
            trajectory.start = Motion(trajectory.start.position - held.added * seconds, trajectory.start.velocity + held.added);
            trajectory.end.velocity += held.added;
        }
        record_trajectory(particle, trajectory, heading, ages.y);
        record_spin(particle, trajectory, ages);
        @if(announcing) announce(particle, trajectory, ages);
        @if(trails) {
            // It moves to the end of the step in which it dies, unless a collider has killed it and turned it back.
            let end = trajectory.end;
            var last_alive = Motion(end.position - end.velocity * clamp(ages.y - age_at_death(particle), 0.0, seconds), end.velocity);
            if trajectory.killed {
                last_alive = Motion(end.position, start.velocity);
            }
            record_trail_point(particle, is_new, start.position, end.position, last_alive);
        }
    }
    @if(parents) {
        report(particle, takes_step, trajectory, ages);
    }
}

// Rain that the camera has left behind falls ahead of it instead.
fn wrapped(particle: Identity, position: vec3f) -> vec3f {
    if !has_more(particle.emitter, WRAPS) {
        return position;
    }
    let ring = &rings[particle.ring];
    let size = tables.emitters[particle.emitter].shape_size * ring.pose.scale;
    let offset = position + (particle.anchor - ring.anchor) - ring.pose.position;
    return position - round(offset / max(size, vec3f(1e-6))) * size * vec3f(1, 0, 1);
}

// Whether its emitter has taken it anywhere in this step. Only a scheduled birth is placed by the emitter's latest pose.
fn was_carried(particle: Identity, is_new: bool) -> bool {
    return has(particle.emitter, LOCAL) && emitter_moves(particle) && (!is_new || tables.emitters[particle.emitter].source == FROM_SCHEDULE);
}

// A newborn's slot still describes the particle that had it before.
fn count_replaced(slot_holder: Identity) {
    // Foam is meant to give way to newer foam.
    if has_more(slot_holder.emitter, FOAM) {
        return;
    }
    let ring = &rings[slot_holder.ring];
    if slot_holder.younger < ring.replacing && age_of(slot_holder, 1) < age_at_death(slot_holder) {
        count_overrun(REPLACED_CHILDREN, slot_holder.emitter, 1);
    }
    if slot_holder.younger == 0 && ring.fresh > ring.plan.size {
        count_overrun(REPLACED_CHILDREN, slot_holder.emitter, ring.fresh - ring.plan.size);
    }
}

fn record_birth(newborn: Newborn) {
    let slot = newborn.particle.slot;
    let emitter = newborn.particle.emitter;
    if has(emitter, ANCHORED) {
        store_vector(ANCHOR, slot, newborn.particle.anchor - moving_anchor(newborn.particle.ring, emitter));
    }
    if has(emitter, TIMED) {
        state[cell(BIRTH, slot)] = rings[newborn.particle.ring].step;
        store_number(BIRTH + 1, slot, newborn.age);
    }
    if has(emitter, NUMBERED) {
        state[cell(NUMBER, slot)] = newborn.particle.birth.x;
        state[cell(NUMBER + 1, slot)] = newborn.particle.birth.y;
    }
    var tint = newborn.tint;
    @if(targets)
    if has_more(emitter, TARGETED) {
        let place = place_on_target(newborn.particle);
        store_vector(PLACE, slot, place.offset);
        tint *= place.color;
    }
    if has(emitter, TINTED) {
        store_color(TINT, slot, tint);
    }
    if has(emitter, SCALED) {
        store_number(SCALE, slot, 1);
    }
    if has_more(emitter, KEEPS_LIFETIME) {
        let factor = factor_at_birth(newborn.particle, tables.emitters[emitter].lifetime_factor, rings[newborn.particle.ring].step, newborn.age);
        store_number(LIFETIME, slot, max(picked_lifetime(newborn.particle) * factor.x, 1e-9));
    }
    if has_more(emitter, RIBBON) {
        store_color(ALONG, slot, newborn.on_ribbon);
    }
    if has(emitter, HAS_CUSTOM) {
        store_color(CUSTOM, slot, vec4f());
    }
    if has(emitter, ON_SURFACE) {
        store_vector(NORMAL, slot, newborn.normal);
    }
    if has(emitter, MORTAL) {
        store_number(DEATH, slot, NEVER);
        // With no mesh from the host, it has nowhere to be born.
        @if(host_shapes)
        if tables.emitters[emitter].shape == SHAPE_HOST && rings[newborn.particle.ring].host_triangles.y == 0 {
            store_number(DEATH, slot, 0);
        }
    }
    if has(emitter, COUNTS_IMPACTS) {
        state[cell(IMPACTS, slot)] = 0;
    }
    if has(emitter, STOPS_SPINNING) {
        store_number(SPIN_REST, slot, 0);
        store_number(SPIN_REST + 1, slot, NEVER);
    }
}

fn record_trajectory(particle: Identity, trajectory: Trajectory, heading: vec3f, age: f32) {
    // Far past any scene, and near enough that squares stay finite.
    const FARTHEST = vec3f(1e15);

    let slot = particle.slot;
    store_vector(POSITION, slot, clamp(trajectory.end.position, -FARTHEST, FARTHEST));
    var velocity = clamp(trajectory.end.velocity, -FARTHEST, FARTHEST);
    if has(particle.emitter, ORIENTED) && length(velocity) < HEADING_SPEED && length(heading) > 0.5 * HEADING_SPEED {
        velocity = normalize(heading) * HEADING_SPEED;
    }
    store_vector(VELOCITY, slot, velocity);
    if has(particle.emitter, BOUNCES) {
        store_number(BOUNCE, slot, trajectory.bounce.ago);
        if trajectory.bounce.ago >= 0.0 {
            store_vector(BOUNCE + 1, slot, trajectory.bounce.position);
            store_vector(BOUNCE + 4, slot, trajectory.bounce.start);
        }
        if trajectory.killed {
            store_number(DEATH, slot, min(age_at_death(particle), age - trajectory.impact.ago));
        }
    }
}

// Its spin stops when friction has stopped it, and goes on from there if it moves again.
fn record_spin(particle: Identity, trajectory: Trajectory, ages: vec2f) {
    const STILL = 1e-4;

    if !has(particle.emitter, STOPS_SPINNING) {
        return;
    }
    let paused = load_number(SPIN_REST, particle.slot);
    let stopped_at = load_number(SPIN_REST + 1, particle.slot);
    let is_still = length(trajectory.end.velocity) < STILL;
    if is_still && trajectory.is_rubbed && stopped_at == NEVER {
        store_number(SPIN_REST + 1, particle.slot, ages.y - paused);
    }
    if !is_still && stopped_at != NEVER {
        store_number(SPIN_REST, particle.slot, ages.x - stopped_at);
        store_number(SPIN_REST + 1, particle.slot, NEVER);
    }
}
