// The colliders near a particle, for flocks to steer by and for liquids to rest on.

import package::compile::colliders::SOLID_MESH;
import package::compile::tables::tables;
import package::simulate::neighbors::grid::grid_anchor;
import package::simulate::solids::{Surface, least_distance, obstacle_at, surface_near, surface_of_mesh, travel_at};
import package::storage::rings::rings;

// The rows of the colliders that a ring's particles meet: the first, and the end.
fn wall_rows(ring: u32) -> vec2u {
    let rows = tables.emitters[rings[ring].plan.emitter].colliders;
    return vec2u(rows.x, rows.x + rows.y);
}

// Its height is at least `reach` if it is no nearer than that.
fn wall_near(ring: u32, row: u32, position: vec3f, reach: f32) -> Surface {
    let anchor = grid_anchor(ring);
    if least_distance(ring, row, anchor, position, 0) >= reach {
        return Surface(vec3f(), reach, false);
    }
    let obstacle = obstacle_at(ring, row, anchor, length(position), 0);
    @if(mesh_colliders)
    if tables.colliders[row].solid == SOLID_MESH {
        return surface_of_mesh(obstacle, position);
    }
    return surface_near(obstacle, position);
}

fn wall_velocity(ring: u32, row: u32, position: vec3f) -> vec3f {
    let seconds = tables.emitters[rings[ring].plan.emitter].step_seconds;
    return travel_at(ring, row, grid_anchor(ring), position, seconds) / seconds;
}
