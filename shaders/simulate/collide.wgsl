// Bends a step's path at the colliders in its way. Impacts are timed on the path's parabola, so a
// bounce does not depend on the step rate.

import package::common::particle::Identity;
import package::common::state::{Corner, Motion};
import package::common::tables::{emitters, rings};
import package::simulate::forces::{Pull, drift};
import package::simulate::solids::{
    Contact, Obstacle, SOLID_GRID, SOLID_HOLLOW, colliders, contact_with, is_buried, least_distance, obstacle_at, surface_near,
};

struct Impact {
    ago: f32, // Before the end of the step. Negative if there is none.
    motion: Motion, // Just after it.
    normal: vec3f,
}

// One particle's step.
struct Flight {
    start: Motion,
    end: Motion,
    seconds: f32,
    corner: Corner, // The first contact, or the fatal one.
    impact: Impact, // The first, or the fatal one.
    killed: bool,
}

fn free_flight(start: Motion, pull: Pull, seconds: f32) -> Flight {
    let no_corner = Corner(-1, vec3f(), start.position);
    return Flight(start, drift(start, pull, seconds), seconds, no_corner, Impact(-1, Motion(), vec3f()), false);
}

struct Hit {
    contact: Contact,
    obstacle: Obstacle,
    share: f32, // Of the time that is left.
}

fn collide(particle: Identity, flight: ptr<function, Flight>, pull: Pull) {
    // Enough for a corner of a box. Past it, the particle loses the rest of the step but stays outside.
    const MOST_HITS = 6;

    var here = flight.start;
    var left = flight.seconds;
    for (var hits = 0; hits < MOST_HITS; hits++) {
        let chord = flight.end.position - here.position;
        // Under strong drag the path is nearer to a straight line than to a parabola.
        let launch = select(here.velocity * left, chord, pull.drag * left > 0.5);
        let hit = first_hit(particle, here.position, flight.end.position, launch);
        if !hit.contact.found {
            return;
        }
        let collider = &colliders[hit.obstacle.row];
        let normal = hit.contact.normal;
        let skin = hit.obstacle.skin;

        // A bounce slower than this would be over within two steps.
        let pressing = max(-dot(pull.acceleration, normal), 0.0);
        let step_seconds = emitters[particle.emitter].step_seconds;
        let at_rest = sqrt(pressing * (pressing * step_seconds * step_seconds + 8.0 * skin)) + 1e-3 * length(here.velocity);
        let is_touching = hit.contact.at_start && !is_buried(hit.obstacle, hit.contact.start_height);
        let slides = is_touching && abs(dot(here.velocity, normal)) <= at_rest;
        if slides {
            flight.end = slide(hit, here, flight.end, left);
        } else {
            let moved = (launch + (chord - launch) * hit.share) * hit.share;
            here.position += moved - normal * (hit.contact.start_height + dot(moved, normal));
            here.velocity = mix(here.velocity, flight.end.velocity, hit.share);
            left -= left * hit.share;

            let approach = max(-dot(here.velocity, normal), 0.0);
            let rebound = select(0.0, approach * collider.restitution, approach * collider.restitution > at_rest);
            here.velocity = rub(here.velocity + normal * (approach + rebound), normal, collider.friction * (approach + rebound));
            flight.killed = collider.kills != 0;
            if flight.killed || (approach > at_rest && flight.impact.ago < 0.0) {
                flight.impact = Impact(left, here, normal);
            }
            flight.end = drift(here, pull, left);
        }

        if hits == 0 || flight.killed {
            flight.corner.ago = left;
            flight.corner.position = here.position;
        }
        if flight.killed {
            break;
        }
    }
    flight.end = here;
}

fn first_hit(particle: Identity, start: vec3f, goal: vec3f, launch: vec3f) -> Hit {
    let emitter = &emitters[particle.emitter];
    let extent = max(length(start), length(goal));
    var radius = emitter.collision_radius;
    @if(live) {
        radius *= rings[particle.ring].effect.scale;
    }
    let reach = distance(start, goal) + radius + 1e-4 * (1.0 + extent);

    var first = Hit(Contact(), Obstacle(), 2);
    for (var row = emitter.colliders.x; row < emitter.colliders.x + emitter.colliders.y; row++) {
        if least_distance(particle.ring, row, particle.anchor, start) > reach {
            continue;
        }
        let obstacle = obstacle_at(particle.ring, row, particle.anchor, extent, radius);
        let contact = contact_with(obstacle, start, goal);
        if contact.found {
            var share = 0.0;
            if !is_buried(obstacle, contact.start_height) {
                share = crossing(max(contact.start_height, 0.0), dot(launch, contact.normal), dot(goal - start, contact.normal));
            }
            if share < first.share {
                first = Hit(contact, obstacle, share);
            }
        }
    }
    return first;
}

// When a parabola comes down to 0, if it starts at `height` with slope `rise`, and has changed by `fall` at 1.
fn crossing(height: f32, rise: f32, fall: f32) -> f32 {
    let bend = fall - rise;
    let root = sqrt(max(rise * rise - 4.0 * bend * height, 0.0));
    if rise > 0.0 {
        return saturate((rise + root) / max(-2.0 * bend, 1e-30));
    }
    return saturate(2.0 * height / max(root - rise, 1e-30));
}

// Takes up to `loss` from the speed along the surface.
fn rub(velocity: vec3f, normal: vec3f, loss: f32) -> vec3f {
    let along = velocity - normal * dot(velocity, normal);
    return velocity - along * min(loss / max(length(along), 1e-30), 1.0);
}

// Keeps a path on the surface that it starts on.
fn slide(hit: Hit, here: Motion, goal: Motion, seconds: f32) -> Motion {
    let collider = &colliders[hit.obstacle.row];
    let normal = hit.contact.normal;
    let pressed = max(-dot(goal.velocity, normal), 0.0);
    let unrubbed = goal.velocity - normal * dot(goal.velocity, normal);
    if length(unrubbed) <= collider.friction * pressed + 1e-6 * pressed {
        return Motion(here.position + (here.velocity - normal * dot(here.velocity, normal)) * (0.5 * seconds), vec3f());
    }
    var end = Motion(goal.position, rub(unrubbed, normal, collider.friction * pressed));
    end.position -= normal * (hit.contact.start_height + dot(goal.position - here.position, normal));
    end.position += (end.velocity - unrubbed) * (0.5 * seconds);

    // A bowl curves up from under the path. In a mesh, a sharp turn is a wall, and is left to be hit.
    if collider.solid >= SOLID_HOLLOW {
        let surface = surface_near(hit.obstacle, end.position);
        if surface.height < 0.0 && (collider.solid < SOLID_GRID || dot(surface.normal, normal) > 0.8) {
            end.position -= surface.normal * surface.height;
            end.velocity -= surface.normal * dot(end.velocity, surface.normal);
        }
    }
    return end;
}
