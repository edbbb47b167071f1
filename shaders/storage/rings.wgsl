// The rings, and the chunk of slots that a pass works on. `src/storage/rings.rs` says what a ring is.

import package::scene::pose::Pose;

// What the CPU decides about a ring. Ring 0 has no slots, and stands for none.
struct RingPlan {
    home: Pose, // Sets this copy of the emitter apart from the others.
    emitter: u32,
    effect_frame: u32,
    first_slot: u32,
    size: u32,
    seed: u32,
    parent: u32,
    first_child: u32,
    next_sibling: u32,
    first_event: u32,
    first_parameter: u32,
    requests: vec2u, // Births from code.
    requests_serial: u32, // Changes when there are new ones.
    start_serial: u32, // Changes when the ring is to start afresh, from these two:
    born_at_start: vec2u,
    step_at_start: u32,
    trail: u32, // The ring that holds its trails.
    trail_of: u32, // The ring whose trails it holds. It has no particles of its own.
    revision: u32, // Changes when any of this, or its emitter, may have.
    flow_phase_at_start: u32,
    last_birth_step: u32, // After which a larger ring has taken over.
    handle: vec2u, // Of its playing effect, for events.
}

// What a view needs to know of a playing effect.
struct Presence {
    bounds: vec4f, // A ball round all that it shows.
    tint: vec4f,
    layers: u32, // None, if it is hidden.
    seconds: f32, // Since the last picture, by its own clock.
}

// One source of one copy of an emitter. Its particles take its slots in order of birth, round and round.
struct Ring {
    plan: RingPlan,
    effect_before: Pose, // Its effect's, at the start of the step.
    effect: Pose, // And at the end.
    pose: Pose, // Its own at the end of the step, measured from its anchor.
    carry: Pose, // How that changed in the step.
    shown: Pose, // How it differs at the moment of the picture.
    presence: Presence,
    acceleration: vec3f, // Of the gravities, winds and drags that change over time.
    drag: f32,
    anchor: vec3f,
    step: u32, // The step taken last. Step 0 ends at the moment when the simulation starts.
    born: vec2u, // Births so far, or so far in this loop: the low word, then the high word.
    due_trains: vec2u,
    due_on_path: vec2u,
    host_triangles: vec2u, // Of the mesh that the host has given its effect: the first, and how many.
    is_replaying: u32,
    past_picture: f32, // Seconds from the moment of the picture to the end of the step.
    loop_step: u32, // The same step, counted from the start of a loop.
    flow_phase: u32, // How far its flow is towards the next birth, out of 2^32.
    flow_births: u32, // In this step.
    flow_interval: f32,
    stepping: u32, // Whether it is taking one. Each effect has its own clock.
    rewind: f32, // How far the simulation is ahead of the picture: under one step.
    head: u32, // Where the next birth goes.
    filled: u32, // How many slots hold a particle that may be alive.
    fresh: u32, // This step's births.
    replacing: u32, // How many of the youngest of those take a slot that was filled.
    recent: u32, // Births since `filled` was last trimmed.
    requests_served: u32,
    last_birth_step: u32,
    last_birth_age: f32, // At the end of that step.
    youngest_age: f32, // At the end of this one.
}

// As many slots as fit in one binding. A ring may run on into the next chunk.
struct Chunk {
    first_slot: u32,
    slots: u32,
    column_length: u32,
    instance_capacity: u32,
    lod_count: u32,
    first_stepped: u32, // Where the generation that is taking its step starts.
    first_place: u32, // Added to a slot, it gives its place on the way into the grid of neighbours.
}

// A few rings are a uniform, which most GPUs read for next to nothing.
//
// Only a shader's first three uniform buffers may be read at a constant offset: past those, the lavapipe of Mesa 22.3
// overruns an array and crashes. So this one has a high number, and `identify` gives lavapipe no constant index for it.
const FEW_RINGS = 32;

@if(advancing) @group(0) @binding(117) var<storage, read_write> rings: array<Ring>;
@if(!advancing && few_rings) @group(0) @binding(117) var<uniform> rings: array<Ring, FEW_RINGS>;
@if(!advancing && !few_rings) @group(0) @binding(117) var<storage> rings: array<Ring>;
@group(0) @binding(3) var<uniform> chunk: Chunk;
