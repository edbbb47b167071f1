// The scene, as tables that one dispatch reads for any number of emitters.

// Read at a random place, a curve is a constant, a range or a palette. Read at an age, it is an animation.
// Most are one straight line, which is kept here to save looking in `keys`.
struct Curve {
    start: f32,
    slope: f32,
    first_key: u32,
    key_count: u32,
}

struct ColorCurve {
    start: vec4f,
    slope: vec4f,
    first_key: u32,
    key_count: u32,
}

// What all copies of an emitter share.
struct Emitter {
    acceleration: vec3f, // All constant forces, summed.
    drag: f32,
    shape_size: vec3f,
    shape: u32,
    direction: vec3f, // Zero means outward.
    spread: f32, // 1 - cos(half-angle)
    speed: Curve,
    lifetime: Curve,
    size: Curve,
    size_over_life: Curve,
    spin: Curve,
    mesh: Curve,
    color: ColorCurve,
    color_over_life: ColorCurve,
    first_whirl: u32,
    whirl_count: u32,
    first_noise: u32,
    noise_count: u32,
    first_burst: u32,
    burst_count: u32,
    whole_births: u32, // Births a step in 32.32 fixed point, so that no rate drifts.
    birth_fraction: u32,
    birth_interval: f32,
    lit: u32,
    spins: u32,
    covers: f32, // 0 if the particle only adds light, else 1.
}

// One copy of an emitter. Its particles take its slots in order of birth, round and round.
struct Ring {
    origin: vec3f,
    emitter: u32,
    first_slot: u32,
    size: u32,
    seed: u32,
    step: u32, // The step taken last. Step 0 ends at the moment when the simulation starts.
    born: vec2u, // Births so far: the low word, then the high word.
    head: u32, // Where the next birth goes.
    filled: u32, // How many slots hold a particle, alive or dead.
    overdue: u32, // How far the stream is towards its next birth, out of 2^32.
    streamed: u32, // This step's births by rate.
    fresh: u32, // This step's births in all.
    bursts_fired: u32,
}

// The start of one straight piece of a curve.
struct Key {
    value: vec4f,
    slope: vec4f,
    at: f32,
}

// As many slots as fit in one binding. A ring may run on into the next chunk.
struct Chunk {
    first_ring: u32,
    ring_count: u32,
    first_slot: u32,
    slots: u32,
    column_length: u32,
    instance_capacity: u32,
    buckets: u32,
    step_seconds: f32,
    rewind: f32, // How far the simulation is ahead of the picture: under one step.
}

// Short tables are uniforms, which most GPUs read for next to nothing.
//
// Only a shader's first three uniform buffers may be read at a constant offset: past those, the
// lavapipe of Mesa 22.3 overruns an array and crashes. On it, `rings` is never a uniform.
const FEW_ROWS = 32;

@if(advancing) @group(0) @binding(0) var<storage, read_write> rings: array<Ring>;
@if(!advancing && few_rings) @group(0) @binding(0) var<uniform> rings: array<Ring, FEW_ROWS>;
@if(!advancing && !few_rings) @group(0) @binding(0) var<storage> rings: array<Ring>;
@if(few_emitters) @group(0) @binding(1) var<uniform> emitters: array<Emitter, FEW_ROWS>;
@if(!few_emitters) @group(0) @binding(1) var<storage> emitters: array<Emitter>;
@group(0) @binding(2) var<storage> keys: array<Key>;
@group(0) @binding(3) var<uniform> chunk: Chunk;

// The rows of a pool that has only one, or -1, so that the compiler can drop the search.
override ONLY_RING: i32;
override ONLY_EMITTER: i32;
// A bit for each curve of `Emitter`, in order, set if any emitter of the pool has more than a line for it.
override KEYED_CURVES: u32;

const SPEED = 0u;
const LIFETIME = 1u;
const SIZE = 2u;
const SIZE_OVER_LIFE = 3u;
const SPIN = 4u;
const MESH = 5u;
const COLOR = 6u;
const COLOR_OVER_LIFE = 7u;

fn number_at(curve: Curve, which: u32, place: f32) -> f32 {
    if ((KEYED_CURVES >> which) & 1) != 0 {
        return search_keys(curve.first_key, curve.key_count, place).x;
    }
    return curve.start + curve.slope * place;
}

fn color_at(curve: ColorCurve, which: u32, place: f32) -> vec4f {
    if ((KEYED_CURVES >> which) & 1) != 0 {
        return search_keys(curve.first_key, curve.key_count, place);
    }
    return curve.start + curve.slope * place;
}

fn search_keys(first_key: u32, key_count: u32, place: f32) -> vec4f {
    var key = first_key;
    for (var count = key_count; count > 1; count -= count / 2) {
        if keys[key + count / 2].at <= place {
            key += count / 2;
        }
    }
    return keys[key].value + keys[key].slope * (place - keys[key].at);
}
