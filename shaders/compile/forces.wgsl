// Rows of the tables of forces. Gravity, drag and wind are summed in the emitter's own row.

import package::scene::pose::Pose;

// An attractor or a vortex.
struct RadialForce {
    position: vec3f,
    radius: f32,
    axis: vec3f, // Zero for an attractor, which makes a vortex's line a point.
    falloff: f32,
    strength: vec3f, // Around, inward and along.
    actor: u32,
}

struct Noise {
    drift: vec3u, // Its travel in one step, out of 2^32 for a period, so that it wraps exactly.
    strength: f32,
    frequency: f32,
    loop_steps: u32, // 0 unless it drifts in a scene that loops.
    actor: u32,
}

struct Field {
    from_center: Pose, // Into the grid's own space.
    center: vec3f,
    actor: u32,
    least: vec3f,
    strength: f32,
    cells_a_metre: vec3f,
    drag: f32,
    cells: vec3u,
    first_sample: u32,
}
