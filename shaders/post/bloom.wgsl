// Blurs the picture at every scale: down a chain of halvings, then back up, adding each level in.

import package::gpu::half_floats::BRIGHTEST;

@group(0) @binding(39) var bilinear: sampler;
@group(0) @binding(40) var source: texture_2d<f32>;
@group(0) @binding(41) var same_size: texture_2d<f32>;
@group(0) @binding(42) var blurred: texture_storage_2d<rgba16float, write>;

fn tap(pixel: vec2u, texels: vec2f) -> vec3f {
    let place = (vec2f(pixel) + 0.5) / vec2f(textureDimensions(blurred)) + texels / vec2f(textureDimensions(source));
    // A pile of additive particles can overflow a half float, and one infinity would spread everywhere.
    return min(textureSampleLevel(source, bilinear, place, 0).rgb, vec3f(BRIGHTEST));
}

fn corner_taps(pixel: vec2u, texels: f32) -> vec3f {
    return (tap(pixel, vec2f(-texels, -texels)) + tap(pixel, vec2f(texels, -texels))
        + tap(pixel, vec2f(-texels, texels)) + tap(pixel, vec2f(texels, texels))) / 4.0;
}

@compute @workgroup_size(16, 16)
fn halve(@builtin(global_invocation_id) id: vec3u) {
    if all(id.xy < textureDimensions(blurred)) {
        textureStore(blurred, id.xy, vec4f(mix(corner_taps(id.xy, 1.0), tap(id.xy, vec2f()), 0.25), 1));
    }
}

@compute @workgroup_size(16, 16)
fn double(@builtin(global_invocation_id) id: vec3u) {
    // The share that comes from all wider blurs. Over a half gives the long tail of real glare.
    const WIDER = 0.7;

    if all(id.xy < textureDimensions(blurred)) {
        textureStore(blurred, id.xy, vec4f(mix(textureLoad(same_size, id.xy, 0).rgb, corner_taps(id.xy, 0.6), WIDER), 1));
    }
}
