// A particle stores only its position and velocity. The rest follows from its birth number.

import package::common::random::{
    FOR_COLOR, FOR_MESH, FOR_SIZE, FOR_SPIN, FOR_SPIN_AXIS, FOR_SPIN_START, TAU,
    fraction_of, random, random_direction, scramble,
};
import package::common::tables::{
    COLOR, COLOR_OVER_LIFE, LIFETIME, MESH, ONLY_EMITTER, ONLY_RING, SIZE, SIZE_OVER_LIFE, SPIN,
    chunk, color_at, emitters, number_at, rings,
};

// One column for each word, so that neighbouring threads touch neighbouring memory.
@if(!simulating) @group(0) @binding(5) var<storage> state: array<u32>;
@if(simulating) @group(0) @binding(5) var<storage, read_write> state: array<u32>;

const POSITION = 0u;
const VELOCITY = 3u;
// These two exist only with `timed_births`: a steady stream's ages follow from its rate.
const BIRTH_STEP = 6u;
const BIRTH_AGE = 7u;

fn cell(column: u32, slot: u32) -> u32 {
    return column * chunk.column_length + slot;
}

fn load_vector(column: u32, slot: u32) -> vec3f {
    return bitcast<vec3f>(vec3u(state[cell(column, slot)], state[cell(column + 1, slot)], state[cell(column + 2, slot)]));
}

// Which particle a slot holds.
struct Identity {
    slot: u32,
    ring: u32,
    emitter: u32,
    younger: u32, // How many were born after it.
    birth: vec2u,
    key: u32, // Seeds all of its random values.
    exists: bool,
}

fn ring_of(slot_in_pool: u32) -> u32 {
    if ONLY_RING >= 0 {
        return u32(max(ONLY_RING, 0));
    }
    var ring = chunk.first_ring;
    for (var count = chunk.ring_count; count > 1; count -= count / 2) {
        if rings[ring + count / 2].first_slot <= slot_in_pool {
            ring += count / 2;
        }
    }
    return ring;
}

fn identify(slot: u32) -> Identity {
    let slot_in_pool = chunk.first_slot + slot;
    let ring = ring_of(slot_in_pool);
    let emitter = select(rings[ring].emitter, u32(max(ONLY_EMITTER, 0)), ONLY_EMITTER >= 0);
    let place = slot_in_pool - rings[ring].first_slot;
    let head = rings[ring].head;
    let younger = head - 1 - place + select(rings[ring].size, 0u, place < head);
    let born = rings[ring].born;
    let birth = vec2u(born.x - 1 - younger, born.y - u32(born.x <= younger));
    let key = scramble(scramble(birth.x) + rings[ring].seed + birth.y * 0x85ebca6bu);
    let exists = slot < chunk.slots && younger < rings[ring].filled;
    return Identity(slot, ring, emitter, younger, birth, key, exists);
}

fn lifetime_of(particle: Identity) -> f32 {
    return number_at(emitters[particle.emitter].lifetime, LIFETIME, fraction_of(particle.key));
}

// The age at the end of this step of the stream's birth that has `younger` after it.
fn age_in_stream(particle: Identity, younger: u32) -> f32 {
    let overdue = f32(rings[particle.ring].overdue) / 4294967296.0;
    return (f32(younger) + overdue) * emitters[particle.emitter].birth_interval;
}

// At the end of the latest step.
@if(!timed_births)
fn age_of(particle: Identity) -> f32 {
    return age_in_stream(particle, particle.younger);
}

@if(timed_births)
fn age_of(particle: Identity) -> f32 {
    let steps = rings[particle.ring].step - state[cell(BIRTH_STEP, particle.slot)];
    return f32(steps) * chunk.step_seconds + bitcast<f32>(state[cell(BIRTH_AGE, particle.slot)]);
}

// A particle's life at the moment of the picture.
struct Life {
    age: f32,
    lifetime: f32,
    progress: f32, // From 0 at birth to 1 at death.
    alive: bool,
}

fn life_of(particle: Identity) -> Life {
    // Without this, rounding would decide whether a picture at the very moment of a birth or a death shows it.
    const ROUNDING = 1e-6;

    if !particle.exists {
        return Life();
    }
    let age = age_of(particle) - chunk.rewind;
    let lifetime = lifetime_of(particle);
    let alive = age >= -ROUNDING * chunk.step_seconds && age < lifetime * (1.0 - ROUNDING);
    return Life(max(age, 0.0), lifetime, saturate(age / lifetime), alive);
}

fn position_of(particle: Identity) -> vec3f {
    var position = load_vector(POSITION, particle.slot);
    if chunk.rewind != 0.0 {
        position -= load_vector(VELOCITY, particle.slot) * chunk.rewind;
    }
    return position;
}

fn size_of(particle: Identity, life: Life) -> f32 {
    let emitter = &emitters[particle.emitter];
    let picked = number_at(emitter.size, SIZE, random(particle.key, FOR_SIZE));
    return max(picked * number_at(emitter.size_over_life, SIZE_OVER_LIFE, life.progress), 0.0);
}

// With straight alpha.
fn color_of(particle: Identity, life: Life) -> vec4f {
    let emitter = &emitters[particle.emitter];
    let picked = color_at(emitter.color, COLOR, random(particle.key, FOR_COLOR));
    return max(picked * color_at(emitter.color_over_life, COLOR_OVER_LIFE, life.progress), vec4f());
}

fn mesh_of(particle: Identity) -> u32 {
    return u32(number_at(emitters[particle.emitter].mesh, MESH, random(particle.key, FOR_MESH)));
}

// A unit quaternion. A quad only rolls, about the axis that points at the camera.
fn rotation_of(particle: Identity, life: Life, is_quad: bool) -> vec4f {
    @if(spin)
    if emitters[particle.emitter].spins != 0 {
        let degrees = number_at(emitters[particle.emitter].spin, SPIN, random(particle.key, FOR_SPIN)) * life.age;
        let half_angle = 0.5 * TAU * fract(degrees / 360.0 + random(particle.key, FOR_SPIN_START));
        let axis = select(random_direction(particle.key, FOR_SPIN_AXIS), vec3f(0, 0, 1), is_quad);
        return vec4f(axis * sin(half_angle), cos(half_angle));
    }
    return vec4f(0, 0, 0, 1);
}
