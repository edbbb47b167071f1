// Starts an HDR picture, and finishes it as 8-bit sRGB or as linear light.

import package::gpu::full_screen::full_screen_corner;
import package::gpu::half_floats::BRIGHTEST;
import package::gpu::random::{fraction_of, scramble};
import package::post::bloom::bilinear;

struct PostUniform {
    background: vec4f,
    bloom: f32,
    exposure: f32,
}

@group(0) @binding(43) var<uniform> post: PostUniform;
@group(0) @binding(44) var blank: texture_storage_2d<rgba16float, write>;
@group(0) @binding(45) var picture: texture_2d<f32>;
@group(0) @binding(46) var glare: texture_2d<f32>;
@group(0) @binding(47) var finished: texture_storage_2d<rgba8unorm, write>;
@group(0) @binding(112) var linear_picture: texture_storage_2d<rgba16float, write>;
@group(0) @binding(89) var samples: texture_multisampled_2d<f32>;

@compute @workgroup_size(16, 16)
fn clear_picture(@builtin(global_invocation_id) id: vec3u) {
    if all(id.xy < textureDimensions(blank)) {
        textureStore(blank, id.xy, post.background);
    }
}

@compute @workgroup_size(16, 16)
fn resolve_samples(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= textureDimensions(blank)) {
        return;
    }
    var sum = vec4f();
    for (var sample = 0u; sample < textureNumSamples(samples); sample++) {
        sum += textureLoad(samples, id.xy, sample);
    }
    textureStore(blank, id.xy, sum / f32(textureNumSamples(samples)));
}

fn light_at(pixel: vec2u) -> vec3f {
    var color = clamp(textureLoad(picture, pixel, 0).rgb, vec3f(), vec3f(BRIGHTEST));
    @if(bloom) {
        let place = (vec2f(pixel) + 0.5) / vec2f(textureDimensions(picture));
        color = mix(color, textureSampleLevel(glare, bilinear, place, 0).rgb, post.bloom);
    }
    return color * post.exposure;
}

fn covered_at(pixel: vec2u) -> f32 {
    @if(transparent) return saturate(textureLoad(picture, pixel, 0).a);
    @if(!transparent) return 1;
}

// Linear light from 0 to 1.
fn develop(pixel: vec2u) -> vec3f {
    var color = light_at(pixel);
    @if(neutral) {
        color = roll_off(color);
    }
    @if(filmic) {
        color = s_curve(color);
    }
    @if(bloom || neutral || filmic) {
        color = dither(color, pixel);
    }
    return saturate(color);
}

// Compresses the brightest channel and scales the others with it, which keeps the hue.
fn roll_off(color: vec3f) -> vec3f {
    const KNEE = 0.6;

    let peak = max(color.r, max(color.g, color.b));
    if peak <= KNEE {
        return color;
    }
    let fitted = 1.0 - (1.0 - KNEE) * (1.0 - KNEE) / (peak + 1.0 - 2.0 * KNEE);
    return mix(vec3f(fitted), color * (fitted / peak), 1.0 / (1.0 + 0.2 * (peak - fitted)));
}

// Leaves middle grey where it is. A little of each channel leaks into the others, so that any colour can reach white.
fn s_curve(color: vec3f) -> vec3f {
    const CONTRAST = 1.35;
    const GREY = 0.18;

    let raised = pow(mix(color, vec3f(dot(color, vec3f(1.0 / 3))), 0.04) / GREY + 1e-12, vec3f(CONTRAST));
    return raised / (raised + (1.0 - GREY) / GREY);
}

// Under half a step of noise breaks up the bands in a faint glow, and leaves black black.
fn dither(color: vec3f, pixel: vec2u) -> vec3f {
    let noise = fraction_of(scramble(pixel.x + (pixel.y << 16))) - 0.5;
    return color + noise * 0.9 * max(sqrt(color) * (1.0 / 150), vec3f(1.0 / (255 * 12.92)));
}

fn srgb_from_linear(color: vec3f) -> vec3f {
    return select(1.055 * pow(max(color, vec3f(1e-6)), vec3f(1.0 / 2.4)) - 0.055, 12.92 * color, color <= vec3f(0.0031308));
}

@compute @workgroup_size(16, 16)
fn finish_in_compute(@builtin(global_invocation_id) id: vec3u) {
    if all(id.xy < textureDimensions(finished)) {
        textureStore(finished, id.xy, with_straight_alpha(srgb_from_linear(develop(id.xy)), covered_at(id.xy)));
    }
}

// Light that is only added covers nothing, but a file needs alpha to hold it. So it gets the least that can.
// Viewers and editors blend the sRGB values as they are, so it is those that are divided.
fn with_straight_alpha(srgb: vec3f, covered: f32) -> vec4f {
    @if(!transparent) return vec4f(srgb, 1);
    @if(transparent) {
        let least = round(max(srgb.r, max(srgb.g, srgb.b)) * 255.0);
        let alpha = max(round(covered * 255.0), least) / 255.0;
        return select(vec4f(), vec4f(saturate(srgb / alpha), alpha), alpha > 0.0);
    }
}

@compute @workgroup_size(16, 16)
fn finish_as_light(@builtin(global_invocation_id) id: vec3u) {
    if all(id.xy < textureDimensions(linear_picture)) {
        textureStore(linear_picture, id.xy, vec4f(min(light_at(id.xy), vec3f(BRIGHTEST)), covered_at(id.xy)));
    }
}

// A window's surface is rarely open to compute.

@vertex
fn cover_output(@builtin(vertex_index) corner: u32) -> @builtin(position) vec4f {
    return full_screen_corner(corner);
}

@fragment
fn finish_in_fragment(@builtin(position) position: vec4f) -> @location(0) vec4f {
    @if(srgb_output) return vec4f(develop(vec2u(position.xy)), 1);
    @if(!srgb_output) return vec4f(srgb_from_linear(develop(vec2u(position.xy))), 1);
}
