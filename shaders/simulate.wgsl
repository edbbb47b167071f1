// Takes one step: each thread gives birth to its slot's particle, moves it, or finds it dead.

import package::common::grid::{THREADS, Thread, item_of};
import package::common::particle::{
    BIRTH_AGE, BIRTH_STEP, POSITION, VELOCITY, age_of, cell, identify, lifetime_of, load_vector, state,
};
import package::common::tables::{chunk, rings};
import package::emit::{age_of_newborn, emit};
import package::forces::{Motion, travel};

@compute @workgroup_size(THREADS)
fn simulate(thread: Thread) {
    let slot = item_of(thread);
    let particle = identify(slot);
    if !particle.exists {
        return;
    }

    var motion: Motion;
    var seconds = chunk.step_seconds;
    if particle.younger < rings[particle.ring].fresh {
        motion = emit(particle);
        seconds = age_of_newborn(particle);
        @if(timed_births) {
            state[cell(BIRTH_STEP, slot)] = rings[particle.ring].step;
            state[cell(BIRTH_AGE, slot)] = bitcast<u32>(seconds);
        }
    } else if age_of(particle) - seconds < lifetime_of(particle) {
        // It moves even in the step in which it dies, because a picture may show part of that step.
        motion = Motion(load_vector(POSITION, slot), load_vector(VELOCITY, slot));
    } else {
        return;
    }

    motion = travel(particle, motion, seconds);
    store_vector(POSITION, slot, motion.position);
    store_vector(VELOCITY, slot, motion.velocity);
}

fn store_vector(column: u32, slot: u32, vector: vec3f) {
    state[cell(column, slot)] = bitcast<u32>(vector.x);
    state[cell(column + 1, slot)] = bitcast<u32>(vector.y);
    state[cell(column + 2, slot)] = bitcast<u32>(vector.z);
}
