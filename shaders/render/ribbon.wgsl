// One band through an emitter's particles, in order of birth.
//
// It borrows a trail's slots: each particle's are the pieces of the curve from it to the one born before it.

import package::compile::tables::tables;
import package::compile::traits::{LOCAL, has};
import package::render::appearance::{motion_to_draw, premultiply};
import package::render::band::band_instance;
import package::render::camera::toward_eye;
import package::render::facing::{direction_or, side_seen};
import package::render::instance::{Axes, Instance};
import package::scene::pose::{combine, rotate};
import package::storage::particle::{Identity, color_of, identify, life_of, size_of};
import package::storage::rings::rings;
import package::storage::state::{ALONG, load_number, load_vector};
import package::storage::trail::{number_of, owner_of};

// A particle, as the band passes through it.
struct Knot {
    is_there: bool,
    position: vec3f,
    half_width: f32,
    color: vec4f,
    across: vec3f, // Zero if it faces the camera.
    share: f32, // Of the way through its burst, or negative in a stream.
    along: f32, // Its place on the sprite.
    age: f32,
}

fn knot_of(particle: Identity) -> Knot {
    let life = life_of(particle);
    if !life.alive {
        return Knot();
    }
    let motion = motion_to_draw(particle);
    let share = load_number(ALONG, particle.slot);
    var across = load_vector(ALONG + 1, particle.slot);
    if has(particle.emitter, LOCAL) {
        across = rotate(combine(rings[particle.ring].shown.rotation, rings[particle.ring].pose.rotation), across);
    }
    let half_width = 0.5 * size_of(particle, life, motion.velocity);
    let color = color_of(particle, life, motion.velocity);
    return Knot(true, motion.position, half_width, color, across, share, select(share, life.progress, share < 0.0), life.age);
}

// Of the particle that was born this many later.
fn knot_after(particle: Identity, births: i32) -> Knot {
    let plan = &rings[particle.ring].plan;
    let place = (particle.slot - plan.first_slot + 2 * plan.size + bitcast<u32>(births)) % plan.size;
    let other = identify(plan.first_slot + place);
    if other.younger != particle.younger - bitcast<u32>(births) {
        return Knot();
    }
    return knot_of(other);
}

// Each burst is a band of its own.
fn are_joined(newer: Knot, older: Knot) -> bool {
    let is_stream = newer.share < 0.0 && older.share < 0.0;
    return newer.is_there && older.is_there && (is_stream || (newer.share > older.share && older.share >= 0.0));
}

// The metres and the seconds between two knots, or zero if they are not joined.
fn gap_between(newer: Knot, older: Knot) -> vec2f {
    return select(vec2f(), vec2f(distance(newer.position, older.position), older.age - newer.age), are_joined(newer, older));
}

// Whether a stream's emitter jumped, or moved while it had no births, to judge by the gaps around this one.
fn is_break(gap: vec2f, around: vec2f, knot: Knot) -> bool {
    let has_jumped = gap.x * around.y > 8.0 * around.x * gap.y && around.x > 0.0;
    let has_paused = all(gap > vec2f(3, 6) * around);
    return knot.share < 0.0 && around.y > 0.0 && (has_jumped || has_paused);
}

// The curve from one knot to the next, and the way that it runs at each.
struct Span {
    start: Knot,
    end: Knot,
    leaving: vec3f,
    arriving: vec3f,
    is_smooth: bool,
}

// Halfway between the directions of two chords, and as long as the second, so that uneven knots make no loops.
fn way_between(other: vec3f, own: vec3f) -> vec3f {
    return direction_or(direction_or(other, vec3f()) + direction_or(own, vec3f()), vec3f()) * length(own);
}

struct Edge {
    position: vec3f,
    side: vec3f,
    color: vec4f,
    along: f32,
}

fn edge_at(span: Span, done: f32) -> Edge {
    let chord = span.end.position - span.start.position;
    let left = 1.0 - done;
    var position = mix(span.start.position, span.end.position, done);
    if span.is_smooth {
        position += ((span.leaving - chord) * left - (span.arriving - chord) * done) * (done * left);
    }
    let way = span.leaving * (left * (1.0 - 3.0 * done)) + span.arriving * (done * (1.0 - 3.0 * left)) + chord * (6.0 * done * left);
    let side = direction_or(mix(span.start.across, span.end.across, done), side_seen(way, position));
    let half_width = max(mix(span.start.half_width, span.end.half_width, done), 1e-6);
    return Edge(position, side * half_width, mix(span.start.color, span.end.color, done), mix(span.start.along, span.end.along, done));
}

// Its size is 0 if there is nothing to draw.
fn ribbon_piece(segment: Identity) -> Instance {
    let particle = owner_of(segment);
    let emitter = &tables.emitters[segment.emitter];
    // A loop, because a driver compiles `knot_of` again for each call.
    var knots: array<Knot, 4>;
    for (var index = 0; index < 4; index++) {
        knots[index] = knot_after(particle, 1 - index);
    }
    let newer = knots[0];
    let start = knots[1];
    let end = knots[2];
    let older = knots[3];
    if !are_joined(start, end) || all(start.position == end.position) {
        return Instance();
    }
    let gap = gap_between(start, end);
    let newer_gap = gap_between(newer, start);
    let older_gap = gap_between(end, older);
    if is_break(gap, max(newer_gap, older_gap), start) {
        return Instance();
    }
    let chord = end.position - start.position;
    let follows_newer = are_joined(newer, start) && !is_break(newer_gap, gap, start);
    let follows_older = are_joined(end, older) && !is_break(older_gap, gap, start);
    let leaving = way_between(select(chord, start.position - newer.position, follows_newer), chord);
    let arriving = way_between(select(chord, older.position - end.position, follows_older), chord);
    let span = Span(start, end, leaving, arriving, emitter.ribbon_is_smooth != 0);
    let near = edge_at(span, f32(number_of(segment)) / f32(emitter.trail_points));
    let far = edge_at(span, f32(number_of(segment) + 1) / f32(emitter.trail_points));

    let middle = 0.5 * (near.position + far.position);
    let reach = 0.5 * (far.position - near.position);
    // One that does not face the camera shows whichever of its faces is turned that way.
    let face = select(1.0, -1.0, dot(cross(near.side + far.side, reach), toward_eye(middle)) < 0.0);
    let axes = Axes(reach, near.side * face, far.side * face, premultiply(particle, far.color), vec2f(near.along, far.along));
    return band_instance(particle, life_of(particle), middle, length(near.side) + length(far.side), near.color, axes);
}
