// The sky, and the point lights on what a host has drawn.

import package::gpu::full_screen::full_screen_corner;
import package::gpu::half_floats::BRIGHTEST;
import package::gpu::scene_depth::scene_depth_at;
import package::render::camera::{camera, toward_eye, unproject};
import package::render::compute_raster::layer::lay_over;
import package::render::compute_raster::samples::Samples;
import package::render::light::atmosphere::{exposed, share_past_fog, sky_color, through_fog};
import package::render::light::points::{color_on_the_host, find_light, light_arriving, walk_lights};
import package::render::scene_surface::scene_normal;

fn far_depth() -> f32 {
    return f32(camera.depth_flip != 0);
}

fn sky_at(pixel: vec2i) -> vec3f {
    // Far enough that no sky shows through any fog that lies level.
    const HORIZON = 1e5;

    let near = unproject(pixel, 0.5);
    let direction = -normalize(toward_eye(near));
    @if(fog) return exposed(mix(camera.light.fog_color, sky_color(direction), share_past_fog(near, direction * HORIZON)));
    @if(!fog) return sky_color(direction);
}

@compute @workgroup_size(16, 16)
fn paint_sky(@builtin(global_invocation_id) id: vec3u) {
    let pixel = vec2i(id.xy);
    if any(pixel >= vec2i(camera.size)) {
        return;
    }
    @if(has_depth)
    if scene_depth_at(pixel) != far_depth() {
        return;
    }
    lay_over(pixel, sky_at(pixel), Samples(1));
}

@vertex
fn cover_far_plane(@builtin(vertex_index) corner: u32) -> @builtin(position) vec4f {
    return vec4f(full_screen_corner(corner).xy, far_depth(), 1);
}

@fragment
fn color_sky(@builtin(position) position: vec4f) -> @location(0) vec4f {
    return vec4f(min(sky_at(vec2i(position.xy)), vec3f(BRIGHTEST)), 1);
}

@compute @workgroup_size(16, 16)
fn light_the_host(@builtin(global_invocation_id) id: vec3u) {
    let pixel = vec2i(id.xy);
    if any(pixel >= vec2i(camera.size)) {
        return;
    }
    var light = vec3f();
    let depth = scene_depth_at(pixel);
    if depth != far_depth() {
        let position = unproject(pixel, depth);
        let normal = scene_normal(pixel, position);
        var walk = walk_lights(position);
        while find_light(&walk) {
            let arriving = light_arriving(walk, position, 0);
            light += color_on_the_host(walk) * (arriving.strength * saturate(dot(normal, arriving.toward_light)));
        }
        light = through_fog(vec4f(light * camera.light.host_albedo.rgb, 0), pixel, depth).rgb;
    }
    lay_over(pixel, light, Samples());
}
