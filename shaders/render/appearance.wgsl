// Works out a particle's instance: how large it is, which way it faces, and what it looks like.

import package::compile::curves::{CURVE_SPIN, area_under, number_at, value_at};
import package::compile::geometry::meshes;
import package::compile::materials::{MATERIAL_SIX_WAY, MATERIAL_STARTS_AT_RANDOM, material_at};
import package::compile::tables::tables;
import package::compile::traits::{
    ANGLED, COVERS, DETAILED, FOLLOWS_SPEED, HEADLESS, LIT, LOCAL, ORIENTED, SHAPED, SPINS, SPINS_UNEVENLY, STOPS_SPINNING,
    has,
};
import package::gpu::half_floats::BRIGHTEST;
import package::gpu::random::{
    FOR_FRAME, FOR_GLOW, FOR_PROGRAM, FOR_SCALE, FOR_SPIN, FOR_SPIN_AXIS, FOR_SPIN_START, FOR_SUBPIXEL, TAU, random,
    random_direction,
};
import package::render::camera::{camera, screen_from_clip, step_on_screen, toward_eye};
import package::render::choice::tinted;
import package::render::facing::{Turn, face_mesh, face_quad};
import package::render::instance::{Instance, LifeSoFar, ProgramInputs, is_quad_mesh, orient, shape_of};
import package::scene::pose::{NO_ROTATION, combine, rotation_about};
import package::storage::particle::{Identity, Life, color_of, custom_state_of, factor_of, motion_of, size_of, whole_value_of};
import package::storage::rings::rings;
import package::storage::state::{Motion, SPIN_REST, load_number};

// It takes its effect's tint too.
fn premultiply(particle: Identity, own: vec4f) -> vec4f {
    let color = tinted(particle, own);
    return vec4f(min(color.rgb * color.a, vec3f(BRIGHTEST)), select(0.0, color.a, has(particle.emitter, COVERS)));
}

fn instance_at(motion: Motion, particle: Identity, life: Life, mesh: u32) -> Instance {
    let is_quad = is_quad_mesh(mesh);
    var instance: Instance;
    instance.position = motion.position;
    instance.size = select(size_of(particle, life, motion.velocity), 0.0, has(particle.emitter, HEADLESS));
    instance.scale = vec3f(1);
    @if(shaped)
    if has(particle.emitter, SHAPED) {
        apply_scale(&instance, particle, life, motion.velocity, is_quad);
    }
    instance.color = premultiply(particle, color_of(particle, life, motion.velocity));
    instance.rotation = NO_ROTATION;
    instance.lit = has(particle.emitter, LIT);
    @if(materials) {
        instance.material = tables.emitters[particle.emitter].material;
        instance.frame = frame_of(particle, life, instance.material);
        instance.seed = particle.hash & 0xff;
    }
    @if(details) add_details(&instance, particle, life);
    @if(six_way)
    if (material_at(instance.material).options & MATERIAL_SIX_WAY) != 0 {
        let own = whole_value_of(particle, tables.emitters[particle.emitter].glow, vec4f(random(particle.hash, FOR_GLOW)), life, motion.velocity);
        let glow = tinted(particle, vec4f(own.rgb, 1)) * own.a;
        instance.glow = min(glow.rgb, vec3f(BRIGHTEST));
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
            @if(axes) face_quad(&instance, particle, motion.velocity, Turn(angle, frame));
        } else {
            face_mesh(&instance, particle, motion.velocity, Turn(angle, frame), mesh);
        }
    }
    @if(shaped)
    if !(is_quad && instance.has_axes) {
        let sides = select(instance.scale, vec3f(shape_of(instance), instance.scale.z), is_quad);
        instance.position -= orient(instance, tables.emitters[particle.emitter].pivot * sides, is_quad) * instance.size;
    }
    @if(upright_meshes) {
        instance.size *= meshes[mesh].extent;
    }
    return instance;
}

fn add_details(instance: ptr<function, Instance>, particle: Identity, life: Life) {
    if !has(particle.emitter, DETAILED) {
        return;
    }
    let emitter = &tables.emitters[particle.emitter];
    instance.life = LifeSoFar(life.age, life.lifetime, random(particle.hash, FOR_PROGRAM), 0);
    @if(dissolves) {
        instance.life.dissolved = value_at(emitter.dissolve.over_life, life.progress).x;
    }
    @if(own_shading) {
        let ring = &rings[particle.ring];
        let custom = custom_state_of(particle);
        let numbers = array(custom.x, custom.y, custom.z, custom.w);
        instance.program = ProgramInputs(numbers, ring.loop_step, emitter.step_seconds, ring.rewind, ring.plan.first_parameter);
    }
}

// The largest factor goes into the size, which so stays a bound.
fn apply_scale(instance: ptr<function, Instance>, particle: Identity, life: Life, velocity: vec3f, is_quad: bool) {
    let chances = vec3f(random(particle.hash, FOR_SCALE), random(particle.hash, FOR_SCALE + 1), random(particle.hash, FOR_SCALE + 2));
    let scale = whole_value_of(particle, tables.emitters[particle.emitter].scale, chances.xyzz, life, velocity).xyz;
    let largest = max(max(scale.x, scale.y), select(scale.z, 0.0, is_quad));
    instance.size *= select(largest, 0.0, is_quad && scale.x * scale.y == 0.0);
    instance.scale = clamp(scale / max(largest, 1e-30), vec3f(1e-4), vec3f(1e4));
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
    let degrees = number_at(emitter.spin, CURVE_SPIN, random(particle.hash, FOR_SPIN)) * factor_of(particle, emitter.spin_factor).x * seconds;
    var start = random(particle.hash, FOR_SPIN_START);
    if has(particle.emitter, ANGLED) {
        start = value_at(emitter.angle.pick, start).x * factor_of(particle, emitter.angle.factor).x / 360.0;
    }
    return TAU * fract(degrees / 360.0 + start);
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
