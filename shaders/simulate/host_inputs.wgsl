// What the host brings to a step: a hand that stirs, and the surfaces in its depth buffer.

import package::gpu::scene_depth::{scene_depth, scene_depth_at};
import package::storage::anchor::{SplitPoint, offset_from};

struct HostInputsUniform {
    // The camera that drew the depth.
    clip_from_world: mat4x4f,
    world_from_clip: mat4x4f,
    eye: vec4f,
    anchor: vec3f, // Its world is measured from here.
    // The stirring ray.
    origin: vec3f,
    radius: f32,
    direction: vec3f,
    strength: f32,
    shift: vec3f, // Of the whole world, since the last frame.
}

// Two of the same, read at an index that the compiler cannot know. `shaders/storage/rings.wgsl` says why.
@group(0) @binding(67) var<uniform> host_inputs: array<HostInputsUniform, 2>;

fn stir_at(point: SplitPoint, any_number: u32) -> vec3f {
    let stir = &host_inputs[any_number % 2];
    let offset = -offset_from(stir.origin, point);
    let inward = (offset - stir.direction * dot(offset, stir.direction)) / max(stir.radius, 1e-6);
    return inward * (stir.strength * exp(0.5 - 0.5 * dot(inward, inward)));
}

// The plane of whatever the depth buffer shows in front of or behind a point: its normal, and the point's height above
// it. Where it shows nothing, the point is very high.
fn plane_seen_at(in_world: SplitPoint, any_number: u32) -> vec4f {
    const NOTHING = vec4f(0, 1, 0, 1e30);

    let view = any_number % 2;
    let point = offset_from(host_inputs[view].anchor, in_world);
    let clip = host_inputs[view].clip_from_world * vec4f(point, 1);
    if any(abs(clip.xy) >= vec2f(clip.w)) {
        return NOTHING;
    }
    let pixel = vec2i((clip.xy / clip.w * vec2f(0.5, -0.5) + 0.5) * vec2f(textureDimensions(scene_depth)));
    let seen = point_seen_at(pixel, view);
    let normal = cross(slope_at(seen.xyz, pixel, vec2i(1, 0), view), slope_at(seen.xyz, pixel, vec2i(0, 1), view));
    if seen.w == 0.0 || dot(normal, normal) < 1e-30 {
        return NOTHING;
    }
    let facing = normalize(normal) * sign(dot(normal, host_inputs[view].eye.xyz - seen.xyz * host_inputs[view].eye.w));
    return vec4f(facing, dot(point - seen.xyz, facing));
}

// With w = 0 if nothing was drawn there.
fn point_seen_at(pixel: vec2i, view: u32) -> vec4f {
    let size = vec2i(textureDimensions(scene_depth));
    if any(pixel < vec2i()) || any(pixel >= size) {
        return vec4f();
    }
    let depth = scene_depth_at(pixel);
    let point = host_inputs[view].world_from_clip * vec4f(((vec2f(pixel) + 0.5) / vec2f(size) - 0.5) * vec2f(2, -2), depth, 1);
    return select(vec4f(), vec4f(point.xyz / point.w, 1), depth > 0.0 && depth < 1.0);
}

// To the nearer of the points on either side, so that an outline is not taken for a cliff. Zero if there is neither.
fn slope_at(seen: vec3f, pixel: vec2i, step: vec2i, view: u32) -> vec3f {
    let before = point_seen_at(pixel - step, view);
    let after = point_seen_at(pixel + step, view);
    let takes_after = before.w == 0.0 || (after.w != 0.0 && distance(after.xyz, seen) < distance(before.xyz, seen));
    return select((before.xyz - seen) * before.w, (after.xyz - seen) * after.w, takes_after);
}
