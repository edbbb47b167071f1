// Gives a newborn particle its moment of birth, its place and its velocity.

import package::compile::curves::{CURVE_SPEED, number_at};
import package::compile::emitters::{
    FROM_CODE, FROM_SCHEDULE, SHAPE_ANIMATED, SHAPE_ANNULUS, SHAPE_BALL, SHAPE_HOST, SHAPE_SPHERE, SHAPE_TRIANGLES,
};
import package::compile::tables::tables;
import package::compile::traits::{ATTACHED, DIRECTED_SPEED, INHERITS_VELOCITY, LOCAL, RIBBON, has, has_more};
import package::gpu::random::{FOR_DIRECTION, FOR_SPEED, FOR_SPREAD, random, random_direction, random_on_cap};
import package::scene::pose::{Pose, compose, pose_point, pose_vector, rotate, undo};
import package::simulate::events::{events_before, load_event};
import package::simulate::path::{anchor_for, emitter_moves, leg_at, outer_pose, pose_on, velocity_of_point};
import package::simulate::schedule::{WHOLE, firings_in, train_at, train_count};
import package::simulate::shapes::{ShapePoint, sample_shape, wander_at};
import package::storage::anchor::{anchor_near, measured_from};
import package::storage::host_rows::request_at;
import package::storage::particle::{Identity, birth_by_place, factor_at_birth, hash_of};
import package::storage::rings::rings;
import package::storage::state::Motion;

struct Origin {
    anchor: vec3f,
    pose: Pose,
    velocity: vec3f,
    age: f32, // At the end of this step. Each birth has its own time inside it, so that streams do not clump.
    normal: vec3f, // Of the surface that it is on, or zero.
    color: vec3f,
    birth: vec2u,
    record: u32, // The place of its parent's.
    in_burst: vec2u, // Its place among those born at one moment, and their count.
}

struct Newborn {
    particle: Identity,
    motion: Motion,
    age: f32,
    tint: vec4f,
    normal: vec3f,
    record: u32,
    on_ribbon: vec4f, // As the columns of ALONG have it.
}

fn emit(slot_holder: Identity) -> Newborn {
    var particle = slot_holder;
    let emitter = &tables.emitters[particle.emitter];
    @if(anchored) {
        particle.anchor = rings[particle.ring].anchor;
    }
    let origin = origin_of(particle);
    particle.anchor = origin.anchor;
    particle.birth = origin.birth;
    particle.hash = hash_of(origin.birth, particle.ring);
    let is_strung = has_more(particle.emitter, RIBBON) && origin.in_burst.y > 1;
    let share = select(-1.0, f32(origin.in_burst.x) / f32(max(origin.in_burst.y, 2) - 1), is_strung);
    var sample = sample_shape(particle, share, origin.age);
    if is_strung {
        sample.offset += emitter.ribbon_wander * wander_at(share, hash_of(origin.birth - vec2u(origin.in_burst.x, 0), particle.ring));
    }

    var direction = emitter.direction;
    let is_outward = all(direction == vec3f());
    if is_outward {
        let any_way = random_direction(particle.hash, FOR_DIRECTION);
        direction = select(normalize(sample.outward), any_way, length(sample.outward) < 1e-15);
    }
    if emitter.spread > 0.0 {
        direction = basis_around(direction) * random_on_cap(particle.hash, FOR_SPREAD, emitter.spread);
    }
    var speed = number_at(emitter.speed, CURVE_SPEED, random(particle.hash, FOR_SPEED));
    if has_more(particle.emitter, DIRECTED_SPEED) {
        speed *= factor_at_birth(particle, emitter.speed_factor, rings[particle.ring].step, origin.age).x;
    }
    var velocity = pose_vector(origin.pose, direction * speed);
    if is_outward && dot(velocity, origin.normal) < 0.0 {
        velocity = reflect(velocity, normalize(origin.normal));
    }
    if has(particle.emitter, INHERITS_VELOCITY) {
        var inherited = origin.velocity;
        @if(!children)
        if emitter.source == FROM_SCHEDULE {
            inherited = velocity_of_point(particle, origin.age, sample.offset);
        }
        @if(host_shapes || baked_shapes) { inherited += pose_vector(origin.pose, sample.velocity); }
        velocity += inherited * emitter.inherit_velocity;
    }
    let motion = Motion(pose_point(origin.pose, sample.offset), velocity);
    let tint = sample.color * vec4f(origin.color, 1);
    let across = select(rotate(origin.pose.rotation, emitter.ribbon_across), emitter.ribbon_across, has(particle.emitter, LOCAL));
    return Newborn(particle, motion, origin.age, tint, surface_normal(particle, origin, sample), origin.record, vec4f(share, across));
}

fn surface_normal(particle: Identity, origin: Origin, sample: ShapePoint) -> vec3f {
    let shape = tables.emitters[particle.emitter].shape;
    let is_a_mesh = shape == SHAPE_TRIANGLES || shape == SHAPE_ANIMATED || shape == SHAPE_HOST;
    var normal = select(vec3f(), sample.outward, shape == SHAPE_BALL || shape == SHAPE_SPHERE || is_a_mesh);
    normal = select(normal, vec3f(0, 1, 0), shape == SHAPE_ANNULUS);
    normal = select(origin.normal, pose_vector(origin.pose, normal), all(origin.normal == vec3f()));
    return select(normal, pose_vector(undo(origin.pose), normal), has(particle.emitter, LOCAL));
}

fn origin_of(particle: Identity) -> Origin {
    let ring = &rings[particle.ring];
    var origin = Origin(particle.anchor, ring.pose, vec3f(), 0, vec3f(), vec3f(1), birth_by_place(particle.ring, particle.younger), 0, vec2u(0, 1));
    @if(children) {
        descend(particle, &origin);
    }
    @if(!children) {
        @if(dynamic)
        if tables.emitters[particle.emitter].source == FROM_CODE {
            take_request(particle, &origin);
            return origin;
        }
        take_turn(particle, &origin);
        if emitter_moves(particle) && !has(particle.emitter, LOCAL) {
            let ago = origin.age / tables.emitters[particle.emitter].step_seconds;
            origin.pose = pose_on(leg_at(particle.emitter, ring.step, ago), outer_pose(particle, ago), 0);
        }
    }
    return origin;
}

// Finds its birth among those that the schedule has in this step.
fn take_turn(particle: Identity, origin: ptr<function, Origin>) {
    let ring = &rings[particle.ring];
    if particle.younger < ring.flow_births {
        let age = (f32(particle.younger) + f32(ring.flow_phase) / WHOLE) * ring.flow_interval;
        origin.age = min(age, tables.emitters[particle.emitter].step_seconds);
        return;
    }
    var younger = particle.younger - ring.flow_births;
    for (var index = train_count(particle.ring); index > 0; index--) {
        let train = train_at(particle.ring, index - 1);
        let firings = firings_in(train, ring.loop_step);
        if younger < firings.count * train.count {
            origin.age = fma(f32(younger / train.count), train.interval, firings.youngest_age);
            origin.in_burst = vec2u(train.count - 1 - younger % train.count, train.count);
            return;
        }
        younger -= firings.count * train.count;
    }
}

// Births from code are at the moment of the picture, so that even the shortest life is drawn.
fn take_request(particle: Identity, origin: ptr<function, Origin>) {
    let ring = &rings[particle.ring];
    let number = ring.fresh - 1 - particle.younger;
    var row = ring.plan.requests.x;
    for (var count = ring.plan.requests.y; count > 1; count -= count / 2) {
        if request_at(row + count / 2 - 1).through <= number {
            row += count / 2;
        }
    }
    let request = request_at(row);
    let before_picture = fma(f32(request.through - 1 - number), request.interval, request.age);
    origin.age = ring.rewind + before_picture;
    origin.velocity = select(request.velocity, vec3f(), request.is_instant != 0);
    if has_more(particle.emitter, RIBBON) && request.interval == 0.0 {
        let before = select(request_at(max(row, 1) - 1).through, 0u, row == ring.plan.requests.x);
        origin.in_burst = vec2u(number, request.through) - before;
    }

    if has(particle.emitter, LOCAL) {
        if request.stands_in != 0 {
            let arm = anchor_near(request.pose.position - ring.anchor);
            origin.anchor += arm;
            origin.pose = measured_from(arm, compose(undo(ring.shown), measured_from(ring.anchor, request.pose)));
        }
        return;
    }
    if request.stands_in != 0 {
        origin.anchor = anchor_for(particle.emitter, request.pose);
        origin.pose = measured_from(origin.anchor, request.pose);
    } else {
        let leg = leg_at(particle.emitter, ring.step, origin.age / tables.emitters[particle.emitter].step_seconds);
        origin.anchor = anchor_for(particle.emitter, pose_on(leg, compose(request.pose, ring.plan.home), 0));
        origin.pose = pose_on(leg, compose(measured_from(origin.anchor, request.pose), ring.plan.home), 0);
    }
    origin.pose.position -= request.velocity * before_picture;
}

// A child's number comes from its parent's, so it does not depend on when the simulation started.
fn descend(particle: Identity, origin: ptr<function, Origin>) {
    let ring = &rings[particle.ring];
    let emitter = &tables.emitters[particle.emitter];
    let number = ring.fresh - 1 - particle.younger;
    let wanted = number / emitter.births_each;

    var place = ring.plan.first_event;
    let base = events_before(place);
    for (var count = rings[ring.plan.parent].plan.size; count > 1; count -= count / 2) {
        if events_before(place + count / 2) - base <= wanted {
            place += count / 2;
        }
    }
    let event = load_event(place);
    let earlier = f32(events_before(place + 1) - base - 1 - wanted) * emitter.birth_interval;
    let of_parent = event.earlier + wanted - (events_before(place) - base);

    origin.anchor = event.anchor;
    origin.pose.position = event.position - event.velocity * earlier;
    origin.velocity = event.velocity;
    origin.age = event.age + earlier;
    origin.normal = event.normal;
    origin.color = event.color;
    origin.record = place;
    origin.in_burst = vec2u(number % emitter.births_each, emitter.births_each);
    if has_more(particle.emitter, ATTACHED) {
        origin.pose.position = event.position;
        origin.normal = vec3f();
    }
    let event_number = wide_multiply_add(event.birth, emitter.most_events, of_parent);
    origin.birth = wide_multiply_add(event_number, emitter.births_each, number % emitter.births_each);
}

// In 64 bits, from halves of words.
fn wide_multiply_add(wide: vec2u, factor: u32, term: u32) -> vec2u {
    let a = vec2u(wide.x & 0xffff, wide.x >> 16);
    let b = vec2u(factor & 0xffff, factor >> 16);
    let first = a.y * b.x + ((a.x * b.x) >> 16);
    let second = a.x * b.y + (first & 0xffff);
    let low = wide.x * factor + term;
    return vec2u(low, wide.y * factor + a.y * b.y + (first >> 16) + (second >> 16) + u32(low < term));
}

// A rotation that takes +Z to the unit vector `axis`.
fn basis_around(axis: vec3f) -> mat3x3f {
    let side = normalize(cross(axis, select(vec3f(1, 0, 0), vec3f(0, 1, 0), abs(axis.x) > 0.7)));
    return mat3x3f(side, cross(axis, side), axis);
}
