// A plain particle stores only its position and velocity. The rest follows from its birth number.

import package::compile::curves::{
    CURVE_COLOR, CURVE_COLOR_OVER_LIFE, CURVE_LIFETIME, CURVE_MESH, CURVE_SIZE, CURVE_SIZE_OVER_LIFE, ValueRows, color_at,
    number_at, value_at, value_of,
};
import package::compile::tables::tables;
import package::compile::tracks::step_in_lap;
import package::compile::traits::{
    ANCHORED, BOUNCES, DIRECTED, FOLLOWS_SPEED, HAS_CUSTOM, KEEPS_LIFETIME, LOCAL, MORTAL, NUMBERED, ORIENTED, SCALED,
    SCENERY, TIMED, TINTED, has, has_more,
};
import package::gpu::random::{FOR_COLOR, FOR_MESH, FOR_SIZE, fraction_of, random, scramble};
import package::scene::pose::{Pose, pose_point, pose_vector};
import package::storage::host_rows::factor_at;
import package::storage::rings::{chunk, rings};
import package::storage::state::{
    ANCHOR, BIRTH, BOUNCE, Bounce, CUSTOM, DEATH, LIFETIME, Motion, NUMBER, PAGE, PAGES, POSITION, SCALE, TINT, VELOCITY,
    along_bounce, cell, load_color, load_number, load_vector, state,
};

// The rows of a pool that has only one, or -1, so that the compiler can drop the look-up.
override ONLY_RING: i32;
override ONLY_EMITTER: i32;

const IN_NO_RING = 0xffffffffu;

// Which particle a slot holds.
struct Identity {
    slot: u32,
    ring: u32,
    emitter: u32,
    younger: u32, // How many were born after it.
    birth: vec2u,
    hash: u32, // Seeds all of its random values.
    anchor: vec3f, // Its positions are measured from here.
    exists: bool,
}

fn identify(slot: u32) -> Identity {
    var ring = u32(max(ONLY_RING, 0));
    // It adds 0, which the compiler cannot tell. `rings.wgsl` says why.
    @if(software) { ring += slot >> 31; }
    if ONLY_RING < 0 {
        ring = state[cell(PAGES, slot / PAGE)];
    }
    let emitter = select(rings[ring].plan.emitter, u32(max(ONLY_EMITTER, 0)), ONLY_EMITTER >= 0);
    let place = chunk.first_slot + slot - rings[ring].plan.first_slot;
    let head = rings[ring].head;
    let size = rings[ring].plan.size;
    let younger = select(IN_NO_RING, head - 1 - place + select(size, 0u, place < head), slot < chunk.slots && place < size);
    let exists = younger < rings[ring].filled;

    var birth = birth_by_place(ring, younger);
    if has(emitter, NUMBERED) && exists {
        birth = vec2u(state[cell(NUMBER, slot)], state[cell(NUMBER + 1, slot)]);
    }
    var anchor = vec3f();
    if has(emitter, ANCHORED) && exists {
        anchor = load_vector(ANCHOR, slot) + moving_anchor(ring, emitter);
    }
    return Identity(slot, ring, emitter, younger, birth, hash_of(birth, ring), anchor, exists);
}

fn birth_by_place(ring: u32, younger: u32) -> vec2u {
    let born = rings[ring].born;
    return vec2u(born.x - 1 - younger, born.y - u32(born.x <= younger));
}

// The part of a particle's anchor that follows its emitter.
fn moving_anchor(ring: u32, emitter: u32) -> vec3f {
    return select(vec3f(), rings[ring].anchor, has(emitter, LOCAL));
}

// Applies a change in the pose of a local particle's emitter.
fn carry_by(change: Pose, particle: Identity, motion: Motion) -> Motion {
    var position = pose_point(change, motion.position);
    if has(particle.emitter, ANCHORED) {
        let arm = particle.anchor - rings[particle.ring].anchor;
        position += pose_vector(change, arm) - arm;
    }
    return Motion(position, pose_vector(change, motion.velocity));
}

fn hash_of(birth: vec2u, ring: u32) -> u32 {
    return scramble(scramble(birth.x) + rings[ring].plan.seed + birth.y * 0x85ebca6bu);
}

// A slot's place if its ring ran from oldest to youngest, which does not depend on where the head is.
fn place_by_age(particle: Identity) -> u32 {
    let plan = &rings[particle.ring].plan;
    return select(plan.first_slot + plan.size - 1 - particle.younger, particle.slot, particle.younger == IN_NO_RING);
}

fn picked_lifetime(particle: Identity) -> f32 {
    return number_at(tables.emitters[particle.emitter].lifetime, CURVE_LIFETIME, fraction_of(particle.hash));
}

fn lifetime_of(particle: Identity) -> f32 {
    if has_more(particle.emitter, KEEPS_LIFETIME) {
        return load_number(LIFETIME, particle.slot);
    }
    return picked_lifetime(particle);
}

// For a particle that had this age at the end of this step, in which it was born.
fn factor_at_birth(particle: Identity, factor: vec2u, step: u32, age: f32) -> vec4f {
    return factor_at(factor, time_of_birth(particle, step, age), rings[particle.ring].plan.first_parameter);
}

// In seconds since the simulation, or its loop, began.
fn time_of_birth(particle: Identity, step: u32, age: f32) -> f32 {
    let track = &tables.emitters[particle.emitter].track;
    var in_loop = step_in_lap(step, track.loop_steps);
    // The very end of a loop is the start of the next.
    if in_loop == track.loop_steps && age == 0.0 {
        in_loop = 0;
    }
    return max(f32(in_loop) * track.step_seconds - age, 0.0);
}

// By the time of its birth, and its parameter's present value.
fn factor_of(particle: Identity, factor: vec2u) -> vec4f {
    if !has(particle.emitter, DIRECTED) || factor.y == 0 {
        return vec4f(1);
    }
    return factor_at_birth(particle, factor, state[cell(BIRTH, particle.slot)], load_number(BIRTH + 1, particle.slot));
}

fn whole_value_of(particle: Identity, rows: ValueRows, chances: vec4f, life: Life, velocity: vec3f) -> vec4f {
    return max(value_of(rows, chances, life.progress, length(velocity)) * factor_of(particle, rows.factor), vec4f());
}

// Without this, rounding would decide whether a picture at the very moment of a birth or a death shows it.
const ROUNDING = 1e-6;

fn age_at_death(particle: Identity) -> f32 {
    let natural = lifetime_of(particle) * (1.0 - ROUNDING);
    if has(particle.emitter, MORTAL) {
        return min(natural, load_number(DEATH, particle.slot));
    }
    return natural;
}

// At the end of the step `back` before the latest. With TIMED, one step's age is the same to the bit from any later step.
fn age_of(particle: Identity, back: u32) -> f32 {
    let emitter = &tables.emitters[particle.emitter];
    if has(particle.emitter, TIMED) {
        let steps = rings[particle.ring].step - back - state[cell(BIRTH, particle.slot)];
        return fma(f32(steps), emitter.step_seconds, load_number(BIRTH + 1, particle.slot));
    }
    let latest = fma(f32(particle.younger), emitter.birth_interval, rings[particle.ring].youngest_age);
    return latest - f32(back) * emitter.step_seconds;
}

// Whether one born before this step takes it. It moves even in the step in which it dies, because a picture may show
// part of that step.
fn lives_on(particle: Identity) -> bool {
    let ring = &rings[particle.ring];
    return particle.exists && particle.younger >= ring.fresh && ring.stepping != 0 && age_of(particle, 1) < age_at_death(particle);
}

// Where the last step left it, or in local space where its emitter has taken it since.
fn carried(particle: Identity) -> Motion {
    let motion = Motion(load_vector(POSITION, particle.slot), load_vector(VELOCITY, particle.slot));
    if has(particle.emitter, LOCAL) {
        return carry_by(rings[particle.ring].carry, particle, motion);
    }
    return motion;
}

// An oriented particle that stops is stored with this much of its last velocity, so that it still points that way.
const HEADING_SPEED = 1e-9;

fn without_heading(particle: Identity, velocity: vec3f) -> vec3f {
    return select(velocity, vec3f(), has(particle.emitter, ORIENTED) && length(velocity) < 1.5 * HEADING_SPEED);
}

// A particle's life at one moment.
struct Life {
    age: f32,
    lifetime: f32,
    progress: f32, // From 0 at birth to 1 at the end of its lifetime.
    alive: bool,
}

// Scenery is born in every step for as long as its collider is there.
fn is_standing_scenery(particle: Identity) -> bool {
    return rings[particle.ring].last_birth_step == rings[particle.ring].step;
}

fn life_at(particle: Identity, age: f32) -> Life {
    let lifetime = lifetime_of(particle);
    let alive = age >= -ROUNDING * tables.emitters[particle.emitter].step_seconds && age < age_at_death(particle);
    return Life(max(age, 0.0), lifetime, saturate(age / lifetime), select(alive, is_standing_scenery(particle), has(particle.emitter, SCENERY)));
}

// At the moment of the picture.
fn life_of(particle: Identity) -> Life {
    if !particle.exists {
        return Life();
    }
    return life_at(particle, age_of(particle, 0) - rings[particle.ring].rewind);
}

// At the moment of the picture. The velocity is loaded only if it is needed here or `wants_velocity`.
fn motion_of(particle: Identity, wants_velocity: bool) -> Motion {
    let slot = particle.slot;
    let rewind = rings[particle.ring].rewind;
    var end = Motion(load_vector(POSITION, slot), vec3f());
    if rewind != 0.0 || wants_velocity {
        end.velocity = load_vector(VELOCITY, slot);
    }
    var motion = Motion(end.position - end.velocity * rewind, end.velocity);
    if has(particle.emitter, BOUNCES) && rewind != 0.0 && load_number(BOUNCE, slot) >= 0.0 {
        let bounce = Bounce(load_number(BOUNCE, slot), load_vector(BOUNCE + 1, slot), load_vector(BOUNCE + 4, slot));
        motion = along_bounce(bounce, end, min(age_of(particle, 0), tables.emitters[particle.emitter].step_seconds), rewind);
    }
    if has(particle.emitter, LOCAL) {
        motion = carry_by(rings[particle.ring].shown, particle, motion);
    }
    return motion;
}

fn size_of(particle: Identity, life: Life, velocity: vec3f) -> f32 {
    let emitter = &tables.emitters[particle.emitter];
    var size = number_at(emitter.size, CURVE_SIZE, random(particle.hash, FOR_SIZE));
    size *= number_at(emitter.size_over_life, CURVE_SIZE_OVER_LIFE, life.progress);
    if has(particle.emitter, FOLLOWS_SPEED) {
        size *= value_at(emitter.size_by_speed, length(velocity)).x;
    }
    size *= factor_of(particle, emitter.size_factor).x;
    if has(particle.emitter, SCALED) {
        size *= load_number(SCALE, particle.slot);
    }
    @if(dynamic) {
        size *= rings[particle.ring].effect.scale;
    }
    return max(size, 0.0);
}

// With straight alpha.
fn color_of(particle: Identity, life: Life, velocity: vec3f) -> vec4f {
    let emitter = &tables.emitters[particle.emitter];
    var color = color_at(emitter.color, CURVE_COLOR, random(particle.hash, FOR_COLOR));
    color *= color_at(emitter.color_over_life, CURVE_COLOR_OVER_LIFE, life.progress);
    if has(particle.emitter, FOLLOWS_SPEED) {
        color *= value_at(emitter.color_by_speed, length(velocity));
    }
    if has(particle.emitter, DIRECTED) {
        color *= factor_of(particle, emitter.color_factor);
        color.a = min(color.a, 1.0);
    }
    if has(particle.emitter, TINTED) {
        color *= load_color(TINT, particle.slot);
    }
    @if(opaque) {
        color.a = 1.0;
    }
    return max(color, vec4f());
}

fn custom_state_of(particle: Identity) -> vec4f {
    if has(particle.emitter, HAS_CUSTOM) {
        return load_color(CUSTOM, particle.slot);
    }
    return vec4f();
}

fn mesh_of(particle: Identity) -> u32 {
    return u32(number_at(tables.emitters[particle.emitter].mesh, CURVE_MESH, random(particle.hash, FOR_MESH)));
}
