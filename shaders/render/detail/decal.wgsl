// A decal is a box round its quad. It is drawn as a rectangle on the screen, each pixel of which finds its place in the
// box from the depth buffer.

import package::compile::materials::MATERIAL_ANTIALIASED;
import package::gpu::scene_depth::scene_depth_at;
import package::render::camera::{camera, screen_from_clip, steps_on_plane, unproject};
import package::render::detail::color::{detailed_color, instance_with, quad_normal};
import package::render::instance::{Instance, decal_reach};
import package::render::paint::{Paint, PaintPoint, has_option};
import package::render::scene_surface::scene_normal;

// Its top left and its bottom right, in pixels.
fn decal_bounds(instance: Instance) -> vec4f {
    let side = instance.axes.near_side;
    let reach = instance.axes.reach;
    let out = quad_normal(instance) * decal_reach(instance);
    var bounds = vec4f(1e30, 1e30, -1e30, -1e30);
    for (var corner = 0u; corner < 8; corner++) {
        let signs = select(vec3f(-1), vec3f(1), (vec3u(corner) & vec3u(1, 2, 4)) != vec3u());
        let clip = camera.clip_from_world * vec4f(instance.position + mat3x3f(side, reach, out) * signs, 1);
        if clip.w <= 1e-6 {
            return vec4f(0, 0, camera.size);
        }
        let place = screen_from_clip(clip).xy;
        bounds = vec4f(min(bounds.xy, place), max(bounds.zw, place));
    }
    return clamp(vec4f(floor(bounds.xy) - 1.0, ceil(bounds.zw) + 1.0), vec4f(), camera.size.xyxy);
}

// In clip space, for a corner of the quad's mesh.
fn decal_corner(instance: Instance, corner: vec2f) -> vec4f {
    let bounds = decal_bounds(instance);
    let place = select(bounds.xw, bounds.zy, corner > vec2f());
    return vec4f((place / camera.size - 0.5) * vec2f(2, -2), 0.5, 1);
}

fn decal_color(tint: vec4f, paint: Paint, pixel: vec2i) -> vec4f {
    // The share of the way to the box's ends over which it fades.
    const FADE = 0.25;

    let instance = instance_with(paint);
    let depth = scene_depth_at(pixel);
    let position = unproject(pixel, depth);
    let normal = quad_normal(instance);
    let side = instance.axes.near_side;
    let reach = instance.axes.reach;
    let uv_from_world = transpose(mat2x3f(side * (0.5 / dot(side, side)), reach * (-0.5 / dot(reach, reach))));
    let from_middle = uv_from_world * (position - instance.position);
    let height = abs(dot(position - instance.position, normal)) / decal_reach(instance);
    let limit = select(0.5, 0.6, has_option(paint, MATERIAL_ANTIALIASED));
    if !(height < 1.0 && all(abs(from_middle) < vec2f(limit))) {
        return vec4f();
    }
    // It does not show through a thin wall.
    let facing = smoothstep(-0.5, -0.2, dot(scene_normal(pixel, position), normal));
    let point = PaintPoint(pixel, 0, from_middle + 0.5, uv_from_world * steps_on_plane(position, normal));
    return detailed_color(tint, paint, point, depth, normal) * (facing * saturate((1.0 - height) / FADE));
}
