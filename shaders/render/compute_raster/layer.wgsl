// Lays a premultiplied colour from a compute pass over the colour target.
//
// Where compute may read and write the target, that is all. Elsewhere the colour waits in a
// texture of its own, for a draw to blend it in.

import package::gpu::full_screen::full_screen_corner;
import package::gpu::half_floats::BRIGHTEST;
import package::render::camera::is_in_viewport;
import package::render::compute_raster::samples::{Samples, mean_of};

@if(storage_target) @group(0) @binding(35) var layer: texture_storage_2d<rgba16float, read_write>;
@if(!storage_target && !compositing) @group(0) @binding(35) var layer: texture_storage_2d<rgba16float, write>;
@if(!storage_target && compositing) @group(0) @binding(35) var layer: texture_2d<f32>;

// With MSAA, something in front may hide the layer from only some of a pixel's samples.
@if(alpha_by_sample && !compositing) @group(0) @binding(32) var alphas: texture_storage_2d<rgba16float, write>;
@if(alpha_by_sample && compositing) @group(0) @binding(32) var alphas: texture_2d<f32>;

fn lay_over(pixel: vec2i, light: vec3f, alpha: Samples) {
    let color = vec4f(light, mean_of(alpha));
    @if(storage_target)
    if any(color != vec4f()) && is_in_viewport(pixel) {
        @if(multiplying) let blended = textureLoad(layer, pixel) * (1.0 + color);
        @if(!multiplying) let blended = color + textureLoad(layer, pixel) * (1.0 - color.a);
        textureStore(layer, pixel, min(blended, vec4f(BRIGHTEST)));
    }
    @if(!storage_target) textureStore(layer, pixel, min(color, vec4f(BRIGHTEST)));
    @if(alpha_by_sample) textureStore(alphas, pixel, alpha);
}

@vertex
fn cover_target(@builtin(vertex_index) corner: u32) -> @builtin(position) vec4f {
    return full_screen_corner(corner);
}

@fragment
fn copy_layer(@builtin(position) position: vec4f, @if(alpha_by_sample) @builtin(sample_index) sample: u32) -> @location(0) vec4f {
    var color = textureLoad(layer, vec2i(position.xy), 0);
    if all(color == vec4f()) {
        discard;
    }
    @if(alpha_by_sample) {
        color.a = textureLoad(alphas, vec2i(position.xy), 0)[sample];
    }
    @if(multiplying) return 1.0 + color;
    @if(!multiplying) return color;
}
