// The colliders near a particle, for flocks to steer by and for liquids to rest on.

import package::compile::colliders::{SOLID_MESH, kills_on_contact};
import package::compile::tables::tables;
import package::simulate::neighbors::grid::{GridEntry, grid_anchor};
import package::simulate::solids::{Surface, least_distance, obstacle_at, surface_near, surface_of_mesh, travel_at};
import package::storage::rings::rings;

// The rows of the colliders that a ring's particles meet: the first, and the end.
fn wall_rows(ring: u32) -> vec2u {
    let rows = tables.emitters[rings[ring].plan.emitter].colliders;
    return vec2u(rows.x, rows.x + rows.y);
}

// Its height is at least `reach` if it is no nearer than that. A mesh's is proved to within `tolerance`.
fn wall_near(ring: u32, row: u32, position: vec3f, reach: f32, tolerance: f32) -> Surface {
    let anchor = grid_anchor(ring);
    if least_distance(ring, row, anchor, position, 0) >= reach {
        return Surface(vec3f(), reach, false);
    }
    let obstacle = obstacle_at(ring, row, anchor, length(position), 0);
    @if(mesh_colliders)
    if tables.colliders[row].solid == SOLID_MESH {
        return surface_of_mesh(obstacle, position, tolerance);
    }
    return surface_near(obstacle, position);
}

fn wall_velocity(ring: u32, row: u32, position: vec3f) -> vec3f {
    let seconds = tables.emitters[rings[ring].plan.emitter].step_seconds;
    return travel_at(ring, row, grid_anchor(ring), position, seconds) / seconds;
}

// To a liquid, colliders count as still liquid, or particles would pack against them. Lengths are in spacings.
struct Walls {
    density: f32,
    gradient: vec3f,
    friction: f32,
    velocity: vec3f, // Of the one with the most friction.
}

fn walls_near(entry: GridEntry, spacing: f32) -> Walls {
    // A smooth wall weighs a little more than layers of particles do, so it is taken to be this much farther.
    const SETBACK = 0.05;

    var walls = Walls();
    let rows = wall_rows(entry.ring);
    @if(colliders)
    for (var row = rows.x; row < rows.y; row++) {
        // The true error is far under a spacing, but to prove less would take a search in nearly every step.
        let wall = wall_near(entry.ring, row, entry.position, 2.0 * spacing, spacing);
        let reach = saturate(0.5 * (wall.height / spacing + SETBACK));
        // Liquid must be able to reach a drain.
        if reach < 1.0 && !kills_on_contact(row) {
            // The kernel's integral over a half-space, and its slope. Where walls meet, each fills a share of what is left.
            let left = 1.0 - reach;
            let fifth = left * left * left * left * left;
            let share = 0.5 * fifth * left * (1.0 + 3.0 * reach * (1.0 + reach));
            let slope = 0.75 * fifth * (1.0 + reach * (5.0 + 8.0 * reach));
            walls.gradient = walls.gradient * (1.0 - share) - wall.normal * (slope * (1.0 - walls.density));
            walls.density += share * (1.0 - walls.density);
            @if(moving_colliders)
            if tables.colliders[row].friction > walls.friction {
                walls.velocity = wall_velocity(entry.ring, row, entry.position);
            }
            walls.friction = max(walls.friction, tables.colliders[row].friction);
        }
    }
    return walls;
}
