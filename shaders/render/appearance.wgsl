// Works out a particle's body: how large it is, which way it faces, and what it looks like.

import package::compile::curves::{SPIN, area_under, number_at};
import package::compile::materials::{STARTS_AT_RANDOM, look_at};
import package::compile::tables::{
    COVERS, HEADLESS, LIT, LOCAL, ORIENTED, SPINS, SPINS_UNEVENLY, STOPS_SPINNING, emitters, has, rings,
};
import package::gpu::random::{FOR_FRAME, FOR_SPIN, FOR_SPIN_AXIS, FOR_SPIN_START, TAU, random, random_direction};
import package::render::camera::{camera, toward_eye};
import package::render::instance::{BRIGHTEST, Body, Strip};
import package::scene::pose::{NO_ROTATION, combine, rotate, rotation_about};
import package::storage::particle::{Identity, Life, color_of, size_of};
import package::storage::state::{Motion, SPIN_REST, load_number};

const FACING_AS_USUAL = 0u; // Quads face the camera, and meshes tumble.
const FACING_CAMERA = 1u;
const FACING_VELOCITY = 2u;
const ABOUT_AXIS = 3u;
const FACING_AXIS = 4u;
const TUMBLING = 5u;

fn premultiply(particle: Identity, color: vec4f) -> vec4f {
    return vec4f(min(color.rgb * color.a, vec3f(BRIGHTEST)), select(0.0, color.a, has(particle.emitter, COVERS)));
}

fn body_at(motion: Motion, particle: Identity, life: Life, is_quad: bool) -> Body {
    var body: Body;
    body.position = motion.position;
    body.size = select(size_of(particle, life, motion.velocity), 0.0, has(particle.emitter, HEADLESS));
    body.color = premultiply(particle, color_of(particle, life, motion.velocity));
    body.rotation = NO_ROTATION;
    body.lit = has(particle.emitter, LIT);
    @if(styled) {
        body.look = emitters[particle.emitter].look;
        body.frame = frame_of(particle, life, body.look);
    }

    var angle = 0.0;
    if has(particle.emitter, SPINS) {
        angle = spin_angle(particle, life);
        body.rotation = rotation_about(select(random_direction(particle.key, FOR_SPIN_AXIS), vec3f(0, 0, 1), is_quad), angle);
    }
    var frame = NO_ROTATION;
    if has(particle.emitter, LOCAL) {
        frame = combine(rings[particle.ring].shown.rotation, rings[particle.ring].pose.rotation);
        body.rotation = select(combine(frame, body.rotation), body.rotation, is_quad);
    }
    @if(oriented)
    if has(particle.emitter, ORIENTED) {
        if is_quad {
            @if(strips) face_quad(&body, particle, motion.velocity, angle, frame);
        } else {
            face_mesh(&body, particle, motion.velocity, angle, frame);
        }
    }
    return body;
}

fn spin_angle(particle: Identity, life: Life) -> f32 {
    let emitter = &emitters[particle.emitter];
    var seconds = life.age;
    if has(particle.emitter, STOPS_SPINNING) {
        seconds = min(seconds - load_number(SPIN_REST, particle.slot), load_number(SPIN_REST + 1, particle.slot));
    }
    if has(particle.emitter, SPINS_UNEVENLY) {
        seconds = area_under(emitter.spin_over_life, saturate(seconds / life.lifetime)) * life.lifetime;
    }
    let degrees = number_at(emitter.spin, SPIN, random(particle.key, FOR_SPIN)) * seconds;
    return TAU * fract(degrees / 360.0 + random(particle.key, FOR_SPIN_START));
}

fn frame_of(particle: Identity, life: Life, look_index: u32) -> f32 {
    let look = look_at(look_index);
    let frames = f32(look.frames);
    let start = select(0.0, floor(random(particle.key, FOR_FRAME) * frames), (look.options & STARTS_AT_RANDOM) != 0);
    if look.frame_rate > 0.0 || (look.options & STARTS_AT_RANDOM) != 0 {
        return min((start + life.age * look.frame_rate) % frames, frames - 1e-3);
    }
    return min(life.progress * frames, frames - 1.0);
}

fn direction_or(vector: vec3f, fallback: vec3f) -> vec3f {
    return select(fallback, normalize(vector), length(vector) > 1e-12);
}

// The way that a vector at a position seems to point, in the plane of the screen.
fn as_seen(vector: vec3f, position: vec3f) -> vec3f {
    let sight = toward_eye(position);
    return direction_or(vector - sight * (dot(vector, camera.back) / max(dot(sight, camera.back), 1e-9)), camera.up);
}

// To its right in that plane, if it seems to point up.
fn side_seen(vector: vec3f, position: vec3f) -> vec3f {
    return cross(as_seen(vector, position), camera.back);
}

fn face_quad(body: ptr<function, Body>, particle: Identity, velocity: vec3f, angle: f32, frame: vec4f) {
    let emitter = &emitters[particle.emitter];
    if emitter.orientation == FACING_CAMERA {
        return;
    }
    var up = rotate(frame, emitter.axis);
    var height = body.size;
    var side = direction_or(cross(up, toward_eye(body.position)), camera.right);
    if emitter.orientation == FACING_VELOCITY {
        // One that flies at the camera is still a square.
        let streak = as_seen(velocity, body.position) * body.size + velocity * emitter.stretch;
        up = direction_or(streak, camera.up);
        side = side_seen(velocity, body.position);
        height = length(streak);
    }
    if emitter.orientation == FACING_AXIS || emitter.orientation == TUMBLING {
        var rotation = combine(aimed_along(emitter.axis), rotation_about(vec3f(0, 0, 1), angle));
        if emitter.orientation == TUMBLING {
            let tumble = rotation_about(random_direction(particle.key, FOR_SPIN_AXIS), angle);
            rotation = combine(tumble, aimed_along(random_direction(particle.key, FOR_FRAME + 1)));
        }
        up = rotate(combine(frame, rotation), vec3f(0, 1, 0));
        side = rotate(combine(frame, rotation), vec3f(1, 0, 0));
        // It has two faces.
        side *= select(1.0, -1.0, dot(cross(side, up), toward_eye(body.position)) < 0.0);
    }
    body.is_strip = true;
    body.strip = Strip(up * (0.5 * height), side * (0.5 * body.size), side * (0.5 * body.size), body.color, vec2f(1, 0));
}

fn face_mesh(body: ptr<function, Body>, particle: Identity, velocity: vec3f, angle: f32, frame: vec4f) {
    let emitter = &emitters[particle.emitter];
    let spun = rotation_about(vec3f(0, 0, 1), angle);
    switch emitter.orientation {
        case FACING_CAMERA: {
            body.rotation = combine(aimed_along(normalize(toward_eye(body.position))), spun);
        }
        case FACING_VELOCITY: {
            let ahead = direction_or(velocity, vec3f(0, 0, 1));
            let from_axis = aimed_along(emitter.axis) * vec4f(-1, -1, -1, 1);
            body.rotation = combine(combine(aimed_along(ahead), spun), from_axis);
            body.is_strip = emitter.stretch > 0.0;
            body.strip.reach = velocity * (0.5 * emitter.stretch);
        }
        case ABOUT_AXIS: {
            body.rotation = combine(frame, rotation_about(emitter.axis, angle));
        }
        case FACING_AXIS: {
            body.rotation = combine(frame, combine(aimed_along(emitter.axis), spun));
        }
        default: {}
    }
}

// Takes +Z to a unit direction, and keeps +X level.
fn aimed_along(direction: vec3f) -> vec4f {
    let level = length(direction.xz);
    let yaw = select(0.0, atan2(direction.x, direction.z), level > 1e-6);
    return combine(rotation_about(vec3f(0, 1, 0), yaw), rotation_about(vec3f(1, 0, 0), -atan2(direction.y, max(level, 1e-9))));
}
