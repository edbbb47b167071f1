// The surfaces that the depth buffer shows.

import package::gpu::scene_depth::scene_depth_at;
import package::render::camera::{camera, unproject};
import package::render::facing::direction_or;

// On the camera's side, at a pixel that shows `position`.
fn scene_normal(pixel: vec2i, position: vec3f) -> vec3f {
    let across = direction_or(step_on_scene(pixel, position, vec2i(1, 0)), camera.right);
    let down = direction_or(step_on_scene(pixel, position, vec2i(0, 1)), -camera.up);
    return direction_or(cross(down, across), camera.back);
}

// To the next pixel along one axis. Of the two sides it takes the shorter, which does not cross an outline.
fn step_on_scene(pixel: vec2i, position: vec3f, axis: vec2i) -> vec3f {
    let after = scene_position(pixel + axis) - position;
    let before = position - scene_position(pixel - axis);
    return select(after, before, dot(before, before) < dot(after, after));
}

fn scene_position(pixel: vec2i) -> vec3f {
    let is_in_picture = all(pixel >= vec2i()) && all(pixel < vec2i(camera.size));
    return select(vec3f(1e15), unproject(pixel, scene_depth_at(clamp(pixel, vec2i(), vec2i(camera.size) - 1))), is_in_picture);
}
