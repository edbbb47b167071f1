// Turns a particle the way that its emitter's `orientation` says.

import package::compile::emitters::{
    FACING_ABOUT_AXIS, FACING_ALONG_AXIS, FACING_AT_RANDOM, FACING_CAMERA, FACING_SURFACE, FACING_VELOCITY,
};
import package::compile::geometry::{MESH_UPRIGHT, meshes};
import package::compile::tables::tables;
import package::compile::traits::{ON_SURFACE, has};
import package::gpu::random::{FOR_FRAME, FOR_SPIN_AXIS, TAU, random_direction};
import package::render::camera::{camera, distance_along_view, toward_eye};
import package::render::instance::{Axes, Instance, orient, shape_of};
import package::scene::pose::{combine, rotate, rotation_about};
import package::storage::particle::Identity;
import package::storage::state::{NORMAL, load_vector};

// How far it has spun, and how its emitter is turned if it is carried along.
struct Turn {
    angle: f32,
    frame: vec4f,
}

fn lies_flat(orientation: u32) -> bool {
    return orientation == FACING_ALONG_AXIS || orientation == FACING_SURFACE;
}

// The way that such a particle faces.
fn flat_normal(particle: Identity) -> vec3f {
    let axis = tables.emitters[particle.emitter].axis;
    if has(particle.emitter, ON_SURFACE) {
        return direction_or(load_vector(NORMAL, particle.slot), axis);
    }
    return axis;
}

// Just clear of a surface that it lies on, so that the two do not fight for depth.
fn lift_off_surface(instance: ptr<function, Instance>, particle: Identity, frame: vec4f) {
    if has(particle.emitter, ON_SURFACE) {
        let height = 0.004 * instance.size + 1e-4 * abs(distance_along_view(instance.position));
        instance.position += rotate(frame, flat_normal(particle)) * height;
    }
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

fn face_quad(instance: ptr<function, Instance>, particle: Identity, velocity: vec3f, turn: Turn) {
    let emitter = &tables.emitters[particle.emitter];
    let frame = turn.frame;
    @if(!decals)
    if emitter.orientation == FACING_CAMERA {
        return;
    }
    var up = rotate(frame, emitter.axis);
    let sides = shape_of(*instance) * instance.size;
    var height = sides.y;
    var side = direction_or(cross(up, toward_eye(instance.position)), camera.right);
    if emitter.orientation == FACING_VELOCITY {
        // One that flies at the camera keeps its shape.
        let streak = as_seen(velocity, instance.position) * height + velocity * emitter.stretch;
        up = direction_or(streak, camera.up);
        side = side_seen(velocity, instance.position);
        height = length(streak);
    }
    @if(decals)
    if emitter.orientation == FACING_CAMERA {
        up = orient(*instance, vec3f(0, 1, 0), true);
        side = orient(*instance, vec3f(1, 0, 0), true);
    }
    let has_two_faces = lies_flat(emitter.orientation) || emitter.orientation == FACING_AT_RANDOM;
    if has_two_faces {
        var rotation = combine(aimed_along(flat_normal(particle)), rotation_about(vec3f(0, 0, 1), turn.angle));
        if emitter.orientation == FACING_AT_RANDOM {
            let tumble = rotation_about(random_direction(particle.hash, FOR_SPIN_AXIS), turn.angle);
            rotation = combine(tumble, aimed_along(random_direction(particle.hash, FOR_FRAME + 1)));
        }
        up = rotate(combine(frame, rotation), vec3f(0, 1, 0));
        side = rotate(combine(frame, rotation), vec3f(1, 0, 0));
        lift_off_surface(instance, particle, frame);
    }
    @if(shaped) {
        instance.position -= mat3x3f(side * sides.x, up * height, cross(side, up) * instance.size * instance.scale.z) * emitter.pivot;
    }
    @if(!decals)
    if has_two_faces {
        side *= select(1.0, -1.0, dot(cross(side, up), toward_eye(instance.position)) < 0.0);
    }
    instance.has_axes = true;
    instance.axes = Axes(up * (0.5 * height), side * (0.5 * sides.x), side * (0.5 * sides.x), instance.color, vec2f(1, 0));
}

fn face_mesh(instance: ptr<function, Instance>, particle: Identity, velocity: vec3f, turn: Turn, mesh: u32) {
    let emitter = &tables.emitters[particle.emitter];
    let spun = rotation_about(vec3f(0, 0, 1), turn.angle);
    switch emitter.orientation {
        case FACING_CAMERA: {
            instance.rotation = combine(aimed_along(normalize(toward_eye(instance.position))), spun);
        }
        case FACING_VELOCITY: {
            let ahead = direction_or(velocity, vec3f(0, 0, 1));
            let from_axis = aimed_along(emitter.axis) * vec4f(-1, -1, -1, 1);
            instance.rotation = combine(combine(aimed_along(ahead), spun), from_axis);
            instance.has_axes = emitter.stretch > 0.0;
            instance.axes.reach = velocity * (0.5 * emitter.stretch);
        }
        case FACING_ABOUT_AXIS: {
            instance.rotation = combine(turn.frame, rotation_about(emitter.axis, turn.angle));
        }
        case FACING_ALONG_AXIS, FACING_SURFACE: {
            instance.rotation = combine(turn.frame, combine(aimed_along(flat_normal(particle)), spun));
            @if(upright_meshes)
            if meshes[mesh].kind == MESH_UPRIGHT {
                instance.rotation = combine(instance.rotation, rotation_about(vec3f(1, 0, 0), TAU / 4));
            }
            lift_off_surface(instance, particle, turn.frame);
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
