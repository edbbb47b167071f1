// What is stored for each slot: one column for each word, so that neighbouring threads touch neighbouring memory.

import package::storage::rings::chunk;

@if(!simulating) @group(0) @binding(5) var<storage> state: array<u32>;
@if(simulating) @group(0) @binding(5) var<storage, read_write> state: array<u32>;

const POSITION = 0u; // Measured from its anchor.
const VELOCITY = 3u;

// Each of these exists only in a pool with the trait for it.
override BIRTH: u32; // Its step, and the age at the end of that step.
override NUMBER: u32; // A child's birth number, in two words.
override TINT: u32;
override SCALE: u32;
override DEATH: u32; // The age at which it was killed.
override BOUNCE: u32; // How long before the end of the step it met a collider, where, and where it had started.
override IMPACTS: u32;
override SPIN_REST: u32; // Seconds that it has rested before, and those that it had spun when this rest began.
override SQUEEZE: u32; // How far motion has pressed a liquid past its rest density, and a running mean of that.
override NORMAL: u32; // Of the surface that bore it, or zero. In local space, it is in its emitter's axes.
override CUSTOM: u32; // Four numbers that are a program's own.
override LIFETIME: u32;
override PLACE: u32; // On its target, in that one's own space.
override PARENT: u32; // Its parent's slot in that one's ring, number and position, and the velocity that it is carried with.
override AFLOAT: u32; // 1 if a liquid is carrying it, and 0 if it is spray.
override ALONG: u32; // Its share of the way through its burst, and the way across its ribbon.
override ANCHOR: u32; // In local space, it is measured from its ring's anchor, which moves.
// After the columns, the ring of each page of slots.
override PAGES: u32;

const PAGE = 32u;

struct Motion {
    position: vec3f,
    velocity: vec3f,
}

fn cell(column: u32, slot: u32) -> u32 {
    return column * chunk.column_length + slot;
}

fn load_number(column: u32, slot: u32) -> f32 {
    return bitcast<f32>(state[cell(column, slot)]);
}

fn load_vector(column: u32, slot: u32) -> vec3f {
    return vec3f(load_number(column, slot), load_number(column + 1, slot), load_number(column + 2, slot));
}

fn load_color(column: u32, slot: u32) -> vec4f {
    return vec4f(load_vector(column, slot), load_number(column + 3, slot));
}

fn store_number(column: u32, slot: u32, number: f32) {
    state[cell(column, slot)] = bitcast<u32>(number);
}

fn store_vector(column: u32, slot: u32, vector: vec3f) {
    store_number(column, slot, vector.x);
    store_number(column + 1, slot, vector.y);
    store_number(column + 2, slot, vector.z);
}

fn store_color(column: u32, slot: u32, color: vec4f) {
    store_vector(column, slot, color.rgb);
    store_number(column + 3, slot, color.a);
}

// Where a step's path turns at a collider.
struct Bounce {
    ago: f32, // Before the end of the step. Negative if there is none.
    position: vec3f,
    start: vec3f,
}

// A moment `ago` before the end of a step of `seconds`. Straight lines through the bounce never enter the collider.
fn along_bounce(bounce: Bounce, end: Motion, seconds: f32, ago: f32) -> Motion {
    if ago <= bounce.ago {
        return Motion(end.position + (bounce.position - end.position) * (ago / max(bounce.ago, 1e-12)), end.velocity);
    }
    let approach = max(seconds - bounce.ago, 1e-9);
    let leg = bounce.position - bounce.start;
    return Motion(bounce.position - leg * min((ago - bounce.ago) / approach, 1.0), leg / approach);
}

// In four words. Metal cannot cast the bits of a struct's `vec3f`, which it packs in 12 bytes.
fn pack_vector(vector: vec3f, last: u32) -> vec4u {
    return vec4u(bitcast<vec4u>(vec4f(vector, 0)).xyz, last);
}
