// Finds where a straight path first meets a collider. Every solid is a distance, so one search serves all.

import package::common::anchor::{SplitPoint, in_effect, offset_from};
import package::common::pose::{Pose, combine, pose_point, rotate_back, undo};
import package::common::tables::{FEW_FORCES, baked_at, rings};
@if(has_depth) import package::simulate::outside::plane_seen_at;

struct Collider {
    // With p measured from `center`, no point is nearer than
    // dot(plane, (p, 1)) + ball.w * distance(ball.xyz, p), which is quick to rule most out.
    plane: vec4f,
    ball: vec4f,
    from_center: Pose, // Into a space where it is centred and upright.
    half_size: vec3f, // A plane's is huge along it.
    radius: f32,
    grid_points: vec3u,
    first_sample: u32,
    center: vec3f,
    solid: u32,
    restitution: f32,
    friction: f32,
    kills: u32,
    is_outer: u32, // Whether it stays where it is when the particle's effect moves.
}

const SOLID_PLANE = 0u; // Below y = 0.
const SOLID_ROUNDED_BOX = 1u; // Boxes, spheres and capsules.
const SOLID_HOLLOW = 2u; // All but a rounded box.
const SOLID_GRID = 3u; // In units of the grid's cells.
const SOLID_DEPTH = 4u; // The host's depth buffer. Its radius is its thickness.

@if(few_colliders) @group(0) @binding(56) var<uniform> colliders: array<Collider, FEW_FORCES>;
@if(!few_colliders) @group(0) @binding(56) var<storage> colliders: array<Collider>;

// A collider as one particle meets it.
struct Obstacle {
    row: u32,
    anchor: vec3f,
    from_world: Pose, // From that anchor.
    skin: f32, // Distances that differ by less than this are the same to an f32 here.
    clearance: f32, // Where the particle rests, above the surface.
}

// Measured from a collider's centre, in the space that the collider stands still in.
fn from_center(ring: u32, row: u32, anchor: vec3f, position: vec3f) -> vec3f {
    var point = SplitPoint(anchor, position);
    @if(live)
    if colliders[row].is_outer == 0 {
        point = in_effect(ring, anchor, position);
    }
    return offset_from(colliders[row].center, point);
}

// For numbers of about this size.
fn skin_at(extent: f32) -> f32 {
    return 1e-5 + 1e-6 * extent;
}

// For a particle of this radius, about `extent` from its anchor.
fn obstacle_at(ring: u32, row: u32, anchor: vec3f, extent: f32, radius: f32) -> Obstacle {
    let collider = &colliders[row];
    var from_world = collider.from_center;
    from_world.position = pose_point(from_world, from_center(ring, row, anchor, vec3f()));
    @if(live)
    if collider.is_outer == 0 {
        let to_effect = undo(rings[ring].effect);
        from_world.rotation = combine(from_world.rotation, to_effect.rotation);
        from_world.scale *= to_effect.scale;
    }
    // Far along a wide floor, only the coordinate across it has to be precise.
    let is_well_within = abs(from_world.position) + (extent + 1.0) * from_world.scale < collider.half_size;
    let skin = skin_at(max(extent, length(select(from_world.position, vec3f(), is_well_within)) / from_world.scale));
    return Obstacle(row, anchor, from_world, skin, radius + skin);
}

// A quick bound, to rule most colliders out.
fn least_distance(ring: u32, row: u32, anchor: vec3f, position: vec3f) -> f32 {
    let collider = &colliders[row];
    let point = from_center(ring, row, anchor, position);
    var least = dot(collider.plane, vec4f(point, 1)) + collider.ball.w * distance(collider.ball.xyz, point);
    @if(live)
    if collider.is_outer == 0 {
        least *= rings[ring].effect.scale;
    }
    return least;
}

struct Surface {
    normal: vec3f,
    height: f32, // Of a point, above where the particle would rest.
}

fn surface_near(obstacle: Obstacle, point: vec3f) -> Surface {
    let collider = &colliders[obstacle.row];
    if collider.solid == SOLID_DEPTH {
        let seen = surface_seen(obstacle, point);
        return Surface(seen.normal, select(seen.height, 1e30, seen.height < -collider.radius));
    }
    let local = pose_point(obstacle.from_world, point);
    var surface = Surface(vec3f(0, 1, 0), local.y);
    if collider.solid == SOLID_ROUNDED_BOX || collider.solid == SOLID_HOLLOW {
        let beyond = abs(local) - collider.half_size;
        let outside = max(beyond, vec3f());
        let deepest = max(beyond.x, max(beyond.y, beyond.z));
        let face = select(select(vec3f(0, 0, 1), vec3f(1, 0, 0), beyond.x == deepest), vec3f(0, 1, 0), beyond.y == deepest);
        let normal = select(face, normalize(outside), deepest > 1e-15) * select(vec3f(1), vec3f(-1), local < vec3f());
        let side = select(1.0, -1.0, collider.solid == SOLID_HOLLOW);
        surface = Surface(normal * side, (length(outside) + min(deepest, 0.0) - collider.radius) * side);
    }
    @if(grids)
    if collider.solid == SOLID_GRID {
        surface = surface_of_grid(collider.first_sample, collider.grid_points, local);
    }
    let normal = rotate_back(obstacle.from_world.rotation, surface.normal);
    return Surface(normal, surface.height / obstacle.from_world.scale - obstacle.clearance);
}

fn surface_seen(obstacle: Obstacle, point: vec3f) -> Surface {
    @if(has_depth) let plane = plane_seen_at(SplitPoint(obstacle.anchor, point), obstacle.row);
    @if(!has_depth) let plane = vec4f(0, 1, 0, 1e30);
    return Surface(plane.xyz, plane.w - obstacle.clearance);
}

// Each sample holds the distances at four grid points, so two give a cell's corners.
fn surface_of_grid(first_sample: u32, points: vec3u, local: vec3f) -> Surface {
    // Blended distances do not reach zero at the triangles, but always get below this: half of a cell's diagonal.
    const SHELL = 0.87;

    let last = vec3f(points - 1);
    let inside = clamp(local + 0.5 * last, vec3f(), last);
    let cell = min(vec3u(inside), points - 2);
    let share = inside - vec3f(cell);
    let index = first_sample + cell.x + points.x * (cell.y + points.y * cell.z);
    let near = baked_at(index);
    let far = baked_at(index + points.x * points.y);

    let square = mix(near, far, share.z);
    let weights = vec4f(1.0 - share.x, share.x, 1.0 - share.x, share.x) * vec4f(1.0 - share.yy, share.yy);
    let slope = vec3f(
        mix(square.y - square.x, square.w - square.z, share.y),
        mix(square.z - square.x, square.w - square.y, share.x),
        dot(far - near, weights),
    );
    let outside = local + 0.5 * last - inside;
    let normal = select(vec3f(0, 1, 0), normalize(slope), dot(slope, slope) > 1e-12);
    return Surface(normal, length(vec4f(outside, dot(square, weights))) - SHELL);
}

// In cells. A grid's blended surface is bumpy, so a path that slides along it may dip a little.
const DIP = 0.1;

// The surface itself is one skin below where a particle rests, and one born on it is not inside.
fn is_buried(obstacle: Obstacle, height: f32) -> bool {
    let bumps = select(0.0, 2.0 * DIP / obstacle.from_world.scale, colliders[obstacle.row].solid == SOLID_GRID);
    return height < -2.0 * obstacle.skin - bumps;
}

// The plane that touches the collider where the path meets it.
struct Contact {
    found: bool,
    at_start: bool,
    normal: vec3f,
    start_height: f32, // Above that plane. Negative if the path starts inside.
}

fn contact_with(obstacle: Obstacle, start: vec3f, goal: vec3f) -> Contact {
    let chord = goal - start;
    @if(has_depth)
    if colliders[obstacle.row].solid == SOLID_DEPTH {
        let seen = surface_seen(obstacle, goal);
        let height = seen.height - dot(chord, seen.normal);
        let is_hit = seen.height < -0.5 * obstacle.skin && height > -colliders[obstacle.row].radius;
        return Contact(is_hit, height <= obstacle.skin, seen.normal, height);
    }
    var surface = surface_near(obstacle, start);
    if surface.height > length(chord) {
        return Contact();
    }
    let solid = colliders[obstacle.row].solid;
    if surface.height <= obstacle.skin {
        let height = select(max(surface.height, 0.0), surface.height, is_buried(obstacle, surface.height));
        if height + dot(chord, surface.normal) < -0.5 * obstacle.skin {
            return Contact(true, true, surface.normal, surface.height);
        }
        if solid < SOLID_HOLLOW {
            return Contact();
        }
    }
    @if(grids)
    if solid == SOLID_GRID {
        return march(obstacle, start, chord, surface);
    }

    // Newton's method never passes the surface if it comes from outside the convex side.
    var share = 0.0;
    if solid == SOLID_HOLLOW {
        share = 1.0;
        surface = surface_near(obstacle, goal);
        if surface.height >= -0.5 * obstacle.skin {
            return Contact();
        }
    }
    for (var tries = 0; tries < 24; tries++) {
        let slope = dot(chord, surface.normal);
        share -= surface.height / slope;
        if slope >= 0.0 || share > 1.0 {
            break;
        }
        surface = surface_near(obstacle, start + chord * share);
        if abs(surface.height) <= obstacle.skin {
            return Contact(true, false, surface.normal, surface.height - share * dot(chord, surface.normal));
        }
    }
    return Contact();
}

fn march(obstacle: Obstacle, start: vec3f, chord: vec3f, at_start: Surface) -> Contact {
    // In cells.
    const SHORTEST_STRIDE = 0.15;
    const MOST_STRIDES = 400;

    let cell = 1.0 / obstacle.from_world.scale;
    var surface = at_start;
    var share = 0.0;
    for (var strides = 1; share < 1.0; strides++) {
        share = min(share + max(0.9 * surface.height, SHORTEST_STRIDE * cell) / max(length(chord), 1e-20), 1.0);
        surface = surface_near(obstacle, start + chord * share);
        let slope = dot(chord, surface.normal);
        if surface.height < -DIP * cell && slope < 0.0 {
            return Contact(true, false, surface.normal, max(surface.height - share * slope, 0.0));
        }
        // Better to stop short than to go on blind.
        if strides == MOST_STRIDES {
            return Contact(true, false, -normalize(chord), share * length(chord));
        }
    }
    return Contact();
}
