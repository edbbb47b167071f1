// Brings what a flock or a liquid does to a particle into its step.

import package::compile::tables::tables;
import package::compile::traits::{FLOCKS, LIQUID, has};
import package::gpu::random::{FOR_DIRECTION, random_direction};
import package::simulate::forces::{NetForce, drift};
import package::simulate::neighbors::grid::{NeighborForce, load_force, scale_of};
import package::simulate::sweep::{Segment, first_contact, share_before};
import package::storage::particle::Identity;
import package::storage::rings::chunk;
import package::storage::state::{Motion, SQUEEZE, store_number};

// A newborn was not in the grid, so it is first pushed in its next step.
fn apply_neighbor_forces(particle: Identity, is_new: bool, start: ptr<function, Motion>, net: ptr<function, NetForce>, seconds: f32) {
    var force = NeighborForce();
    if has(particle.emitter, FLOCKS | LIQUID) && !is_new {
        force = load_force(chunk.first_place + particle.slot);
        net.acceleration += force.acceleration;
    }
    if has(particle.emitter, LIQUID) {
        store_number(SQUEEZE, particle.slot, force.squeeze.x);
        store_number(SQUEEZE + 1, particle.slot, force.squeeze.y);
        if any(force.shift != vec3f()) {
            start.position += force.shift * clear_share(particle, start.position, force.shift);
        }
    }
    if has(particle.emitter, FLOCKS) {
        limit_speed(particle, is_new, start, net, seconds);
    }
}

// How much of a move can be made without entering a collider.
fn clear_share(particle: Identity, start: vec3f, shift: vec3f) -> f32 {
    @if(colliders) {
        let contact = first_contact(particle, Segment(start, shift, vec3f(), false, 0));
        if contact.found {
            return 0.9 * share_before(contact, shift);
        }
    }
    return 1;
}

// The limits hold at the end of each step, whatever the forces.
fn limit_speed(particle: Identity, is_new: bool, start: ptr<function, Motion>, net: ptr<function, NetForce>, seconds: f32) {
    if is_new {
        start.velocity = within_limits(particle, start.velocity);
    }
    let velocity = within_limits(particle, drift(*start, *net, seconds).velocity);
    *net = NetForce((velocity - start.velocity) / max(seconds, 1e-9), 0);
}

fn within_limits(particle: Identity, velocity: vec3f) -> vec3f {
    let neighbors = &tables.emitters[particle.emitter].neighbors;
    let speed = length(velocity);
    let heading = select(random_direction(particle.hash, FOR_DIRECTION), velocity / speed, speed > 1e-15);
    return heading * clamp(speed, neighbors.min_speed * scale_of(particle.ring), neighbors.max_speed * scale_of(particle.ring));
}
