// Ribbons behind particles.
//
// An emitter with a trail has a second ring, with a run of slots for each of its own. A particle records
// its position in them, round and round, every few steps. Each of those slots is also one segment to
// draw, so segments are culled, sorted and drawn like any other particle.

import package::compile::curves::value_at;
import package::compile::tables::{ANCHORED, LIT, LOCAL, emitters, has, rings};
import package::render::appearance::{premultiply, side_seen};
import package::render::camera::camera;
import package::render::instance::{Axes, Instance};
import package::storage::particle::{IN_NO_RING, Identity, color_of, identify, life_of, motion_to_draw, size_of};
import package::storage::state::{ANCHOR, POSITION, load_vector, store_vector};

fn is_segment(slot_holder: Identity) -> bool {
    return rings[slot_holder.ring].plan.trail_of != 0 && slot_holder.younger != IN_NO_RING;
}

fn owner_of(segment: Identity) -> Identity {
    let plan = &rings[segment.ring].plan;
    return identify(rings[plan.trail_of].plan.first_slot + (segment.slot - plan.first_slot) / emitters[segment.emitter].trail_points);
}

// Counted from the particle.
fn number_of(segment: Identity) -> u32 {
    return (segment.slot - rings[segment.ring].plan.first_slot) % emitters[segment.emitter].trail_points;
}

fn slot_of_trail_point(particle: Identity, point: u32) -> u32 {
    let plan = &rings[particle.ring].plan;
    let notes = emitters[particle.emitter].trail_points;
    return rings[plan.trail].plan.first_slot + (particle.slot - plan.first_slot) * notes + point % notes;
}

// A point keeps an anchor of its own, because a local particle's moves on.
fn store_trail_point(particle: Identity, point: u32, position: vec3f) {
    store_vector(POSITION, slot_of_trail_point(particle, point), position);
    if has(particle.emitter, ANCHORED) {
        store_vector(ANCHOR, slot_of_trail_point(particle, point), particle.anchor);
    }
}

// Measured from the camera's anchor.
fn load_trail_point(particle: Identity, point: u32) -> vec3f {
    var anchor = vec3f();
    if has(particle.emitter, ANCHORED) {
        anchor = load_vector(ANCHOR, slot_of_trail_point(particle, point));
    }
    return load_vector(POSITION, slot_of_trail_point(particle, point)) + (anchor - camera.anchor);
}

// A newborn overwrites every point, so that no segment leads to the slot's last particle.
fn record_trail_point(particle: Identity, is_new: bool, born_at: vec3f, position: vec3f) {
    let emitter = &emitters[particle.emitter];
    if emitter.trail_points == 0 {
        return;
    }
    for (var point = 0u; is_new && point < emitter.trail_points; point++) {
        store_trail_point(particle, point, born_at);
    }
    let step = rings[particle.ring].step;
    if step % emitter.trail_steps == 0 {
        store_trail_point(particle, step / emitter.trail_steps, position);
    }
}

struct Ribbon {
    particle: Identity,
    head: vec3f,
    age: f32,
    latest_point: u32, // At or before the picture.
    since_point: f32,
}

// A position, and how long before the picture it was. Joint 0 is the particle.
fn joint(ribbon: Ribbon, number: u32) -> vec4f {
    let emitter = &emitters[ribbon.particle.emitter];
    if number == 0 {
        return vec4f(ribbon.head, 0);
    }
    let back = min(number, emitter.trail_points - 1) - 1;
    let ago = ribbon.since_point + f32(back * emitter.trail_steps) * emitter.step_seconds;
    return vec4f(load_trail_point(ribbon.particle, ribbon.latest_point + emitter.trail_points - back), min(ago, ribbon.age));
}

fn speed_between(newer: vec4f, older: vec4f) -> f32 {
    return distance(newer.xyz, older.xyz) / max(older.w - newer.w, 1e-4);
}

// Its size is 0 if there is nothing to draw.
fn segment_instance(segment: Identity) -> Instance {
    let particle = owner_of(segment);
    let life = life_of(particle);
    let emitter = &emitters[segment.emitter];
    let number = number_of(segment);
    if !life.alive || number + 1 >= emitter.trail_points {
        return Instance();
    }

    // A point recorded at the end of this step is in the picture's future, or is the particle itself.
    let ring = &rings[particle.ring];
    let latest = (max(ring.step, 1) - 1) / emitter.trail_steps;
    let since = max(f32(ring.step - latest * emitter.trail_steps) * emitter.step_seconds - ring.rewind, 0.0);
    let motion = motion_to_draw(particle);
    let ribbon = Ribbon(particle, motion.position, life.age, latest % emitter.trail_points, since);

    let near = joint(ribbon, number);
    let whole = joint(ribbon, number + 1);
    if near.w >= min(emitter.trail_seconds, whole.w) {
        return Instance();
    }
    let far = mix(near, whole, min((emitter.trail_seconds - near.w) / (whole.w - near.w), 1.0));
    let along = vec2f(near.w, far.w) / min(emitter.trail_seconds, life.age);

    // Neighbours work out the joint that they share in the same way, so that they meet.
    let ahead = joint(ribbon, max(number, 1) - 1);
    let behind = joint(ribbon, number + 2);
    let near_way = whole.xyz - ahead.xyz;
    let far_way = behind.xyz - near.xyz;
    // Far faster than both neighbours, it is no travel but a jump of the emitter that carries it.
    let around = max(speed_between(ahead, near), speed_between(whole, behind));
    if has(particle.emitter, LOCAL) && behind.w - whole.w + near.w > 0.0 && speed_between(near, whole) > 8.0 * around {
        return Instance();
    }
    let half_width = 0.5 * size_of(particle, life, motion.velocity);
    let color = color_of(particle, life, motion.velocity);

    var instance: Instance;
    instance.position = 0.5 * (near.xyz + far.xyz);
    instance.size = select(0.0, 2.0 * half_width, any(near.xyz != far.xyz));
    instance.color = premultiply(particle, color * value_at(emitter.trail_color, along.x));
    instance.lit = has(particle.emitter, LIT);
    instance.material = emitter.trail_material;
    instance.has_axes = true;
    instance.axes = Axes(
        0.5 * (far.xyz - near.xyz),
        side_seen(near_way, near.xyz) * half_width * max(value_at(emitter.trail_width, along.x).x, 1e-3),
        side_seen(far_way, far.xyz) * half_width * max(value_at(emitter.trail_width, along.y).x, 1e-3),
        premultiply(particle, color * value_at(emitter.trail_color, along.y)),
        along,
    );
    return instance;
}
