// Additive particles in compute: integer sums, which are exact and so the same in any order.
//
// Each channel is a number of two digits. The low digit takes every particle, and the thread that
// overflows it counts the carry in the high digit, so a bright pile neither wraps nor tints.

import package::gpu::scene_depth::scene_nearness;
import package::render::camera::{camera, pixel_index};
import package::render::compute_raster::layer::lay_over;

// One unit is a twentieth of the darkest step of 8-bit sRGB.
const UNITS = 65536.0;

// With 64-bit atomics, the three low digits share one word, above a bit that says "has carries".
@if(packed_glow) const DIGIT_BITS = 21u;
@if(packed_glow && !resolving) @group(0) @binding(33) var<storage, read_write> glow: array<atomic<u64>>;
@if(packed_glow && resolving) @group(0) @binding(33) var<storage, read_write> glow: array<u64>;
@if(!packed_glow) @group(0) @binding(33) var<storage, read_write> glow: array<array<atomic<u32>, 3>>;
@group(0) @binding(34) var<storage, read_write> carries: array<array<atomic<u32>, 3>>;

alias Ink = vec3u;

// Rounds at random, so that particles fainter than one unit still add up to the right amount.
fn prepare_ink(color: vec3f, rounding: f32) -> Ink {
    return vec3u(min(color, vec3f(32000)) * UNITS + rounding);
}

fn plot(pixel: vec2i, how_near: u32, ink: Ink) {
    if how_near < scene_nearness(pixel) {
        return;
    }
    let index = pixel_index(pixel);
    let carried = add_to_low_digits(index, ink);
    if any(carried != vec3u()) {
        @if(packed_glow) atomicOr(&glow[index], u64(1));
        for (var channel = 0; channel < 3; channel++) {
            atomicAdd(&carries[index][channel], carried[channel]);
        }
    }
}

@if(packed_glow)
fn low_digits(word: u64) -> vec3u {
    return vec3u(u32(word >> 1), u32(word >> 22), u32(word >> 43)) & vec3u((1u << DIGIT_BITS) - 1);
}

@if(packed_glow)
fn add_to_low_digits(index: u32, ink: vec3u) -> vec3u {
    let before = atomicAdd(&glow[index], (u64(ink.r) << 1) + (u64(ink.g) << 22) + (u64(ink.b) << 43));
    let sums = low_digits(before) + ink;
    let red = sums.r >> DIGIT_BITS;
    let green = (sums.g + red) >> DIGIT_BITS;
    return vec3u(red, green, (sums.b + green) >> DIGIT_BITS);
}

@if(!packed_glow)
fn add_to_low_digits(index: u32, ink: vec3u) -> vec3u {
    let before = vec3u(atomicAdd(&glow[index][0], ink.r), atomicAdd(&glow[index][1], ink.g), atomicAdd(&glow[index][2], ink.b));
    return vec3u(before + ink < ink);
}

// Each `take` reads a pixel, and zeroes it for the next frame.
fn take_carries(index: u32) -> vec3u {
    return vec3u(atomicExchange(&carries[index][0], 0), atomicExchange(&carries[index][1], 0), atomicExchange(&carries[index][2], 0));
}

@if(packed_glow)
fn take_units(index: u32) -> vec3f {
    let word = glow[index];
    if word == u64(0) {
        return vec3f();
    }
    glow[index] = u64(0);
    var high = vec3u();
    if (word & u64(1)) != u64(0) {
        high = take_carries(index);
    }
    // Each carry also landed in the next channel's low digit, so it is taken back out.
    let spilled = vec3u(0, high.rg);
    let low = vec3i(low_digits(word)) - vec3i(spilled & vec3u((1u << DIGIT_BITS) - 1));
    return vec3f(high - (spilled >> vec3u(DIGIT_BITS))) * f32(1u << DIGIT_BITS) + vec3f(low);
}

@if(!packed_glow)
fn take_units(index: u32) -> vec3f {
    let low = vec3u(atomicExchange(&glow[index][0], 0), atomicExchange(&glow[index][1], 0), atomicExchange(&glow[index][2], 0));
    return vec3f(take_carries(index)) * 4294967296.0 + vec3f(low);
}

@compute @workgroup_size(16, 16)
fn resolve_glow(@builtin(global_invocation_id) id: vec3u) {
    let pixel = vec2i(id.xy);
    if all(pixel < vec2i(camera.size)) {
        lay_over(pixel, vec4f(take_units(pixel_index(pixel)) / UNITS, 0));
    }
}
