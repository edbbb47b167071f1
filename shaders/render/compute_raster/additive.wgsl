// Additive particles in compute: integer sums, which are exact and so the same in any order.
//
// Each channel is a number of two digits. The low digit takes every particle, and the thread that
// overflows it counts the carry in the high digit, so a bright pile neither wraps nor tints.

import package::render::camera::{camera, pixel_index};
import package::render::compute_raster::layer::lay_over;
import package::render::compute_raster::samples::{Hit, Samples, mean_of, scene_samples};

// One unit is a twentieth of the darkest step of 8-bit sRGB.
const UNITS = 65536.0;

// The low digits lie above a bit that says "has carries". With 64-bit atomics, all three share one word.
@if(packed_sums) const DIGIT_BITS = 21u;
@if(!packed_sums) const DIGIT_BITS = 31u;
@if(packed_sums && !resolving) @group(0) @binding(33) var<storage, read_write> light_sums: array<atomic<u64>>;
@if(packed_sums && resolving) @group(0) @binding(33) var<storage, read_write> light_sums: array<u64>;
@if(!packed_sums && !resolving) @group(0) @binding(33) var<storage, read_write> light_sums: array<array<atomic<u32>, 3>>;
@if(!packed_sums && resolving) @group(0) @binding(33) var<storage, read_write> light_sums: array<array<u32, 3>>;
@group(0) @binding(34) var<storage, read_write> carries: Carries;

const MOST_COVER_PATCHES = 262144;

struct Carries {
    // For `cover.wgsl`. It is here so that the cull needs no more buffers.
    nearest_cover: array<atomic<u32>, MOST_COVER_PATCHES>,
    @if(!resolving) pixels: array<array<atomic<u32>, 3>>,
    @if(resolving) pixels: array<array<u32, 3>>,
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
        @if(!packed_sums) atomicOr(&light_sums[index][0], 1);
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
    let added = value << vec3u(1);
    let before = vec3u(atomicAdd(&sums[0], added.r), atomicAdd(&sums[1], added.g), atomicAdd(&sums[2], added.b));
    return vec3u(before + added < added);
}

// Each `take` reads a pixel, and zeroes it for the next frame.
fn take_carries(index: u32) -> vec3u {
    let high = carries.pixels[index];
    carries.pixels[index] = array<u32, 3>();
    return vec3u(high[0], high[1], high[2]);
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
    let words = light_sums[index];
    light_sums[index] = array<u32, 3>();
    var high = vec3u();
    if (words[0] & 1) != 0 {
        high = take_carries(index);
    }
    return vec3f(high) * f32(1u << DIGIT_BITS) + vec3f(vec3u(words[0], words[1], words[2]) >> vec3u(1));
}

fn has_light(index: u32) -> bool {
    @if(packed_sums) return light_sums[index] != u64(0);
    @if(!packed_sums) return (light_sums[index][0] | light_sums[index][1] | light_sums[index][2]) != 0;
}

// A CPU runs both sides of a branch, and skips work only by leaving a loop. So there a thread has a run of pixels, and
// loops over those that are lit.
@if(software) const RUN = 32;
@if(!software) const RUN = 1;

@compute @workgroup_size(16, 16)
fn resolve_sums(@builtin(global_invocation_id) id: vec3u) {
    let first = vec2i(id.xy) * vec2i(RUN, 1);
    var due = 0u;
    for (var column = 0; column < RUN; column++) {
        let pixel = first + vec2i(column, 0);
        // A layer of its own must be written in full.
        @if(storage_target) let is_due = all(pixel < vec2i(camera.size)) && has_light(pixel_index(pixel));
        @if(!storage_target) let is_due = all(pixel < vec2i(camera.size));
        due |= u32(is_due) << u32(column);
    }
    for (; due != 0; due &= due - 1) {
        let pixel = first + vec2i(i32(firstTrailingBit(due)), 0);
        lay_over(pixel, take_units(pixel_index(pixel)) / UNITS, Samples());
    }
}
