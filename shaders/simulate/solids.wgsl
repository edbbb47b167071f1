// Each kind of collider, as the distance to its surface.

import package::compile::colliders::{SOLID_DEPTH, SOLID_HOLLOW, SOLID_MESH, SOLID_ROUNDED_BOX, is_outer};
import package::compile::tables::tables;
import package::scene::pose::{Pose, combine, pose_point, pose_vector, rotate_back, undo};
import package::simulate::distance_field::{field_cell_at, separation_in};
@if(has_depth) import package::simulate::host_inputs::plane_seen_at;
import package::simulate::triangles::separation_from;
import package::storage::actors::{FIRST_HOST_ACTOR, actor_at, seen_by, travel_with};
import package::storage::anchor::{SplitPoint, in_effect, offset_from};
import package::storage::host_rows::{SCENE_ORIGIN_ROW, host_vector};
import package::storage::rings::rings;

// A collider as one particle meets it.
struct Obstacle {
    row: u32,
    anchor: vec3f,
    from_world: Pose, // From that anchor.
    skin: f32, // Distances that differ by less than this are the same to an f32 here.
    clearance: f32, // Where the particle rests, above the surface.
    triangle: u32, // Of a mesh, or 0.
}

fn in_its_scene(ring: u32, row: u32, anchor: vec3f, position: vec3f) -> SplitPoint {
    @if(dynamic)
    if !is_outer(row) {
        return in_effect(ring, anchor, position);
    } else if tables.colliders[row].actor < FIRST_HOST_ACTOR {
        return SplitPoint(anchor - host_vector(SCENE_ORIGIN_ROW).xyz, position);
    }
    return SplitPoint(anchor, position);
}

// Measured from a collider's centre, in the space that the collider stands still in. One that moves is where the step
// leaves it.
fn from_center(ring: u32, row: u32, anchor: vec3f, position: vec3f) -> vec3f {
    let point = in_its_scene(ring, row, anchor, position);
    @if(moving_colliders)
    if tables.colliders[row].actor != 0 {
        return seen_by(actor_at(ring, tables.colliders[row].actor), point);
    }
    return offset_from(tables.colliders[row].center, point);
}

// How far a collider would take a point that was fixed to it, in the last `seconds` of the step.
fn travel_at(ring: u32, row: u32, anchor: vec3f, position: vec3f, seconds: f32) -> vec3f {
    if tables.colliders[row].actor == 0 {
        return vec3f();
    }
    let present = actor_at(ring, tables.colliders[row].actor);
    let travel = travel_with(present, offset_from(present.position, in_its_scene(ring, row, anchor, position)), seconds);
    @if(dynamic)
    if !is_outer(row) {
        return pose_vector(rings[ring].effect, travel);
    }
    return travel;
}

// For numbers of about this size.
fn skin_at(extent: f32) -> f32 {
    return 1e-5 + 1e-6 * extent;
}

// For a particle of this radius, about `extent` from its anchor.
fn obstacle_at(ring: u32, row: u32, anchor: vec3f, extent: f32, radius: f32) -> Obstacle {
    let collider = &tables.colliders[row];
    var from_world = collider.from_center;
    from_world.position = pose_point(from_world, from_center(ring, row, anchor, vec3f()));
    @if(moving_colliders)
    if collider.actor != 0 {
        from_world.rotation = combine(from_world.rotation, actor_at(ring, collider.actor).rotation * vec4f(-1, -1, -1, 1));
    }
    @if(dynamic)
    if !is_outer(row) {
        let to_effect = undo(rings[ring].effect);
        from_world.rotation = combine(from_world.rotation, to_effect.rotation);
        from_world.scale *= to_effect.scale;
    }
    // Far along a wide floor, only the coordinate across it has to be precise.
    let is_well_within = abs(from_world.position) + (extent + 1.0) * from_world.scale < collider.half_size;
    var largest = length(select(from_world.position, vec3f(), is_well_within));
    var skins = 1.0;
    @if(mesh_colliders)
    if collider.solid == SOLID_MESH {
        largest = max(largest, collider.radius);
        // A triangle has no inside to be pushed back out of, so rounding must never reach it.
        skins = 3.0;
    }
    let skin = skin_at(max(extent, largest / from_world.scale));
    return Obstacle(row, anchor, from_world, skin, radius + skins * skin, 0);
}

// A quick bound, to rule most colliders out. It holds for the last `seconds` of the step.
fn least_distance(ring: u32, row: u32, anchor: vec3f, position: vec3f, seconds: f32) -> f32 {
    let collider = &tables.colliders[row];
    let point = from_center(ring, row, anchor, position);
    var least = dot(collider.plane, vec4f(point, 1)) + collider.ball.w * distance(collider.ball.xyz, point);
    @if(moving_colliders)
    if collider.actor != 0 {
        let present = actor_at(ring, collider.actor);
        let moved = length(present.velocity) * seconds;
        least -= moved + length(present.spin) * seconds * (length(point) + moved);
        least = select(1e30, least, present.is_acting);
    }
    @if(dynamic)
    if !is_outer(row) {
        least *= rings[ring].effect.scale;
    }
    return least;
}

struct Surface {
    normal: vec3f,
    height: f32, // Of a point, above where the particle would rest.
    is_flat: bool,
}

// Of a mesh, it knows only the obstacle's triangle.
fn surface_near(obstacle: Obstacle, point: vec3f) -> Surface {
    let collider = &tables.colliders[obstacle.row];
    if collider.solid == SOLID_DEPTH {
        let seen = surface_seen(obstacle, point);
        return Surface(seen.normal, select(seen.height, 1e30, seen.height < -collider.radius), true);
    }
    let local = pose_point(obstacle.from_world, point);
    var surface = Surface(vec3f(0, 1, 0), local.y, true);
    if collider.solid == SOLID_ROUNDED_BOX || collider.solid == SOLID_HOLLOW {
        let beyond = abs(local) - collider.half_size;
        let outside = max(beyond, vec3f());
        let deepest = max(beyond.x, max(beyond.y, beyond.z));
        let face = select(select(vec3f(0, 0, 1), vec3f(1, 0, 0), beyond.x == deepest), vec3f(0, 1, 0), beyond.y == deepest);
        let normal = select(face, normalize(outside), deepest > 1e-15) * select(vec3f(1), vec3f(-1), local < vec3f());
        let side = select(1.0, -1.0, collider.solid == SOLID_HOLLOW);
        let is_flat = collider.radius == 0.0 && outside.x + outside.y + outside.z <= max(deepest, 0.0);
        surface = Surface(normal * side, (length(outside) + min(deepest, 0.0) - collider.radius) * side, is_flat);
    }
    @if(mesh_colliders)
    if collider.solid == SOLID_MESH {
        let apart = separation_from(obstacle.triangle, local, obstacle.skin * obstacle.from_world.scale);
        surface = Surface(apart.direction, apart.distance, apart.is_over_face);
    }
    return in_world(obstacle, surface);
}

fn in_world(obstacle: Obstacle, local: Surface) -> Surface {
    let normal = rotate_back(obstacle.from_world.rotation, local.normal);
    return Surface(normal, local.height / obstacle.from_world.scale - obstacle.clearance, local.is_flat);
}

// Of a whole mesh, to within about `tolerance`.
fn surface_of_mesh(obstacle: Obstacle, point: vec3f, tolerance: f32) -> Surface {
    let local = pose_point(obstacle.from_world, point);
    let apart = separation_in(field_cell_at(obstacle.row, local), local, tolerance * obstacle.from_world.scale);
    return in_world(obstacle, Surface(apart.direction, apart.distance, apart.is_over_face));
}

fn surface_seen(obstacle: Obstacle, point: vec3f) -> Surface {
    @if(has_depth) let plane = plane_seen_at(SplitPoint(obstacle.anchor, point), obstacle.row);
    @if(!has_depth) let plane = vec4f(0, 1, 0, 1e30);
    return Surface(plane.xyz, plane.w - obstacle.clearance, true);
}
