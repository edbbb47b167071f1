// Steers each member of a flock by the three rules of Reynolds's boids, and away from colliders.
//
// Lengths are in radii and speeds in top speeds, so the same weights suit gnats and whales.

import package::compile::tables::tables;
import package::compile::traits::{FLOCKS, has};
import package::gpu::dispatch::{THREADS, Thread, item_of};
import package::simulate::neighbors::grid::{
    GridEntry, NeighborForce, entry_at, entry_count, find_more, position_at, scale_of, search_around, store_force,
    take_found, velocity_at, way_between,
};
import package::simulate::neighbors::walls::{wall_near, wall_rows};
import package::storage::rings::rings;

const PERSONAL_SPACE = 0.5;

@compute @workgroup_size(THREADS)
fn look_around(thread: Thread, @builtin(num_workgroups) groups: vec3u) {
    let own = item_of(thread, groups);
    if own >= entry_count() {
        return;
    }
    let entry = entry_at(own);
    let emitter = rings[entry.ring].plan.emitter;
    if !has(emitter, FLOCKS) {
        return;
    }

    var search = search_around(entry.position, entry.ring, entry.id);
    // It finds itself too.
    var seen = -1.0;
    var offsets = vec3f();
    var velocities = -entry.velocity;
    var crowding = vec3f();
    let radii_a_metre = 1.0 / search.radius;
    while find_more(&search) {
        while search.found != 0 {
            let other = take_found(&search);
            let offset = (position_at(other) - entry.position) * radii_a_metre;
            let distance = length(offset);
            seen += 1.0;
            offsets += offset;
            velocities += velocity_at(other);
            crowding += way_between(offset, distance, search.hash, own, other) * max(1.0 - distance / PERSONAL_SPACE, 0.0);
        }
    }

    // Separation is a sum where the others are means, so a flock can get only so dense.
    let neighbors = tables.emitters[emitter].neighbors;
    let top_speed = neighbors.max_speed * scale_of(entry.ring);
    let steps_a_second = 1.0 / tables.emitters[emitter].step_seconds;
    let pace = min(top_speed * radii_a_metre, 0.5 * steps_a_second);
    var acceleration = vec3f();
    if seen > 0.0 {
        acceleration = (0.5 * neighbors.cohesion * offsets / seen - 2.5 * neighbors.separation * crowding) * (top_speed * pace);
        acceleration += (velocities / seen - entry.velocity) * min(neighbors.alignment * pace, steps_a_second);
    }
    @if(colliders) {
        acceleration += neighbors.avoidance * swerve(entry, neighbors.avoid_distance * scale_of(entry.ring), top_speed);
    }
    store_force(own, NeighborForce(acceleration, vec2f(), vec3f()));
}

// Turns its path along each surface before it gets there, the harder the nearer it is.
fn swerve(entry: GridEntry, reach: f32, top_speed: f32) -> vec3f {
    // Of the reach. Steering needs only a rough distance, and to prove a closer one takes a search of a mesh's triangles.
    const TOLERANCE = 1.0 / 6.0;

    var sum = vec3f();
    let rows = wall_rows(entry.ring);
    for (var row = rows.x; row < rows.y; row++) {
        let wall = wall_near(entry.ring, row, entry.position, reach, TOLERANCE * reach);
        if wall.height >= reach {
            continue;
        }
        let nearness = saturate(1.0 - wall.height / reach);
        let approach = max(-dot(entry.velocity, wall.normal), 0.0);
        // Head on, any way along the surface will do.
        let along = entry.velocity + wall.normal * approach + 1e-3 * top_speed * cross(wall.normal, vec3f(0.48, 0.6, 0.64));
        let turning = 2.0 * approach * top_speed / max(wall.height, 0.2 * reach);
        let shyness = top_speed * top_speed / reach * nearness;
        sum += nearness * (wall.normal * (turning + shyness) + along / max(length(along), 1e-20) * (turning * approach / top_speed));
    }
    return sum;
}
