// Where a particle comes in a sorted list.

import package::compile::tables::tables;
import package::compile::traits::{SCENERY, has};
import package::render::camera::{camera, distance_along_view};
import package::render::facing::lies_flat;
import package::render::instance::Instance;
import package::storage::particle::{Identity, place_by_age};
import package::storage::rings::rings;
import package::storage::trail::{is_segment, number_of, owner_of};

fn distance_to_sort_by(particle: Identity, instance: Instance, is_quad: bool) -> f32 {
    let emitter = &tables.emitters[particle.emitter];
    var distance = distance_along_view(instance.position) - emitter.sort_bias;
    // A flat quad goes by its farthest corner, so that it does not paint over what stands on it.
    @if(axes)
    if is_quad && lies_flat(emitter.orientation) && !is_segment(particle) {
        distance += abs(dot(instance.axes.reach, camera.back)) + abs(dot(instance.axes.near_side, camera.back));
    }
    // A plane goes by its horizon. What is beyond it goes further yet, by a power of two, which keeps its order.
    @if(mixed) {
        let is_beyond = dot(camera.light.veil, vec4f(instance.position, 1)) * dot(camera.light.veil, camera.eye) < 0.0;
        if is_beyond && !(has(particle.emitter, SCENERY) && emitter.sort_bias < 0.0) {
            distance = max(distance, 1e-3) * f32(1 << 30);
        }
    }
    return distance;
}

fn place_in_order(particle: Identity) -> u32 {
    @if(trails)
    if is_segment(particle) {
        let plan = &rings[particle.ring].plan;
        let notes = tables.emitters[particle.emitter].trail_points;
        let owner = place_by_age(owner_of(particle)) - rings[plan.trail_of].plan.first_slot;
        return plan.first_slot + owner * notes + notes - 1 - number_of(particle);
    }
    return place_by_age(particle);
}

// From far to near. Positive floats have the order of their bits, and negative ones the opposite.
fn sort_key(distance: f32) -> u32 {
    let bits = bitcast<u32>(distance);
    return select(0x7fffffff - bits, bits, bits > 0x7fffffff);
}
