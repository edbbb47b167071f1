// A row of the table of colliders.

import package::compile::tables::tables;
import package::scene::pose::Pose;

struct Collider {
    // With p measured from `center`, no point is nearer than
    // dot(plane, (p, 1)) + ball.w * distance(ball.xyz, p), which is quick to rule most out.
    plane: vec4f,
    ball: vec4f,
    from_center: Pose, // Into a space where it is centred and upright.
    half_size: vec3f, // A plane's is huge along it.
    radius: f32, // A mesh's is that of the sphere round it.
    grid_points: vec3u,
    first_sample: u32,
    center: vec3f,
    solid: u32,
    restitution: f32,
    friction: f32,
    options: u32,
    tree: u32, // The first sample of a mesh's triangles.
    actor: u32,
}

const SOLID_PLANE = 0u; // Below y = 0.
const SOLID_ROUNDED_BOX = 1u; // Boxes, spheres and capsules.
const SOLID_HOLLOW = 2u; // All but a rounded box.
const SOLID_MESH = 3u; // In units of its grid's cells.
const SOLID_DEPTH = 4u; // The host's depth buffer. Its radius is its thickness.

const COLLIDER_KILLS = 1u;
const COLLIDER_OUTER = 2u;

fn kills_on_contact(row: u32) -> bool {
    return (tables.colliders[row].options & COLLIDER_KILLS) != 0;
}

// Whether it stays where it is when the particle's effect moves.
fn is_outer(row: u32) -> bool {
    return (tables.colliders[row].options & COLLIDER_OUTER) != 0;
}
