// A row of the table of actors: the forces, colliders and targets that change over time.
//
// An emitter has a run of them. A force's or a collider's `actor` is its place in that run plus 1, or else 0.

import package::compile::tracks::Track;

struct Actor {
    track: Track,
    // Of gravity, wind or drag. The first is multiplied by factors x and y, and the second by y and z.
    acceleration: vec3f,
    drag: f32,
    scales: vec3f, // Each factor's constant part.
    part: u32,
    factors: array<vec2u, 3>,
    steps: vec2u, // The first in which it acts, and the last.
}

const PART_FORCE = 0u;
const PART_BODY = 1u; // A collider or a target.
const PART_OUTER_BODY = 2u; // The main scene's, and so on that one's clock.
const PART_HOST_WIND = 3u; // A wind whose velocity the host sets.
