// Moves the picture by the offsets that distorting particles have added up.

import package::gpu::bilinear::bilinear_share;
import package::gpu::full_screen::full_screen_corner;
import package::gpu::scene_depth::scene_depth_at;
import package::render::camera::{camera, distance_at_depth, is_in_viewport};
import package::render::scene_color::resolved_color;

// In pixels, and then their length over the distance of the particles that made them.
@group(0) @binding(73) var offsets: texture_2d<f32>;
@group(0) @binding(74) var moved: texture_2d<f32>;
@group(0) @binding(75) var output: texture_storage_2d<rgba16float, write>;

fn is_moved(pixel: vec2u) -> bool {
    const LEAST_PIXELS = 1.0 / 64;

    return is_in_viewport(vec2i(pixel)) && length(textureLoad(offsets, pixel, 0).xy) > LEAST_PIXELS;
}

@compute @workgroup_size(16, 16)
fn clear_offsets(@builtin(global_invocation_id) id: vec3u) {
    if all(id.xy < vec2u(camera.size)) {
        textureStore(output, id.xy, vec4f());
    }
}

@compute @workgroup_size(16, 16)
fn refract_picture(@builtin(global_invocation_id) id: vec3u) {
    if !is_moved(id.xy) {
        return;
    }
    let offset = textureLoad(offsets, id.xy, 0).xyz;
    let source = clamp(vec2f(id.xy) + offset.xy, camera.viewport.xy, camera.viewport.zw - 1.0);
    var sum = vec4f();
    for (var corner = 0; corner < 4; corner++) {
        var pixel = min(vec2i(source) + vec2i(corner % 2, corner / 2), vec2i(camera.size) - 1);
        // What stands in front of the haze is not seen through it.
        @if(has_depth)
        if distance_at_depth(scene_depth_at(pixel)) * offset.z < 0.99 * length(offset.xy) {
            pixel = vec2i(id.xy);
        }
        let weight = bilinear_share(source, corner);
        sum += resolved_color(pixel) * weight;
    }
    textureStore(output, id.xy, sum);
}

@compute @workgroup_size(16, 16)
fn replace_in_compute(@builtin(global_invocation_id) id: vec3u) {
    if is_moved(id.xy) {
        textureStore(output, id.xy, textureLoad(moved, id.xy, 0));
    }
}

@vertex
fn cover_picture(@builtin(vertex_index) corner: u32) -> @builtin(position) vec4f {
    return full_screen_corner(corner);
}

@fragment
fn replace_in_fragment(@builtin(position) position: vec4f) -> @location(0) vec4f {
    if !is_moved(vec2u(position.xy)) {
        discard;
    }
    return textureLoad(moved, vec2u(position.xy), 0);
}
