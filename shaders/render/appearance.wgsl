// Works out a particle's instance: how large it is, which way it faces, and what it looks like.

import package::compile::curves::{CURVE_SPIN, area_under, number_at};
import package::compile::emitters::{FACING_ABOUT_AXIS, FACING_ALONG_AXIS, FACING_AT_RANDOM, FACING_CAMERA, FACING_VELOCITY};
import package::compile::materials::{MATERIAL_STARTS_AT_RANDOM, material_at};
import package::compile::tables::tables;
import package::compile::traits::{
    COVERS, FOLLOWS_SPEED, HEADLESS, LIT, LOCAL, ORIENTED, SPINS, SPINS_UNEVENLY, STOPS_SPINNING, has,
};
import package::gpu::half_floats::BRIGHTEST;
import package::gpu::random::{FOR_FRAME, FOR_SPIN, FOR_SPIN_AXIS, FOR_SPIN_START, FOR_SUBPIXEL, TAU, random, random_direction};
import package::render::camera::{camera, screen_from_clip, step_on_screen, toward_eye};
import package::render::instance::{Axes, Instance};
import package::scene::pose::{NO_ROTATION, combine, rotate, rotation_about};
import package::storage::particle::{Identity, Life, color_of, motion_of, size_of};
import package::storage::rings::rings;
import package::storage::state::{Motion, SPIN_REST, load_number};

fn premultiply(particle: Identity, color: vec4f) -> vec4f {
    return vec4f(min(color.rgb * color.a, vec3f(BRIGHTEST)), select(0.0, color.a, has(particle.emitter, COVERS)));
}

fn instance_at(motion: Motion, particle: Identity, life: Life, is_quad: bool) -> Instance {
    var instance: Instance;
    instance.position = motion.position;
    instance.size = select(size_of(particle, life, motion.velocity), 0.0, has(particle.emitter, HEADLESS));
    instance.color = premultiply(particle, color_of(particle, life, motion.velocity));
    instance.rotation = NO_ROTATION;
    instance.lit = has(particle.emitter, LIT);
    @if(materials) {
        instance.material = tables.emitters[particle.emitter].material;
        instance.frame = frame_of(particle, life, instance.material);
        instance.seed = particle.hash & 0xff;
    }

    var angle = 0.0;
    if has(particle.emitter, SPINS) {
        angle = spin_angle(particle, life);
        instance.rotation = rotation_about(select(random_direction(particle.hash, FOR_SPIN_AXIS), vec3f(0, 0, 1), is_quad), angle);
    }
    var frame = NO_ROTATION;
    if has(particle.emitter, LOCAL) {
        frame = combine(rings[particle.ring].shown.rotation, rings[particle.ring].pose.rotation);
        instance.rotation = select(combine(frame, instance.rotation), instance.rotation, is_quad);
    }
    @if(oriented)
    if has(particle.emitter, ORIENTED) {
        if is_quad {
            @if(axes) face_quad(&instance, particle, motion.velocity, angle, frame);
        } else {
            face_mesh(&instance, particle, motion.velocity, angle, frame);
        }
    }
    return instance;
}

fn spin_angle(particle: Identity, life: Life) -> f32 {
    let emitter = &tables.emitters[particle.emitter];
    var seconds = life.age;
    if has(particle.emitter, STOPS_SPINNING) {
        seconds = min(seconds - load_number(SPIN_REST, particle.slot), load_number(SPIN_REST + 1, particle.slot));
    }
    if has(particle.emitter, SPINS_UNEVENLY) {
        seconds = area_under(emitter.spin_over_life, saturate(seconds / life.lifetime)) * life.lifetime;
    }
    let degrees = number_at(emitter.spin, CURVE_SPIN, random(particle.hash, FOR_SPIN)) * seconds;
    return TAU * fract(degrees / 360.0 + random(particle.hash, FOR_SPIN_START));
}

fn frame_of(particle: Identity, life: Life, material_index: u32) -> f32 {
    let material = material_at(material_index);
    let frames = f32(material.frames);
    let start = select(0.0, floor(random(particle.hash, FOR_FRAME) * frames), (material.options & MATERIAL_STARTS_AT_RANDOM) != 0);
    if material.frame_rate > 0.0 || (material.options & MATERIAL_STARTS_AT_RANDOM) != 0 {
        return min((start + life.age * material.frame_rate) % frames, frames - 1e-3);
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

fn face_quad(instance: ptr<function, Instance>, particle: Identity, velocity: vec3f, angle: f32, frame: vec4f) {
    let emitter = &tables.emitters[particle.emitter];
    if emitter.orientation == FACING_CAMERA {
        return;
    }
    var up = rotate(frame, emitter.axis);
    let sides = material_at(instance.material).shape * instance.size;
    var height = sides.y;
    var side = direction_or(cross(up, toward_eye(instance.position)), camera.right);
    if emitter.orientation == FACING_VELOCITY {
        // One that flies at the camera keeps its shape.
        let streak = as_seen(velocity, instance.position) * height + velocity * emitter.stretch;
        up = direction_or(streak, camera.up);
        side = side_seen(velocity, instance.position);
        height = length(streak);
    }
    if emitter.orientation == FACING_ALONG_AXIS || emitter.orientation == FACING_AT_RANDOM {
        var rotation = combine(aimed_along(emitter.axis), rotation_about(vec3f(0, 0, 1), angle));
        if emitter.orientation == FACING_AT_RANDOM {
            let tumble = rotation_about(random_direction(particle.hash, FOR_SPIN_AXIS), angle);
            rotation = combine(tumble, aimed_along(random_direction(particle.hash, FOR_FRAME + 1)));
        }
        up = rotate(combine(frame, rotation), vec3f(0, 1, 0));
        side = rotate(combine(frame, rotation), vec3f(1, 0, 0));
        // It has two faces.
        side *= select(1.0, -1.0, dot(cross(side, up), toward_eye(instance.position)) < 0.0);
    }
    instance.has_axes = true;
    instance.axes = Axes(up * (0.5 * height), side * (0.5 * sides.x), side * (0.5 * sides.x), instance.color, vec2f(1, 0));
}

fn face_mesh(instance: ptr<function, Instance>, particle: Identity, velocity: vec3f, angle: f32, frame: vec4f) {
    let emitter = &tables.emitters[particle.emitter];
    let spun = rotation_about(vec3f(0, 0, 1), angle);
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
            instance.rotation = combine(frame, rotation_about(emitter.axis, angle));
        }
        case FACING_ALONG_AXIS: {
            instance.rotation = combine(frame, combine(aimed_along(emitter.axis), spun));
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

// As much of its motion as its appearance depends on, measured from the camera's anchor.
fn motion_to_draw(particle: Identity) -> Motion {
    var motion = motion_of(particle, has(particle.emitter, FOLLOWS_SPEED | ORIENTED));
    motion.position += particle.anchor - camera.anchor;
    return motion;
}

// An opaque particle under a pixel wide would flash each time that it crossed a pixel's centre. So it keeps a place of its
// own within whichever pixel it is in. Those that show then stay lit, and a crowd covers what it did on average.
fn steady_if_tiny(instance: ptr<function, Instance>, hash: u32) {
    let clip = camera.clip_from_world * vec4f(instance.position, 1);
    if instance.size * camera.pixels_per_metre.y >= 0.99 * clip.w || instance.has_axes {
        return;
    }
    let own_place = vec2f(random(hash, FOR_SUBPIXEL), random(hash, FOR_SUBPIXEL + 1));
    let shift = own_place - fract(screen_from_clip(clip).xy);
    let metres = shift / vec2f(step_on_screen(clip, camera.right).x, step_on_screen(clip, camera.up).y);
    instance.position += camera.right * metres.x + camera.up * metres.y;

    // That may have put it under a floor that it lay on, so it also comes a little way along the line of sight.
    let sight = toward_eye(instance.position);
    let share = min(3.0 * length(metres) / length(sight), select(1e30, 0.1, camera.eye.w != 0.0));
    instance.position += sight * share;
    instance.size *= 1.0 - share * camera.eye.w;
}
