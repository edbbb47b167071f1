// Keeps a path on the surfaces that it leans on: one plane, the crease between two, or the corner of three.

import package::compile::colliders::SOLID_HOLLOW;
import package::compile::tables::tables;
import package::simulate::solids::{obstacle_at, surface_near};
import package::simulate::sweep::{Contact, collision_radius, sinks, travel_of, velocity_of};
import package::storage::particle::Identity;
import package::storage::state::Motion;

// The two latest surfaces that a path has been found to lean on.
struct Supports {
    newer: Contact,
    older: Contact,
}

// The rest of a step, as it would go with nothing in the way.
struct FreePath {
    start: Motion,
    end: Motion,
    seconds: f32,
    grip: f32, // Scales friction.
}

// Adds a support, and returns where the path ends if it enters none of them.
fn slide(particle: Identity, supports: ptr<function, Supports>, contact: Contact, path: FreePath) -> Motion {
    let earlier = *supports;
    *supports = Supports(contact, earlier.newer);
    // The new one alone, and then its crease with each of the others.
    var partner = Contact();
    for (var tries = 0; tries < 3; tries++) {
        let end = slide_along(Supports(contact, partner), path);
        let chord = end.position - path.start.position;
        let enters_newer = tries != 1 && earlier.newer.found && sinks(earlier.newer, chord);
        let enters_older = tries != 2 && earlier.older.found && sinks(earlier.older, chord);
        if !enters_newer && !enters_older {
            if partner.found {
                supports.older = partner;
            }
            return follow_bowls(particle, Supports(contact, partner), path, end);
        }
        partner = earlier.newer;
        if tries == 1 {
            partner = earlier.older;
        }
    }
    // In a corner, it goes with whichever side moves least.
    var slowest = contact;
    @if(moving_colliders) {
        if earlier.newer.found && length(earlier.newer.travel) < length(slowest.travel) {
            slowest = earlier.newer;
        }
        if earlier.older.found && length(earlier.older.travel) < length(slowest.travel) {
            slowest = earlier.older;
        }
    }
    return Motion(path.start.position + travel_of(slowest), velocity_of(slowest, path.seconds));
}

// How far to push along each of two normals, to gain `lacking` along each.
fn pushes(pair: Supports, lacking: vec2f) -> vec2f {
    let cosine = dot(pair.newer.normal, pair.older.normal);
    let across = pair.older.normal - pair.newer.normal * cosine;
    let sine_squared = dot(across, across);
    // Parallel planes have no crease.
    let second = select(0.0, (lacking.y - cosine * lacking.x) / sine_squared, sine_squared > 1e-7);
    return vec2f(lacking.x - cosine * second, second);
}

fn along_normals(pair: Supports, vector: vec3f) -> vec2f {
    return vec2f(dot(vector, pair.newer.normal), dot(vector, pair.older.normal));
}

fn pushed(pair: Supports, vector: vec3f, amounts: vec2f) -> vec3f {
    return vector + pair.newer.normal * amounts.x + pair.older.normal * amounts.y;
}

// The nearest vector whose parts along the normals are `-heights`.
fn projected(pair: Supports, vector: vec3f, heights: vec2f) -> vec3f {
    return pushed(pair, vector, pushes(pair, -heights - along_normals(pair, vector)));
}

// The travel that keeps to both, and is otherwise that of the one with more friction.
fn shared_travel(pair: Supports) -> vec3f {
    @if(!moving_colliders) return vec3f();
    @if(moving_colliders) {
        let older_grips = pair.older.found && tables.colliders[pair.older.row].friction > tables.colliders[pair.newer.row].friction;
        let advances = vec2f(dot(pair.newer.travel, pair.newer.normal), dot(pair.older.travel, pair.older.normal));
        return projected(pair, select(pair.newer.travel, pair.older.travel, older_grips), -advances);
    }
}

// It slides in the frame in which both supports stand still.
fn slide_along(pair: Supports, path: FreePath) -> Motion {
    @if(!moving_colliders) return slide_along_still(pair, path);
    @if(moving_colliders) {
        let travel = shared_travel(pair);
        let velocity = travel / max(path.seconds, 1e-12);
        var seen = path;
        seen.start.velocity -= velocity;
        seen.end = Motion(path.end.position - travel, path.end.velocity - velocity);
        let end = slide_along_still(pair, seen);
        return Motion(end.position + travel, end.velocity + velocity);
    }
}

fn slide_along_still(pair: Supports, path: FreePath) -> Motion {
    var heights = vec2f(pair.newer.start_height, pair.older.start_height);
    // In a slot that it only just fits, to leave one side is to enter the other.
    if dot(pair.newer.normal, pair.older.normal) < -0.9999 {
        heights = vec2f();
    }
    let impulses = pushes(pair, -along_normals(pair, path.end.velocity));
    let pressed = max(impulses, vec2f());
    let unrubbed = pushed(pair, path.end.velocity, impulses);
    let loss = path.grip * dot(pressed, vec2f(tables.colliders[pair.newer.row].friction, tables.colliders[pair.older.row].friction));

    if length(unrubbed) <= loss + 1e-6 * (pressed.x + pressed.y) {
        // Rounding must not move one that is at rest.
        let depths = select(vec2f(), heights, heights < -0.25 * vec2f(pair.newer.skin, pair.older.skin));
        return Motion(path.start.position + projected(pair, path.start.velocity * (0.5 * path.seconds), depths), vec3f());
    }
    let rubbed_off = unrubbed * (loss / length(unrubbed));
    let chord = projected(pair, path.end.position - path.start.position, heights) - rubbed_off * (0.5 * path.seconds);
    return Motion(path.start.position + chord, unrubbed - rubbed_off);
}

// A bowl curves up from under a path along its tangent.
fn follow_bowls(particle: Identity, pair: Supports, path: FreePath, straight: Motion) -> Motion {
    let start = path.start.position;
    let velocity = shared_travel(pair) / max(path.seconds, 1e-12);
    var end = straight;
    for (var tries = 0; tries < 3; tries++) {
        let bent = Supports(tangent_near(particle, pair.newer, start, end.position), tangent_near(particle, pair.older, start, end.position));
        let heights = vec2f(bent.newer.start_height, bent.older.start_height);
        if all(heights == vec2f()) {
            break;
        }
        end = Motion(end.position + projected(bent, vec3f(), heights), projected(bent, end.velocity - velocity, vec2f()) + velocity);
    }
    return end;
}

// A support as seen from the end of the path, with a height of 0 unless that is inside it.
fn tangent_near(particle: Identity, support: Contact, start: vec3f, end: vec3f) -> Contact {
    var tangent = support;
    tangent.start_height = 0.0;
    if support.found && tables.colliders[support.row].solid == SOLID_HOLLOW {
        let extent = max(length(start), length(end));
        let surface = surface_near(obstacle_at(particle.ring, support.row, particle.anchor, extent, collision_radius(particle)), end);
        tangent.normal = surface.normal;
        tangent.start_height = select(0.0, surface.height, surface.height < -0.1 * support.skin);
    }
    return tangent;
}
