// Bands behind particles. Each segment has a slot, so it is culled, sorted and drawn like any other particle.

import package::compile::curves::value_at;
import package::compile::tables::tables;
import package::compile::traits::{ANCHORED, LOCAL, RIBBON, has, has_more};
import package::render::appearance::{motion_to_draw, premultiply};
import package::render::band::band_instance;
import package::render::camera::camera;
import package::render::facing::side_seen;
import package::render::instance::{Axes, Instance};
import package::render::ribbon::ribbon_piece;
import package::storage::particle::{Identity, age_at_death, color_of, life_at, life_of, size_of};
import package::storage::rings::rings;
import package::storage::state::{ANCHOR, POSITION, load_vector};
import package::storage::trail::{load_trail_end, number_of, owner_of, slot_of_trail_point};

// Measured from the camera's anchor.
fn load_trail_point(particle: Identity, point: u32) -> vec3f {
    var anchor = vec3f();
    if has(particle.emitter, ANCHORED) {
        anchor = load_vector(ANCHOR, slot_of_trail_point(particle, point));
    }
    return load_vector(POSITION, slot_of_trail_point(particle, point)) + (anchor - camera.anchor);
}

struct Wake {
    particle: Identity,
    head: vec3f,
    dead_for: f32, // A trail outlasts its particle, and runs out where that died.
    age: f32,
    latest_point: u32, // At or before the picture.
    since_point: f32,
}

// A position, and how long before the picture it was. Joint 0 is the particle.
fn joint(wake: Wake, number: u32) -> vec4f {
    let emitter = &tables.emitters[wake.particle.emitter];
    let back = clamp(number, 1, emitter.trail_points - 1) - 1;
    let ago = wake.since_point + f32(back * emitter.trail_steps) * emitter.step_seconds;
    if number == 0 || ago < wake.dead_for {
        return vec4f(wake.head, wake.dead_for);
    }
    return vec4f(load_trail_point(wake.particle, wake.latest_point + emitter.trail_points - back), min(ago, wake.age));
}

fn speed_between(newer: vec4f, older: vec4f) -> f32 {
    return distance(newer.xyz, older.xyz) / max(older.w - newer.w, 1e-4);
}

// Its size is 0 if there is nothing to draw.
fn segment_instance(segment: Identity) -> Instance {
    @if(ribbons)
    if has_more(segment.emitter, RIBBON) {
        return ribbon_piece(segment);
    }
    let particle = owner_of(segment);
    let age = life_of(particle).age;
    let dead_for = max(age - age_at_death(particle), 0.0);
    let emitter = &tables.emitters[segment.emitter];
    let number = number_of(segment);
    if age == 0.0 || dead_for >= emitter.trail_seconds || number + 1 >= emitter.trail_points {
        return Instance();
    }

    // A point recorded at the end of this step is in the picture's future, or is the particle itself.
    let ring = &rings[particle.ring];
    let latest = (max(ring.step, 1) - 1) / emitter.trail_steps;
    let since = max(f32(ring.step - latest * emitter.trail_steps) * emitter.step_seconds - ring.rewind, 0.0);
    var motion = motion_to_draw(particle);
    if dead_for > 0.0 {
        motion = load_trail_end(particle, camera.anchor);
    }
    let wake = Wake(particle, motion.position, dead_for, age, latest % emitter.trail_points, since);

    let near = joint(wake, number);
    let whole = joint(wake, number + 1);
    if near.w >= min(emitter.trail_seconds, whole.w) {
        return Instance();
    }
    let far = mix(near, whole, min((emitter.trail_seconds - near.w) / (whole.w - near.w), 1.0));
    let along = vec2f(near.w, far.w) / min(emitter.trail_seconds, age);

    // Neighbours work out the joint that they share in the same way, so that they meet.
    let ahead = joint(wake, max(number, 1) - 1);
    let behind = joint(wake, number + 2);
    let near_way = whole.xyz - ahead.xyz;
    let far_way = behind.xyz - near.xyz;
    // Far faster than both neighbours, it is no travel but a jump of the emitter that carries it.
    let around = max(speed_between(ahead, near), speed_between(whole, behind));
    if has(particle.emitter, LOCAL) && behind.w - whole.w + near.w > 0.0 && speed_between(near, whole) > 8.0 * around {
        return Instance();
    }
    let life = life_at(particle, age - dead_for);
    let half_width = 0.5 * size_of(particle, life, motion.velocity);
    let color = color_of(particle, life, motion.velocity);

    let axes = Axes(
        0.5 * (far.xyz - near.xyz),
        side_seen(near_way, near.xyz) * half_width * max(value_at(emitter.trail_width, along.x).x, 1e-3),
        side_seen(far_way, far.xyz) * half_width * max(value_at(emitter.trail_width, along.y).x, 1e-3),
        premultiply(particle, color * value_at(emitter.trail_color, along.y)),
        along,
    );
    let width = select(0.0, 2.0 * half_width, any(near.xyz != far.xyz));
    return band_instance(particle, life, 0.5 * (near.xyz + far.xyz), width, color * value_at(emitter.trail_color, along.x), axes);
}
