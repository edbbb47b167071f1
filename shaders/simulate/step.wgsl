// Takes one step: each thread gives birth to its slot's particle, moves it, or finds it dead.

import package::compile::tables::{
    ANCHORED, BOUNCES, COUNTS_IMPACTS, FROM_SCHEDULE, LOCAL, MORTAL, NUMBERED, ORIENTED, SCALED, STOPS_SPINNING, TIMED,
    TINTED, chunk, emitters, has, rings,
};
import package::gpu::dispatch::{THREADS, Thread, item_of};
import package::render::trail::note_position;
import package::simulate::carry::haul;
import package::simulate::collide::{Flight, OWN_MOTION, collide, free_flight};
import package::simulate::emit::{Newborn, emit};
import package::simulate::events::GENERATION;
import package::simulate::forces::{Pull, pull_on};
@if(jostling) import package::simulate::neighbors::apply::jostle;
import package::simulate::overruns::{REPLACED_CHILDREN, count_overrun};
import package::simulate::path::emitter_moves;
import package::simulate::report::report;
@if(programs) import package::simulate::run_program::run_program;
import package::storage::particle::{
    HEADING_SPEED, Identity, age_at_death, age_of, carried, identify, lives_on, moving_anchor, without_heading,
};
import package::storage::state::{
    ANCHOR, BIRTH, CORNER, DEATH, IMPACTS, Motion, NUMBER, POSITION, SCALE, SPIN_REST, TINT, VELOCITY, cell, load_number,
    state, store_color, store_number, store_vector,
};

// An age that no particle reaches.
const NEVER = 1e30;

@compute @workgroup_size(THREADS)
fn simulate(thread: Thread, @builtin(num_workgroups) groups: vec3u) {
    var particle = identify(chunk.first_stepped + item_of(thread, groups));
    let ring = &rings[particle.ring];
    @if(generations)
    if emitters[particle.emitter].generation != GENERATION {
        return;
    }

    let is_new = particle.exists && particle.younger < ring.fresh;
    let takes_step = is_new || lives_on(particle);
    var flight: Flight;
    var ages: vec2f;
    if takes_step {
        var start: Motion;
        var seconds = emitters[particle.emitter].step_seconds;
        if is_new {
            @if(children) count_replaced(particle);
            let newborn = emit(particle);
            record_birth(newborn);
            particle = newborn.particle;
            start = newborn.motion;
            seconds = newborn.age;
            ages = vec2f(0, seconds);
        } else {
            start = carried(particle);
            ages = vec2f(age_of(particle, 1), age_of(particle, 0));
        }
        let heading = start.velocity;
        start.velocity = without_heading(particle, heading);
        var hauled = free_flight(start, Pull(), 0);
        @if(colliders)
        if was_carried(particle, is_new) && seconds > 0.0 {
            hauled = haul(particle, start.position, seconds);
            start.position = select(hauled.end.position, start.position, hauled.killed);
        }
        @if(programs) {
            start = run_program(particle, start, ages.x, seconds, is_new);
        }

        var pull = pull_on(particle, start, seconds);
        @if(jostling) jostle(particle, is_new, &start, &pull, seconds);
        flight = free_flight(start, pull, seconds);
        @if(colliders) {
            flight.impact = hauled.impact;
            flight.killed = hauled.killed;
            if !flight.killed {
                collide(particle, &flight, pull, OWN_MOTION);
            }
        }
        record_flight(particle, flight, heading, ages.y);
        record_spin(particle, flight, ages);
        @if(trails) note_position(particle, is_new, start.position, flight.end.position);
    }
    @if(parents) {
        report(particle, takes_step, flight, ages);
    }
}

// Whether its emitter has taken it anywhere in this step. Only a scheduled birth is placed by the emitter's latest pose.
fn was_carried(particle: Identity, is_new: bool) -> bool {
    return has(particle.emitter, LOCAL) && emitter_moves(particle) && (!is_new || emitters[particle.emitter].source == FROM_SCHEDULE);
}

// A newborn's slot still describes the particle that had it before.
fn count_replaced(slot_holder: Identity) {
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
    if has(emitter, TINTED) {
        store_color(TINT, slot, newborn.tint);
    }
    if has(emitter, SCALED) {
        store_number(SCALE, slot, 1);
    }
    if has(emitter, MORTAL) {
        store_number(DEATH, slot, NEVER);
    }
    if has(emitter, COUNTS_IMPACTS) {
        state[cell(IMPACTS, slot)] = 0;
    }
    if has(emitter, STOPS_SPINNING) {
        store_number(SPIN_REST, slot, 0);
        store_number(SPIN_REST + 1, slot, NEVER);
    }
}

fn record_flight(particle: Identity, flight: Flight, heading: vec3f, age: f32) {
    // Far past any scene, and near enough that squares stay finite.
    const FARTHEST = vec3f(1e15);

    let slot = particle.slot;
    store_vector(POSITION, slot, clamp(flight.end.position, -FARTHEST, FARTHEST));
    var velocity = clamp(flight.end.velocity, -FARTHEST, FARTHEST);
    if has(particle.emitter, ORIENTED) && length(velocity) < HEADING_SPEED && length(heading) > 0.5 * HEADING_SPEED {
        velocity = normalize(heading) * HEADING_SPEED;
    }
    store_vector(VELOCITY, slot, velocity);
    if has(particle.emitter, BOUNCES) {
        store_number(CORNER, slot, flight.corner.ago);
        if flight.corner.ago >= 0.0 {
            store_vector(CORNER + 1, slot, flight.corner.position);
            store_vector(CORNER + 4, slot, flight.corner.start);
        }
        if flight.killed {
            store_number(DEATH, slot, min(age_at_death(particle), age - flight.impact.ago));
        }
    }
}

// Its spin stops when friction has stopped it, and goes on from there if it moves again.
fn record_spin(particle: Identity, flight: Flight, ages: vec2f) {
    const STILL = 1e-4;

    if !has(particle.emitter, STOPS_SPINNING) {
        return;
    }
    let paused = load_number(SPIN_REST, particle.slot);
    let stopped_at = load_number(SPIN_REST + 1, particle.slot);
    let is_still = length(flight.end.velocity) < STILL;
    if is_still && flight.is_rubbed && stopped_at == NEVER {
        store_number(SPIN_REST + 1, particle.slot, ages.y - paused);
    }
    if !is_still && stopped_at != NEVER {
        store_number(SPIN_REST, particle.slot, ages.x - stopped_at);
        store_number(SPIN_REST + 1, particle.slot, NEVER);
    }
}
