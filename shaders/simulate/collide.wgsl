// Bends a step's path at the colliders in its way. Impacts are timed on the path's parabola, so a
// bounce does not depend on the step rate.

import package::compile::colliders::kills_on_contact;
import package::compile::tables::tables;
import package::simulate::forces::{NetForce, drift};
import package::simulate::slide::{FreePath, Supports, slide};
import package::simulate::sweep::{Contact, Segment, first_contact, is_buried, relative_to, share_before, travel_of, velocity_of};
import package::storage::particle::Identity;
import package::storage::state::{Bounce, Motion};

struct Impact {
    ago: f32, // Before the end of the step. Negative if there is none.
    motion: Motion, // Just after it.
    normal: vec3f,
    is_carried: bool, // Whether its emitter carried it there.
}

// One particle's step.
struct Trajectory {
    start: Motion,
    end: Motion,
    seconds: f32,
    bounce: Bounce, // The first contact, or the fatal one.
    impact: Impact, // The first, or the fatal one.
    killed: bool,
    is_rubbed: bool, // Whether it touched anything that has friction.
}

fn free_trajectory(start: Motion, net: NetForce, seconds: f32) -> Trajectory {
    let no_bounce = Bounce(-1, vec3f(), start.position);
    let no_impact = Impact(-1, Motion(), vec3f(), false);
    return Trajectory(start, drift(start, net, seconds), seconds, no_bounce, no_impact, false, false);
}

// What moves the particle. When it is carried, colliders only stop it: it neither bounces nor rubs.
const OWN_MOTION = 0u;
const CARRIED_BY_EMITTER = 1u;
const CARRIED_BY_EFFECT = 2u; // The effect's own colliders come along.

fn collide(particle: Identity, trajectory: ptr<function, Trajectory>, net: NetForce, mover: u32) {
    // In a narrow groove the bounces would never end, so after this many hits a particle slides on whatever it meets.
    const MOST_BOUNCES = 10;
    // Past this, it loses the rest of the step but stays outside.
    const MOST_HITS = 16;

    let grip = f32(mover == OWN_MOTION);
    var path = FreePath(trajectory.start, trajectory.end, trajectory.seconds, grip);
    var supports = Supports();
    for (var hits = 0; hits < MOST_HITS; hits++) {
        let chord = trajectory.end.position - path.start.position;
        let segment = Segment(path.start.position, chord, supports.newer.normal, mover == CARRIED_BY_EFFECT, path.seconds * grip);
        let contact = first_contact(particle, segment);
        if !contact.found {
            return;
        }
        let collider = &tables.colliders[contact.row];
        let kills = kills_on_contact(contact.row);
        let own_velocity = velocity_of(contact, path.seconds);
        trajectory.is_rubbed = trajectory.is_rubbed || collider.friction > 0.0;

        // On a slope, the support itself turns the pull towards a wall.
        var pressing = max(-dot(net.acceleration, contact.normal), 0.0);
        if supports.newer.found {
            pressing = max(pressing, dot(path.start.velocity - trajectory.end.velocity, contact.normal) / max(path.seconds, 1e-9));
        }
        // A bounce slower than this would be over within two steps.
        let step_seconds = tables.emitters[particle.emitter].step_seconds;
        let at_rest = sqrt(pressing * (pressing * step_seconds * step_seconds + 8.0 * contact.skin)) + 1e-3 * length(path.start.velocity);
        let is_slow = abs(dot(path.start.velocity - own_velocity, contact.normal)) <= at_rest || (mover != OWN_MOTION && !kills);
        let leans = contact.at_start && !is_buried(contact) && is_slow;

        if leans || (hits >= MOST_BOUNCES && !kills) {
            trajectory.end = slide(particle, &supports, contact, path);
            if !leans {
                trajectory.end.velocity = mix(trajectory.end.velocity, path.start.velocity, collider.restitution);
            }
        } else {
            let arrival = arrive(contact, path, trajectory.end, net);
            let approach = max(-dot(arrival.motion.velocity - own_velocity, contact.normal), 0.0);
            let velocity = rebound_velocity(arrival.motion.velocity - own_velocity, contact, grip, at_rest) + own_velocity;
            // The next sweep starts from the chord, which is known to be clear. The parabola may have passed a thin wall.
            let share = share_before(contact, chord);
            var on_chord = path.start.position + onto_plane(contact, chord * share, share);
            // The sweep takes the collider from where it is when the parabola arrives.
            on_chord += travel_of(contact) * (1.0 - arrival.left / max(path.seconds, 1e-12) - share);
            trajectory.end = drift(Motion(arrival.motion.position, velocity), net, arrival.left);
            path = FreePath(Motion(on_chord, velocity), trajectory.end, arrival.left, grip);
            supports = Supports();

            trajectory.killed = kills;
            if kills || (approach > at_rest && trajectory.impact.ago < 0.0) {
                trajectory.impact = Impact(path.seconds, path.start, contact.normal, mover != OWN_MOTION);
            }
        }

        if hits == 0 || trajectory.killed {
            trajectory.bounce.ago = path.seconds;
            trajectory.bounce.position = path.start.position;
        }
        if trajectory.killed {
            break;
        }
    }
    trajectory.end = path.start;
}

// A move over a share of the path, made to end on a contact's plane.
fn onto_plane(contact: Contact, moved: vec3f, share: f32) -> vec3f {
    return moved - contact.normal * (contact.start_height + dot(moved - travel_of(contact) * share, contact.normal));
}

struct Arrival {
    motion: Motion,
    left: f32, // Seconds of the step.
}

// Where the parabola from the start of the path to `end` meets a contact's plane.
fn arrive(contact: Contact, path: FreePath, end: Motion, net: NetForce) -> Arrival {
    let chord = end.position - path.start.position;
    // Under strong drag the path is nearer to a straight line than to a parabola.
    let launch = select(path.start.velocity * path.seconds, chord, net.drag * path.seconds > 0.5);
    var share = 0.0;
    if !is_buried(contact) {
        let rise = dot(relative_to(contact, launch), contact.normal);
        share = crossing(max(contact.start_height, 0.0), rise, dot(relative_to(contact, chord), contact.normal));
    }
    let moved = (launch + (chord - launch) * share) * share;
    let motion = Motion(path.start.position + onto_plane(contact, moved, share), mix(path.start.velocity, end.velocity, share));
    return Arrival(motion, path.seconds - path.seconds * share);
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

// There is no rebound slower than `at_rest`.
fn rebound_velocity(velocity: vec3f, contact: Contact, grip: f32, at_rest: f32) -> vec3f {
    let collider = &tables.colliders[contact.row];
    let outward = dot(velocity, contact.normal);
    let approach = max(-outward, 0.0);
    let elastic = approach * collider.restitution * grip;
    let rebound = select(0.0, elastic, elastic > at_rest);

    let along = velocity - contact.normal * outward;
    let loss = collider.friction * grip * (approach + rebound);
    // What rounding leaves of a head-on hit is no motion.
    let kept = select(1.0 - loss / length(along), 0.0, length(along) <= loss + 1e-6 * approach);
    return along * kept + contact.normal * (max(outward, 0.0) + rebound);
}
