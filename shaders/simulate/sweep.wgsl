// Finds where a straight path first meets a collider.
//
// Planes, rounded boxes and a mesh's triangles are all convex, and each is a distance, so one search serves them all.

import package::compile::colliders::{SOLID_DEPTH, SOLID_HOLLOW, SOLID_MESH, is_outer};
import package::compile::tables::tables;
import package::compile::traits::{FOAM, LIQUID, has, has_more};
import package::scene::pose::{pose_point, pose_vector};
import package::simulate::distance_field::{field_cell_at, least_distance_in};
import package::simulate::solids::{Obstacle, Surface, least_distance, obstacle_at, surface_near, surface_seen, travel_at};
import package::simulate::triangles::{TriangleSearch, nearest_triangle, next_triangle, node_at};
import package::storage::particle::Identity;
import package::storage::rings::rings;

struct Segment {
    start: vec3f,
    chord: vec3f,
    ground: vec3f, // The normal of what it slides on, or zero.
    meets_only_outer: bool,
    seconds: f32, // For which colliders move meanwhile.
}

// The plane that touches a collider where a segment meets it.
struct Contact {
    found: bool,
    at_start: bool, // Whether the segment starts on that plane.
    is_flat: bool, // On a face, and not on an edge or a curve.
    normal: vec3f,
    start_height: f32, // Above that plane. Negative if the segment starts inside.
    row: u32,
    skin: f32,
    travel: vec3f, // Of the collider there, while the segment lasts.
}

// A move that takes as long as the segment, as the collider sees it.
fn relative_to(contact: Contact, moved: vec3f) -> vec3f {
    return moved - travel_of(contact);
}

fn travel_of(contact: Contact) -> vec3f {
    @if(moving_colliders) return contact.travel;
    @if(!moving_colliders) return vec3f();
}

fn velocity_of(contact: Contact, seconds: f32) -> vec3f {
    @if(moving_colliders) return contact.travel / max(seconds, 1e-12);
    @if(!moving_colliders) return vec3f();
}

// In skins. Colliders that are meant to be flush differ by less, so a sliding particle steps over a lip this high.
const STEP_HEIGHT = 12.0;

fn collision_radius(particle: Identity) -> f32 {
    @if(dynamic) return tables.emitters[particle.emitter].collision_radius * rings[particle.ring].effect.scale;
    @if(!dynamic) return tables.emitters[particle.emitter].collision_radius;
}

fn first_contact(particle: Identity, segment: Segment) -> Contact {
    let rows = tables.emitters[particle.emitter].colliders;
    let extent = max(length(segment.start), length(segment.start + segment.chord));
    let radius = collision_radius(particle);
    let reach = length(segment.chord) + radius + 1e-4 * (1.0 + extent);

    var first = RankedContact(Contact(), 1);
    for (var row = rows.x; row < rows.x + rows.y; row++) {
        let is_left_out = segment.meets_only_outer && !is_outer(row);
        if is_left_out || least_distance(particle.ring, row, particle.anchor, segment.start, segment.seconds) > reach {
            continue;
        }
        var obstacle = obstacle_at(particle.ring, row, particle.anchor, extent, radius);
        // A collider that moves is swept in its own frame.
        var seen = segment;
        var travel = vec3f();
        @if(moving_colliders) {
            travel = travel_at(particle.ring, row, particle.anchor, segment.start, segment.seconds);
            seen.start += travel;
            seen.chord -= travel;
        }
        @if(mesh_colliders) var search = triangles_near(obstacle, seen);
        @if(mesh_colliders)
        if search.end != 0 && takes_short_steps(particle) {
            let last = surface_at_end(obstacle, seen);
            // No triangle is near enough to be crossed, so only where it ends up matters.
            if length(seen.chord) < last.height + obstacle.clearance {
                var contact = contact_at_end(obstacle, last, seen.chord);
                contact.travel = travel;
                keep_if_first(&first, contact, segment.chord);
                continue;
            }
        }
        loop {
            @if(mesh_colliders) {
                obstacle.triangle = next_triangle(&search, max(first.rank, 0.0));
                if obstacle.triangle == 0 && tables.colliders[row].solid == SOLID_MESH {
                    break;
                }
            }
            var contact = contact_past_lips(obstacle, seen);
            contact.travel = travel;
            keep_if_first(&first, contact, segment.chord);
            if obstacle.triangle == 0 {
                break;
            }
        }
    }
    return first.contact;
}

// A liquid takes dozens of steps in a frame, and each lasts as long as the longest search in it.
fn takes_short_steps(particle: Identity) -> bool {
    return has(particle.emitter, LIQUID) || has_more(particle.emitter, FOAM);
}

// Of a whole mesh. It is out of reach if the segment can neither touch nor cross it.
fn surface_at_end(mesh: Obstacle, segment: Segment) -> Surface {
    let end = segment.start + segment.chord;
    let reach = max(mesh.clearance, length(segment.chord)) * mesh.from_world.scale;
    var nearest = mesh;
    nearest.triangle = nearest_triangle(tables.colliders[mesh.row].tree, pose_point(mesh.from_world, end), reach);
    if nearest.triangle == 0 {
        return Surface(vec3f(), 1e30, false);
    }
    return surface_near(nearest, end);
}

// With the plane that touches a surface where a chord ends, if it ends under it.
fn contact_at_end(obstacle: Obstacle, surface: Surface, chord: vec3f) -> Contact {
    let skin = obstacle.skin;
    let height = surface.height - dot(chord, surface.normal);
    return Contact(surface.height < -0.5 * skin, height <= skin, surface.is_flat, surface.normal, height, obstacle.row, skin, vec3f());
}

struct RankedContact {
    contact: Contact,
    rank: f32,
}

fn keep_if_first(first: ptr<function, RankedContact>, contact: Contact, chord: vec3f) {
    let rank = rank_of(contact, chord);
    if contact.found && (rank < first.rank || !first.contact.found) {
        *first = RankedContact(contact, rank);
    }
}

// It finds none unless the obstacle is a mesh.
fn triangles_near(obstacle: Obstacle, segment: Segment) -> TriangleSearch {
    let collider = &tables.colliders[obstacle.row];
    let start = pose_point(obstacle.from_world, segment.start);
    let chord = pose_vector(obstacle.from_world, segment.chord);
    let margin = (obstacle.clearance + obstacle.skin) * obstacle.from_world.scale;
    if collider.solid != SOLID_MESH || least_distance_in(field_cell_at(obstacle.row, start)) > length(chord) + margin {
        return TriangleSearch();
    }
    return TriangleSearch(collider.tree, node_at(collider.tree).after, start, chord, margin);
}

// The lowest goes first. At a seam the face underfoot must, or the path dips into the hidden side of the next collider.
fn rank_of(contact: Contact, chord: vec3f) -> f32 {
    if is_buried(contact) {
        return contact.start_height - 3.0;
    }
    if contact.at_start {
        return select(-1.0, -2.0, contact.is_flat);
    }
    return share_before(contact, chord);
}

// How much of the segment lies before the contact.
fn share_before(contact: Contact, chord: vec3f) -> f32 {
    return saturate(contact.start_height / max(-dot(relative_to(contact, chord), contact.normal), 1e-30));
}

// A solid's surface is one skin below where a particle rests, and one born on it is not inside. Nor is one that
// has slid into a lip.
fn is_buried(contact: Contact) -> bool {
    return contact.start_height < -select(STEP_HEIGHT, 2.0, contact.is_flat) * contact.skin;
}

// Whether a move takes a particle into a contact's plane by more than rounding could.
fn sinks(contact: Contact, chord: vec3f) -> bool {
    let rise = dot(relative_to(contact, chord), contact.normal);
    let leeway = select(0.0, 0.5 * contact.skin, contact.at_start);
    return (rise < -0.2 * contact.skin || is_buried(contact)) && contact.start_height + rise < -leeway;
}

// A sliding particle that meets an edge tries again a step higher.
fn contact_past_lips(obstacle: Obstacle, segment: Segment) -> Contact {
    var contact: Contact;
    var lift = vec3f();
    for (var tries = 0; tries < 2; tries++) {
        var met = contact_with(obstacle, segment.start + lift, segment.chord);
        met.start_height -= dot(lift, met.normal);
        if tries == 0 || !met.found || met.is_flat {
            contact = met;
        }
        if !contact.found || contact.is_flat || is_buried(contact) || all(segment.ground == vec3f()) {
            break;
        }
        lift = segment.ground * (STEP_HEIGHT * obstacle.skin);
    }
    return contact;
}

fn contact_with(obstacle: Obstacle, start: vec3f, chord: vec3f) -> Contact {
    let skin = obstacle.skin;
    @if(has_depth)
    if tables.colliders[obstacle.row].solid == SOLID_DEPTH {
        var contact = contact_at_end(obstacle, surface_seen(obstacle, start + chord), chord);
        contact.found = contact.found && contact.start_height > -tables.colliders[obstacle.row].radius;
        return contact;
    }
    var surface = surface_near(obstacle, start);
    if surface.height > length(chord) + skin {
        return Contact();
    }
    let is_hollow = tables.colliders[obstacle.row].solid == SOLID_HOLLOW;
    var share = 0.0;
    var touch = Contact(surface.height <= skin, true, surface.is_flat, surface.normal, surface.height, obstacle.row, skin, vec3f());
    if touch.found {
        let does_sink = sinks(touch, chord);
        if does_sink && (touch.is_flat || is_hollow) {
            return touch;
        }
        if !does_sink && !is_hollow {
            return Contact();
        }
    }

    // Newton's method never passes the surface if it comes from the convex side.
    if is_hollow {
        share = 1.0;
        touch.found = false;
        surface = surface_near(obstacle, start + chord);
        if surface.height >= -0.5 * skin {
            return Contact();
        }
    }
    for (var tries = 0; tries < 32; tries++) {
        let slope = dot(chord, surface.normal);
        let start_height = surface.height - share * slope;
        let here = Contact(true, start_height <= skin, surface.is_flat, surface.normal, start_height, obstacle.row, skin, vec3f());
        let is_touching = surface.height <= skin && (!is_hollow || surface.height >= -skin);
        if is_touching && (is_hollow || (here.is_flat && sinks(here, chord))) {
            return here;
        }
        if is_touching && !touch.found {
            touch = here;
        }
        // To graze an edge is not to hit it: the path must go on into the skin. Otherwise each seam would be a bump.
        if touch.found && surface.height <= 3e-6 - skin {
            return touch;
        }
        share -= (surface.height + select(0.0, 1.5 * skin, touch.found)) / slope;
        if slope >= 0.0 || share > 1.0 {
            break;
        }
        surface = surface_near(obstacle, start + chord * share);
    }
    return Contact();
}
