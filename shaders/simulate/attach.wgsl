// Carries a child along with its parent, which leaves a record of where it is in each step.
//
// The child takes its step with its own velocity alone. What it has from being carried is added afterwards, so that it is
// drawn in the right place between steps, and keeps its speed when its parent dies.

import package::compile::tables::tables;
import package::gpu::random::TAU;
import package::scene::pose::{rotate, rotation_about};
import package::simulate::events::{Event, load_event};
import package::storage::particle::Identity;
import package::storage::rings::rings;
import package::storage::state::{Motion, PARENT, cell, load_vector, state, store_vector};

// In place of its parent's slot, once that has died.
const LET_GO = 0xffffffffu;

struct Carried {
    own: Motion,
    added: vec3f, // To its velocity.
}

// Its emitter's `turn`, in radians a second.
fn orbit_of(particle: Identity) -> vec3f {
    let track = &tables.emitters[particle.emitter].track;
    return rotate(rings[particle.ring].effect.rotation, track.turn_axis) * (TAU * track.turns_a_step / track.step_seconds);
}

// Records lie from the oldest parent to the youngest, so they move as its head does.
fn parent_slot_at(ring: u32, place: u32) -> u32 {
    let parent = &rings[rings[ring].plan.parent];
    return (parent.head + (place - rings[ring].plan.first_event)) % parent.plan.size;
}

fn place_of_parent(ring: u32, slot: u32) -> u32 {
    let parent = &rings[rings[ring].plan.parent];
    return rings[ring].plan.first_event + (slot + parent.plan.size - parent.head) % parent.plan.size;
}

// `place` is that of its parent's record.
fn attach_newborn(particle: Identity, place: u32, own: Motion) -> Carried {
    let record = load_event(place);
    state[cell(PARENT, particle.slot)] = parent_slot_at(particle.ring, place);
    state[cell(PARENT + 1, particle.slot)] = record.birth.x;
    return hold_to(particle, record, Motion(own.position - record.position, own.velocity));
}

fn follow_parent(particle: Identity, last: Motion) -> Carried {
    let slot = state[cell(PARENT, particle.slot)];
    let record = load_event(place_of_parent(particle.ring, select(slot, 0u, slot == LET_GO)));
    if slot == LET_GO || all(record.normal == vec3f()) || record.birth.x != state[cell(PARENT + 1, particle.slot)] {
        state[cell(PARENT, particle.slot)] = LET_GO;
        return Carried(last, vec3f());
    }
    let orbit = orbit_of(particle);
    let turn = rotation_about(orbit / max(length(orbit), 1e-20), length(orbit) * tables.emitters[particle.emitter].step_seconds);
    let offset = rotate(turn, last.position - load_vector(PARENT + 2, particle.slot));
    return hold_to(particle, record, Motion(offset, rotate(turn, last.velocity - load_vector(PARENT + 5, particle.slot))));
}

fn hold_to(particle: Identity, record: Event, from_parent: Motion) -> Carried {
    let parent = record.position + (record.anchor - particle.anchor);
    let added = record.velocity + cross(orbit_of(particle), from_parent.position);
    store_vector(PARENT + 2, particle.slot, parent);
    store_vector(PARENT + 5, particle.slot, added);
    return Carried(Motion(parent + from_parent.position, from_parent.velocity), added);
}
