// Where a trail's points are kept.
//
// An emitter with a trail has a second ring, with a run of slots for each of its own. A particle records its position
// in them, round and round, every few steps. Each of those slots is also one segment to draw.

import package::compile::tables::tables;
import package::compile::traits::{ANCHORED, RIBBON, has, has_more};
import package::storage::particle::{IN_NO_RING, Identity, identify};
import package::storage::rings::rings;
import package::storage::state::{ANCHOR, Motion, POSITION, VELOCITY, load_vector, store_vector};

fn is_segment(slot_holder: Identity) -> bool {
    return rings[slot_holder.ring].plan.trail_of != 0 && slot_holder.younger != IN_NO_RING;
}

fn owner_of(segment: Identity) -> Identity {
    let plan = &rings[segment.ring].plan;
    return identify(rings[plan.trail_of].plan.first_slot + (segment.slot - plan.first_slot) / tables.emitters[segment.emitter].trail_points);
}

// Counted from the particle.
fn number_of(segment: Identity) -> u32 {
    return (segment.slot - rings[segment.ring].plan.first_slot) % tables.emitters[segment.emitter].trail_points;
}

fn slot_of_trail_point(particle: Identity, point: u32) -> u32 {
    let plan = &rings[particle.ring].plan;
    let notes = tables.emitters[particle.emitter].trail_points;
    return rings[plan.trail].plan.first_slot + (particle.slot - plan.first_slot) * notes + point % notes;
}

// A point keeps an anchor of its own, because a local particle's moves on.
fn store_trail_point(particle: Identity, point: u32, position: vec3f) {
    store_vector(POSITION, slot_of_trail_point(particle, point), position);
    if has(particle.emitter, ANCHORED) {
        store_vector(ANCHOR, slot_of_trail_point(particle, point), particle.anchor);
    }
}

const END_ANCHOR_POINT = 2u;

// Its particle's latest motion while alive. Points have no velocity, so this and its anchor are kept there.
fn store_trail_end(particle: Identity, motion: Motion) {
    store_vector(VELOCITY, slot_of_trail_point(particle, 0), motion.position);
    store_vector(VELOCITY, slot_of_trail_point(particle, 1), motion.velocity);
    store_vector(VELOCITY, slot_of_trail_point(particle, END_ANCHOR_POINT), particle.anchor);
}

fn load_trail_end(particle: Identity, measured_from: vec3f) -> Motion {
    let position = load_vector(VELOCITY, slot_of_trail_point(particle, 0));
    let velocity = load_vector(VELOCITY, slot_of_trail_point(particle, 1));
    let anchor = load_vector(VELOCITY, slot_of_trail_point(particle, END_ANCHOR_POINT));
    return Motion(position + (anchor - measured_from), velocity);
}

// A newborn overwrites every point, so that no segment leads to the slot's last particle.
fn record_trail_point(particle: Identity, is_new: bool, born_at: vec3f, position: vec3f, last_alive: Motion) {
    let emitter = &tables.emitters[particle.emitter];
    if emitter.trail_points == 0 || has_more(particle.emitter, RIBBON) {
        return;
    }
    for (var point = 0u; is_new && point < emitter.trail_points; point++) {
        store_trail_point(particle, point, born_at);
    }
    let step = rings[particle.ring].step;
    if step % emitter.trail_steps == 0 {
        store_trail_point(particle, step / emitter.trail_steps, position);
    }
    store_trail_end(particle, last_alive);
}
