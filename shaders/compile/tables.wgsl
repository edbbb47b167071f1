// The scene, as tables that one dispatch reads for any number of emitters.
//
// A `vec2u` called `rows`, or named for a table, is a first row and a count.

import package::compile::curves::{ColorCurve, Curve};
import package::scene::pose::Pose;

// What all copies of an emitter share. An emitter has a row for each source of its births.
struct Emitter {
    acceleration: vec3f, // All constant forces, summed.
    drag: f32,
    shape_size: vec3f,
    shape: u32,
    shape_center: vec3f,
    collision_radius: f32,
    direction: vec3f, // Zero means outward.
    spread: f32, // 1 - cos(half-angle)
    turn_axis: vec3f,
    turn: u32, // Its turn in one step, out of 2^32, so that it wraps exactly.
    axis: vec3f,
    orientation: u32,
    speed: Curve,
    lifetime: Curve,
    size: Curve,
    size_over_life: Curve,
    spin: Curve,
    mesh: Curve,
    color: ColorCurve,
    color_over_life: ColorCurve,
    neighbors: NeighborSettings,
    size_by_speed: vec2u,
    color_by_speed: vec2u,
    spin_over_life: vec2u,
    path: vec2u, // With the time of the latest jump in w.
    path_degrees: vec2u,
    shape_samples: vec2u,
    radial_forces: vec2u,
    noises: vec2u,
    fields: vec2u,
    colliders: vec2u,
    repeating_trains: vec2u,
    single_trains: vec2u,
    trail_width: vec2u,
    trail_color: vec2u,
    material: u32,
    stretch: f32,
    trail_material: u32,
    trail_mesh: u32,
    trail_seconds: f32,
    trail_steps: u32, // From one point of its position to the next.
    trail_points: u32, // 0 if it has no trail.
    largest_radius: f32,
    traits: u32,
    program: u32,
    step_seconds: f32,
    birth_interval: f32, // Of a steady stream, or of one parent's children.
    turns_a_step: f32,
    lap_steps: u32, // Of a looping path, or 0.
    life_steps: u32, // No particle is needed for longer.
    inherit_velocity: f32,
    source: u32,
    generation: u32, // Above that of any emitter that it can descend from.
    births_each: u32, // For each of a parent's events.
    most_events: u32, // Of one parent.
}

// What an emitter's particles feel of their neighbours. `src/scene/neighbors.rs` describes a flock's and a liquid's.
struct NeighborSettings {
    center: vec3f, // Where its group starts out, in its effect.
    radius: f32,
    cell: f32, // The largest radius in its group.
    group: u32,
    number: u32, // The emitter's place in its file.
    separation: f32,
    alignment: f32,
    cohesion: f32,
    avoidance: f32,
    min_speed: f32,
    max_speed: f32,
    avoid_distance: f32,
    viscosity: f32,
}

const FROM_SCHEDULE = 0u;
const FROM_CODE = 1u;
const FROM_DEATH = 2u;
const FROM_IMPACT = 3u;
const FROM_LIFE = 4u;

// `src/compile/traits.rs` describes these.
const TIMED = 0x1u;
const NUMBERED = 0x2u;
const TINTED = 0x4u;
const SCALED = 0x8u;
const MORTAL = 0x10u;
const BOUNCES = 0x20u;
const COUNTS_IMPACTS = 0x40u;
const LOCAL = 0x80u;
const MOVES = 0x100u;
const INHERITS_VELOCITY = 0x200u;
const INHERITS_COLOR = 0x400u;
const FOLLOWS_SPEED = 0x800u;
const SPINS = 0x1000u;
const SPINS_UNEVENLY = 0x2000u;
const LIT = 0x4000u;
const COVERS = 0x8000u;
const ORIENTED = 0x10000u;
const HEADLESS = 0x20000u;
const SCENERY = 0x40000u;
const FEELS = 0x80000u;
const FLOCKS = 0x100000u;
const LIQUID = 0x200000u;
const ANCHORED = 0x400000u;
const STOPS_SPINNING = 0x800000u;

// Those that any emitter of the pool has, so that the compiler can drop the code for the rest.
override POOL_TRAITS: u32;

fn has(emitter: u32, wanted: u32) -> bool {
    return (POOL_TRAITS & wanted) != 0 && (emitters[emitter].traits & wanted) != 0;
}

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
}

// One source of one copy of an emitter. Its particles take its slots in order of birth, round and round.
struct Ring {
    plan: RingPlan,
    effect_before: Pose, // Its effect's, at the start of the step.
    effect: Pose, // And at the end.
    pose: Pose, // Its own at the end of the step, measured from its anchor.
    carry: Pose, // How that changed in the step.
    shown: Pose, // How it differs at the moment of the picture.
    anchor: vec3f,
    step: u32, // The step taken last. Step 0 ends at the moment when the simulation starts.
    born: vec2u, // Births so far: the low word, then the high word.
    due_trains: vec2u,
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

// Short tables are uniforms, which most GPUs read for next to nothing.
//
// Only a shader's first three uniform buffers may be read at a constant offset: past those, the
// lavapipe of Mesa 22.3 overruns an array and crashes. On it, `rings` is never a uniform.
const FEW_ROWS = 32;
const FEW_FORCES = 512;

@if(advancing) @group(0) @binding(0) var<storage, read_write> rings: array<Ring>;
@if(!advancing && few_rings) @group(0) @binding(0) var<uniform> rings: array<Ring, FEW_ROWS>;
@if(!advancing && !few_rings) @group(0) @binding(0) var<storage> rings: array<Ring>;
@if(few_emitters) @group(0) @binding(1) var<uniform> emitters: array<Emitter, FEW_ROWS>;
@if(!few_emitters) @group(0) @binding(1) var<storage> emitters: array<Emitter>;
@group(0) @binding(3) var<uniform> chunk: Chunk;

// Point clouds, surfaces and grids. They are in a texture because a stage may have only eight storage buffers.
@group(0) @binding(50) var baked: texture_2d<f32>;
@group(0) @binding(51) var<storage> parameters: array<vec4f>;

fn baked_at(index: u32) -> vec4f {
    const WIDTH = 8192u;

    return textureLoad(baked, vec2u(index % WIDTH, index / WIDTH), 0);
}
