// How far each opaque pixel has moved since the last frame, for a host's temporal antialiasing.

import package::compile::tables::tables;
import package::compile::traits::{LOCAL, has};
import package::gpu::half_floats::{BRIGHTEST, unpack_halves};
import package::render::camera::{camera, screen_from_clip};
import package::render::instance::Instance;
import package::storage::particle::{Identity, carry_by, life_of, motion_of};
import package::storage::rings::rings;

// For each instance, in half floats.
@if(scattering) @group(0) @binding(93) var<storage, read_write> travels: array<vec2u>;
@if(!scattering) @group(0) @binding(93) var<storage> travels: array<vec2u>;

// In the world, since the last picture. A trail stays where it was laid.
fn travel_in_frame(particle: Identity) -> vec3f {
    if !particle.exists {
        return vec3f();
    }
    let ring = &rings[particle.ring];
    let motion = motion_of(particle, true);
    var velocity = motion.velocity;
    if has(particle.emitter, LOCAL) {
        velocity += (carry_by(ring.carry, particle, motion).position - motion.position) / tables.emitters[particle.emitter].step_seconds;
    }
    @if(dynamic) let seconds = ring.presence.seconds;
    @if(!dynamic) let seconds = camera.frame_seconds;
    return clamp(velocity * min(seconds, life_of(particle).age), vec3f(-BRIGHTEST), vec3f(BRIGHTEST));
}

// The x, y and w in clip space that a point of an instance had.
fn earlier_clip(instance: Instance, point: vec3f) -> vec3f {
    return (camera.earlier_clip_from_world * vec4f(point - unpack_halves(travels[instance.place]).xyz, 1)).xyw;
}

// In shares of the viewport, to the right and down.
fn motion_vector(pixel: vec2f, earlier: vec3f) -> vec2f {
    let was_at = screen_from_clip(vec4f(earlier.xy, 0, max(earlier.z, 1e-6))).xy;
    return clamp((pixel - was_at) / (camera.viewport.zw - camera.viewport.xy), vec2f(-2), vec2f(2));
}
