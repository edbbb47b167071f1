// A row of the table of emitters.
//
// A `vec2u` that is named for a table is a first row in it and a count.

import package::compile::curves::{ColorCurve, Curve, ValueRows};
import package::compile::tracks::Track;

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
    track: Track,
    axis: vec3f,
    orientation: u32,
    pivot: vec3f,
    sort_bias: f32,
    target_size: vec3f,
    target_shape: u32,
    target_center: vec3f,
    target_actor: u32,
    ribbon_across: vec3f, // Zero if it faces the camera.
    ribbon_wander: f32,
    medium_color: vec3f, // This, `ior` and `turbidity` are of a liquid's surface, or of glass.
    ior: f32,
    speed: Curve,
    lifetime: Curve,
    size: Curve,
    size_over_life: Curve,
    spin: Curve,
    mesh: Curve,
    color: ColorCurve,
    color_over_life: ColorCurve,
    scale: ValueRows,
    angle: ValueRows,
    dissolve: ValueRows,
    glow: ValueRows,
    light_intensity: ValueRows,
    light_radius: ValueRows,
    neighbors: NeighborSettings,
    size_by_speed: vec2u,
    color_by_speed: vec2u,
    spin_over_life: vec2u,
    // What the time and a parameter multiply each by: see `factor_at`.
    speed_factor: vec2u,
    lifetime_factor: vec2u,
    size_factor: vec2u,
    spin_factor: vec2u,
    color_factor: vec2u,
    rate_factor: vec2u,
    flow: vec2u,
    path_trains: vec2u,
    parent_ages: vec2f, // Between which a parent has children all through its life.
    shape_samples: vec2u,
    radial_forces: vec2u,
    noises: vec2u,
    fields: vec2u,
    colliders: vec2u,
    actors: vec2u,
    target_samples: vec2u,
    arrive: vec2u,
    release: vec2u,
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
    ribbon_is_smooth: u32,
    largest_radius: f32,
    traits: u32,
    more_traits: u32,
    program: u32,
    step_seconds: f32,
    birth_interval: f32, // Of a steady stream, or of one parent's children.
    life_steps: u32, // No particle is needed for longer.
    inherit_velocity: f32,
    source: u32,
    generation: u32, // Above that of any emitter that it can descend from.
    births_each: u32, // For each of a parent's events.
    most_events: u32, // Of one parent.
    number: u32, // Its place in its scene.
    turbidity: f32,
}

// What an emitter's particles feel of their neighbours. `neighbors.rs` and `liquid.rs` in `src/scene/` describe the fields.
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
    tension: f32, // In spacings a second squared.
    foam: f32,
    substeps: u32,
}

const FROM_SCHEDULE = 0u;
const FROM_CODE = 1u;
const FROM_DEATH = 2u;
const FROM_IMPACT = 3u;
const FROM_LIFE = 4u;

const SHAPE_BOX = 0u; // A point is a box of no size.
const SHAPE_ANNULUS = 1u; // Discs and rings.
const SHAPE_BALL = 2u;
const SHAPE_SPHERE = 3u;
const SHAPE_LINE = 4u;
const SHAPE_CONE = 5u;
const SHAPE_TRIANGLES = 6u;
const SHAPE_POINTS = 7u;
const SHAPE_PICTURE = 8u;
const SHAPE_HOST = 9u;
const SHAPE_ANIMATED = 10u; // Its size is a diameter, and its laps a second.

const FACING_AS_USUAL = 0u; // Quads face the camera, and meshes tumble.
const FACING_CAMERA = 1u;
const FACING_VELOCITY = 2u;
const FACING_ABOUT_AXIS = 3u;
const FACING_ALONG_AXIS = 4u;
const FACING_AT_RANDOM = 5u;
const FACING_SURFACE = 6u;
