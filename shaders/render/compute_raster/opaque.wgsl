// Opaque particles in compute. A sample is one 64-bit word, with depth above colour, so the largest is
// the nearest. Schütz, Kerbl and Wimmer, "Rendering Point Clouds with Compute Shaders", 2021.
//
// Without 64-bit atomics, meshes are drawn twice: for their depth, and then for the colour of those that won.
// The shadow map needs only the first.

import package::render::camera::{PixelRect, camera, is_empty, pixel_index};
import package::render::compute_raster::samples::Hit;

const PATCH = 32;
const MOST_PATCHES = 65536;

@if(casting) const SAMPLE_WORDS = 1u;
@if(!casting) const SAMPLE_WORDS = 2u;
@if(four_samples) const SAMPLE_COUNT = 4u;
@if(!four_samples) const SAMPLE_COUNT = 1u;
// The lowest bit of a depth says that the sample has a triangle in place of its colour: see `visibility.wgsl`.
@if(visibility) const UNSHADED = 1u;
@if(!visibility) const UNSHADED = 0u;

struct Nearest {
    // Whether anything was drawn in each patch, so that compositing can skip the empty ones.
    @if(!compositing) touched: array<atomic<u32>, MOST_PATCHES>,
    @if(compositing) touched: array<u32, MOST_PATCHES>,
    @if(!compositing && !resolving && wide_atomics) words: array<atomic<u64>>,
    @if(!compositing && !resolving && !wide_atomics) words: array<atomic<u32>>,
    @if(compositing || resolving) words: array<u32>,
}

@if(!compositing) @group(0) @binding(31) var<storage, read_write> nearest: Nearest;
@if(compositing) @group(0) @binding(31) var<storage> nearest: Nearest;

fn patches_across() -> i32 {
    return (i32(camera.size.x) + PATCH - 1) / PATCH;
}

fn touch(rect: PixelRect) {
    if is_empty(rect) {
        return;
    }
    let first = rect.first / PATCH;
    let last = (rect.end - 1) / PATCH;
    for (var y = first.y; y <= last.y; y++) {
        for (var x = first.x; x <= last.x; x++) {
            if atomicLoad(&nearest.touched[y * patches_across() + x]) == 0 {
                atomicStore(&nearest.touched[y * patches_across() + x], 1);
            }
        }
    }
}

// Half floats rounded to 11, 11 and 10 bits, which keeps each channel within 1.6% at any brightness.
fn encode_color(color: vec3f) -> u32 {
    let capped = min(color, vec3f(64000));
    let halves = vec3u(pack2x16float(vec2f(capped.r, 0)), pack2x16float(vec2f(capped.g, 0)), pack2x16float(vec2f(capped.b, 0)));
    let short = ((halves & vec3u(0x7fff)) + vec3u(8, 8, 16)) >> vec3u(4, 4, 5);
    return short.r | (short.g << 11) | (short.b << 22);
}

fn decode_color(value: u32) -> vec3f {
    let halves = ((vec3u(value) >> vec3u(0, 11, 22)) & vec3u(0x7ff)) << vec3u(4, 4, 5);
    return vec3f(unpack2x16float(halves.r | (halves.g << 16)), unpack2x16float(halves.b).x);
}

fn write_pixel(pixel: vec2i, hit: Hit, color: vec3f, rounding: f32) {
    write_samples(pixel, hit, encode_color(color), 0);
}

// `mark` is UNSHADED or 0.
fn write_samples(pixel: vec2i, hit: Hit, value: u32, mark: u32) {
    @if(four_samples)
    for (var sample = 0u; sample < SAMPLE_COUNT; sample++) {
        if hit.covered[sample] {
            write_sample(pixel_index(pixel) * SAMPLE_COUNT + sample, hit.how_near[sample] & ~UNSHADED, value, mark);
        }
    }
    @if(!four_samples) write_sample(pixel_index(pixel), hit.how_near & ~UNSHADED, value, mark);
}

fn write_sample(index: u32, how_near: u32, value: u32, mark: u32) {
    @if(wide_atomics) atomicMax(&nearest.words[index], (u64(how_near | mark) << 32) | u64(value));
    @if(!wide_atomics && !coloring) atomicMax(&nearest.words[(index + 1) * SAMPLE_WORDS - 1], how_near);
    @if(coloring)
    if atomicLoad(&nearest.words[2 * index + 1]) == how_near {
        @if(!visibility) atomicMax(&nearest.words[2 * index], value);
        // In a tie, an earlier round may have left a colour there.
        @if(visibility) {
            atomicStore(&nearest.words[2 * index], value);
            atomicStore(&nearest.words[2 * index + 1], how_near | mark);
        }
    }
}

// The rest copies the result into the colour and depth targets, through the depth test.

@vertex
fn cover_patch(@builtin(vertex_index) corner: u32, @builtin(instance_index) index: u32) -> @builtin(position) vec4f {
    let origin = vec2i(i32(index) % patches_across(), i32(index) / patches_across());
    let pixel = (origin + vec2i(vec2u(corner / 2, corner % 2) * nearest.touched[index])) * PATCH;
    return vec4f((vec2f(pixel) / camera.size - 0.5) * vec2f(2, -2), 0.5, 1);
}

struct Copied {
    @if(!casting) @location(0) color: vec4f,
    @builtin(frag_depth) depth: f32,
}

@fragment
fn copy_nearest(@builtin(position) position: vec4f, @if(four_samples) @builtin(sample_index) sample: u32) -> Copied {
    @if(!four_samples) let sample = 0u;
    let first_word = (pixel_index(vec2i(position.xy)) * SAMPLE_COUNT + sample) * SAMPLE_WORDS;
    let how_near = nearest.words[first_word + SAMPLE_WORDS - 1];
    if how_near == 0 {
        discard;
    }
    var copied: Copied;
    copied.depth = bitcast<f32>(how_near ^ camera.depth_flip);
    @if(!casting) { copied.color = vec4f(decode_color(nearest.words[first_word]), 1); }
    return copied;
}
