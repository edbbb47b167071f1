// Opaque particles in compute. A pixel is one 64-bit word, with depth above colour, so the largest is
// the nearest. Schütz, Kerbl and Wimmer, "Rendering Point Clouds with Compute Shaders", 2021.

import package::render::camera::{PixelRect, camera, is_empty, pixel_index};

@if(!compositing) @group(0) @binding(31) var<storage, read_write> nearest: array<atomic<u64>>;
@if(compositing) @group(0) @binding(31) var<storage> nearest: array<vec2u>;
// Whether anything was drawn in each patch, so that compositing can skip the empty ones.
@if(!compositing) @group(0) @binding(32) var<storage, read_write> touched: array<atomic<u32>>;
@if(compositing) @group(0) @binding(32) var<storage> touched: array<u32>;

const PATCH = 32;

fn patches_across() -> i32 {
    return (i32(camera.size.x) + PATCH - 1) / PATCH;
}

// The rectangle is never wider than a patch, so its corners find them all.
fn touch(rect: PixelRect) {
    if is_empty(rect) {
        return;
    }
    let first = rect.first / PATCH;
    let last = (rect.end - 1) / PATCH;
    for (var y = first.y; y <= last.y; y++) {
        for (var x = first.x; x <= last.x; x++) {
            if atomicLoad(&touched[y * patches_across() + x]) == 0 {
                atomicStore(&touched[y * patches_across() + x], 1);
            }
        }
    }
}

alias PixelValue = u32;

// Half floats rounded to 11, 11 and 10 bits, which keeps each channel within 1.6% at any brightness.
fn encode_color(color: vec3f, rounding: f32) -> PixelValue {
    let capped = min(color, vec3f(64000));
    let halves = vec3u(pack2x16float(vec2f(capped.r, 0)), pack2x16float(vec2f(capped.g, 0)), pack2x16float(vec2f(capped.b, 0)));
    let short = ((halves & vec3u(0x7fff)) + vec3u(8, 8, 16)) >> vec3u(4, 4, 5);
    return short.r | (short.g << 11) | (short.b << 22);
}

fn decode_color(value: PixelValue) -> vec3f {
    let halves = ((vec3u(value) >> vec3u(0, 11, 22)) & vec3u(0x7ff)) << vec3u(4, 4, 5);
    return vec3f(unpack2x16float(halves.r | (halves.g << 16)), unpack2x16float(halves.b).x);
}

fn write_pixel(pixel: vec2i, how_near: u32, value: PixelValue) {
    atomicMax(&nearest[pixel_index(pixel)], (u64(how_near) << 32) | u64(value));
}

// The rest copies the result into the colour and depth targets, through the depth test.

@vertex
fn cover_patch(@builtin(vertex_index) corner: u32, @builtin(instance_index) index: u32) -> @builtin(position) vec4f {
    let origin = vec2i(i32(index) % patches_across(), i32(index) / patches_across());
    let pixel = (origin + vec2i(vec2u(corner / 2, corner % 2) * touched[index])) * PATCH;
    return vec4f((vec2f(pixel) / camera.size - 0.5) * vec2f(2, -2), 0.5, 1);
}

struct Copied {
    @location(0) color: vec4f,
    @builtin(frag_depth) depth: f32,
}

@fragment
fn copy_nearest(@builtin(position) position: vec4f) -> Copied {
    let word = nearest[pixel_index(vec2i(position.xy))];
    if word.y == 0 {
        discard;
    }
    return Copied(vec4f(decode_color(word.x), 1), bitcast<f32>(word.y ^ camera.depth_flip));
}
