// Additive particles in compute: integer sums, which are exact and so the same in any order.
//
// Each channel is a number of two digits. The low digit takes every particle, and the thread that
// overflows it counts the carry in the high digit, so a bright pile neither wraps nor tints.

import package::render::camera::{camera, pixel_index};
import package::render::compute_raster::layer::lay_over;
import package::render::compute_raster::samples::{Hit, Samples, mean_of, scene_samples};

// One unit is a twentieth of the darkest step of 8-bit sRGB.
const UNITS = 65536.0;

// With 64-bit atomics, the three low digits share one word, above a bit that says "has carries".
@if(packed_sums) const DIGIT_BITS = 21u;
@if(packed_sums && !resolving) @group(0) @binding(33) var<storage, read_write> light_sums: array<atomic<u64>>;
@if(packed_sums && resolving) @group(0) @binding(33) var<storage, read_write> light_sums: array<u64>;
@if(!packed_sums) @group(0) @binding(33) var<storage, read_write> light_sums: array<array<atomic<u32>, 3>>;
@group(0) @binding(34) var<storage, read_write> carries: Carries;

const MOST_COVER_PATCHES = 262144;

struct Carries {
    // For `cover.wgsl`. It is here so that the cull needs no more buffers.
    nearest_cover: array<atomic<u32>, MOST_COVER_PATCHES>,
    pixels: array<array<atomic<u32>, 3>>,
}

// `rounding` is at random, so that particles fainter than one unit still add up to the right amount.
fn write_pixel(pixel: vec2i, hit: Hit, color: vec3f, rounding: f32) {
    let shows = hit.covered & (hit.how_near >= scene_samples(pixel));
    if !any(shows) {
        return;
    }
    // Every sample gets the pixel's share of the light, which comes to the same once they are averaged.
    @if(four_samples) let share = mean_of(Samples(shows));
    @if(!four_samples) let share = 1.0;
    let value = vec3u(min(color, vec3f(32000)) * (share * UNITS) + rounding);
    let index = pixel_index(pixel);
    let carried = add_to_low_digits(index, value);
    if any(carried != vec3u()) {
        @if(packed_sums) atomicOr(&light_sums[index], u64(1));
        for (var channel = 0; channel < 3; channel++) {
            atomicAdd(&carries.pixels[index][channel], carried[channel]);
        }
    }
}

@if(packed_sums)
fn low_digits(word: u64) -> vec3u {
    return vec3u(u32(word >> 1), u32(word >> 22), u32(word >> 43)) & vec3u((1u << DIGIT_BITS) - 1);
}

@if(packed_sums)
fn add_to_low_digits(index: u32, value: vec3u) -> vec3u {
    let before = atomicAdd(&light_sums[index], (u64(value.r) << 1) + (u64(value.g) << 22) + (u64(value.b) << 43));
    let sums = low_digits(before) + value;
    let red = sums.r >> DIGIT_BITS;
    let green = (sums.g + red) >> DIGIT_BITS;
    return vec3u(red, green, (sums.b + green) >> DIGIT_BITS);
}

@if(!packed_sums)
fn add_to_low_digits(index: u32, value: vec3u) -> vec3u {
    let sums = &light_sums[index];
    let before = vec3u(atomicAdd(&sums[0], value.r), atomicAdd(&sums[1], value.g), atomicAdd(&sums[2], value.b));
    return vec3u(before + value < value);
}

// Each `take` reads a pixel, and zeroes it for the next frame.
fn take_carries(index: u32) -> vec3u {
    return vec3u(atomicExchange(&carries.pixels[index][0], 0), atomicExchange(&carries.pixels[index][1], 0), atomicExchange(&carries.pixels[index][2], 0));
}

@if(packed_sums)
fn take_units(index: u32) -> vec3f {
    let word = light_sums[index];
    if word == u64(0) {
        return vec3f();
    }
    light_sums[index] = u64(0);
    var high = vec3u();
    if (word & u64(1)) != u64(0) {
        high = take_carries(index);
    }
    // Each carry also landed in the next channel's low digit, so it is taken back out.
    let spilled = vec3u(0, high.rg);
    let low = vec3i(low_digits(word)) - vec3i(spilled & vec3u((1u << DIGIT_BITS) - 1));
    return vec3f(high - (spilled >> vec3u(DIGIT_BITS))) * f32(1u << DIGIT_BITS) + vec3f(low);
}

@if(!packed_sums)
fn take_units(index: u32) -> vec3f {
    let low = vec3u(atomicExchange(&light_sums[index][0], 0), atomicExchange(&light_sums[index][1], 0), atomicExchange(&light_sums[index][2], 0));
    return vec3f(take_carries(index)) * 4294967296.0 + vec3f(low);
}

@compute @workgroup_size(16, 16)
fn resolve_sums(@builtin(global_invocation_id) id: vec3u) {
    let pixel = vec2i(id.xy);
    if all(pixel < vec2i(camera.size)) {
        lay_over(pixel, take_units(pixel_index(pixel)) / UNITS, Samples());
    }
}
