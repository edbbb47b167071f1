// The scene, as tables that one dispatch reads for any number of emitters.

// A run of rows in another table.
struct Span {
    first: u32,
    count: u32,
}

// What all copies of an emitter share.
struct Emitter {
    acceleration: vec3f, // All constant forces, summed.
    drag: f32,
    shape_size: vec3f,
    shape: u32,
    direction: vec3f, // Zero means outward.
    spread: f32, // 1 - cos(half-angle)
    speed: Span, // This and the next seven are curves in `keys`.
    lifetime: Span,
    size: Span,
    size_over_life: Span,
    color: Span,
    color_over_life: Span,
    spin: Span,
    mesh: Span,
    fields: Span,
    bursts: Span,
    whole_births: u32, // Births a step in 32.32 fixed point, so that no rate drifts.
    birth_fraction: u32,
    birth_interval: f32,
    lit: u32,
    spins: u32,
    covers: f32, // 0 if the particle only adds light, else 1.
    padding: vec2u,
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
    padding: u32,
}

struct Moment {
    step_seconds: f32,
    rewind: f32, // How far the simulation is ahead of the picture: under one step.
}

@if(!advancing) @group(0) @binding(0) var<storage> rings: array<Ring>;
@if(advancing) @group(0) @binding(0) var<storage, read_write> rings: array<Ring>;
@group(0) @binding(1) var<storage> emitters: array<Emitter>;
@group(0) @binding(2) var<storage> keys: array<Key>;
@group(0) @binding(3) var<uniform> chunk: Chunk;
@group(0) @binding(4) var<uniform> moment: Moment;

// Read at a random place, a curve is a constant, a range or a palette. Read at an age, it is an animation.
fn sample(curve: Span, place: f32) -> vec4f {
    var key = curve.first;
    for (var count = curve.count; count > 1; count -= count / 2) {
        if keys[key + count / 2].at <= place {
            key += count / 2;
        }
    }
    return keys[key].value + keys[key].slope * max(place - keys[key].at, 0.0);
}
