// What the stages of `src/render/surfaces/mod.rs` pass on to each other.

import package::render::camera::{camera, distance_at_depth, toward_eye, unproject};
import package::gpu::scene_depth::scene_depth_at;

// The distance of what is not there.
const NOWHERE = 1e30;
// A particle of liquid is drawn this many spacings wide, so that a single layer has no holes.
const DROP_WIDTH = 1.5;
// A cell of the coarse grid is this many pixels wide.
const CELL_PIXELS = 4;

// A word that is larger for what is nearer, and that is 0 for nothing.
fn word_of(distance: f32) -> u32 {
    return ~bitcast<u32>(distance);
}

fn distance_of(word: u32) -> f32 {
    return select(bitcast<f32>(~word), NOWHERE, word == 0);
}

fn opaque_distance(pixel: vec2i) -> f32 {
    @if(has_depth) return distance_at_depth(scene_depth_at(pixel));
    @if(!has_depth) return NOWHERE;
}

// What a pixel shows at some distance along the view.
fn point_at(pixel: vec2i, distance: f32) -> vec3f {
    let any_point = unproject(pixel, 0.5);
    let sight = toward_eye(any_point);
    let own = camera.near_offset - dot(any_point, camera.back);
    return any_point - sight * ((distance - own) / dot(sight, camera.back));
}

fn pixels_a_metre(distance: f32) -> f32 {
    let point = vec4f(camera.back * (camera.near_offset - distance), 1);
    return camera.pixels_per_metre.y / (camera.clip_from_world * point).w;
}

fn within_viewport(pixel: vec2i) -> vec2i {
    return clamp(pixel, vec2i(camera.viewport.xy), vec2i(camera.viewport.zw) - 1);
}

fn cell_counts() -> vec2i {
    return (vec2i(camera.size) + CELL_PIXELS - 1) / CELL_PIXELS;
}
