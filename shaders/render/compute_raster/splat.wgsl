// Decides which particles are drawn in compute, and draws the quads among them straight from the cull.

import package::gpu::random::{FOR_RASTER_PATH, FOR_ROUNDING, random};
import package::render::camera::{PixelRect, camera, pixels_within, step_on_screen};
import package::render::compute_raster::samples::{Hit, SAMPLE_REACH};
import package::render::compute_raster::sprite::{billboard_sprite, color_on_sprite, hit_sprite};
import package::render::compute_raster::triangle::{
    Triangle, color_on_triangle, edges_at, hit_triangle, screen_vertex, triangle_bounds, triangle_of,
};
import package::render::instance::Instance;
import package::render::mesh_vertex::square_corner;
import package::render::surface::{Varyings, billboard_color, transform_vertex};
@if(opaque) import package::render::compute_raster::opaque::{touch, write_pixel};
@if(!opaque) import package::render::compute_raster::additive::write_pixel;

// The widths, in pixels, over which particles pass from compute to the indirect draws. Each has its
// own limit between the two, so that a frame's cost has no cliff where a crowd crosses one.
const QUAD_LIMITS = vec2f(5, 10);
const MESH_LIMITS = vec2f(8, 16);
// How many times as long as that a streak or a trail's segment may be.
const MOST_ELONGATION = 8.0;

fn is_small(width: f32, limits: vec2f, hash: u32) -> bool {
    return width <= limits.x || width <= mix(limits.x, limits.y, random(hash, FOR_RASTER_PATH));
}

fn is_small_mesh(reach: vec2f, hash: u32) -> bool {
    return is_small(2.0 * max(reach.x, reach.y), MESH_LIMITS, hash);
}

// For a quad that faces the camera.
fn splat_if_small(instance: Instance, hash: u32) -> bool {
    let sprite = billboard_sprite(instance);
    let size = sprite.bounds.zw - sprite.bounds.xy;
    if !is_small(max(size.x, size.y), QUAD_LIMITS, hash) {
        return false;
    }
    let rect = pixels_within(sprite.bounds, SAMPLE_REACH);
    @if(opaque) touch(rect);
    let color = billboard_color(instance);
    let rounding = random(hash, FOR_ROUNDING);
    // One loop, not two, so that threads with different shapes stay together.
    var pixel = rect.first;
    for (var left = (rect.end.x - rect.first.x) * (rect.end.y - rect.first.y); left > 0; left--) {
        let hit = hit_sprite(sprite, pixel);
        if any(hit.covered) {
            write_unless_cut_out(pixel, hit, color_on_sprite(sprite, color, pixel), rounding);
        }
        pixel = select(vec2i(pixel.x + 1, pixel.y), vec2i(rect.first.x, pixel.y + 1), pixel.x + 1 == rect.end.x);
    }
    return true;
}

fn write_unless_cut_out(pixel: vec2i, hit: Hit, color: vec4f, rounding: f32) {
    @if(cutouts)
    if color.a < 0.0 {
        return;
    }
    write_pixel(pixel, hit, max(color.rgb, vec3f()), rounding);
}

// For any other quad, which must be clear of the near plane. An edge is much of a thin one, so it is drawn as the very
// triangles that the hardware would draw.
fn splat_if_thin(instance: Instance, hash: u32) -> bool {
    let center = camera.clip_from_world * vec4f(instance.position, 1);
    let along = length(step_on_screen(center, instance.axes.reach));
    let across = max(length(step_on_screen(center, instance.axes.near_side)), length(step_on_screen(center, instance.axes.far_side)));
    if !is_small(2.0 * max(min(along, across), max(along, across) / MOST_ELONGATION), QUAD_LIMITS, hash) {
        return false;
    }
    let first = transform_vertex(instance, square_corner(0));
    var second = transform_vertex(instance, square_corner(1));
    for (var corner = 2u; corner < 4; corner++) {
        let third = transform_vertex(instance, square_corner(corner));
        splat_triangle(first, second, third, random(hash, FOR_ROUNDING));
        second = third;
    }
    return true;
}

// Row by row, since a slanting sliver covers little of its bounds.
fn splat_triangle(a: Varyings, b: Varyings, c: Varyings, rounding: f32) {
    let corners = array(screen_vertex(a.clip), screen_vertex(b.clip), screen_vertex(c.clip));
    let triangle = triangle_of(corners[0], corners[1], corners[2], vec3f(1));
    let bounds = triangle_bounds(corners[0], corners[1], corners[2]);
    if !(triangle.area > 0.0 && all(bounds.xy <= bounds.zw)) {
        return;
    }
    @if(opaque) touch(PixelRect(vec2i(bounds.xy), vec2i(bounds.zw) + 1));

    var pixel = bounds.xy - vec2f(0, 1);
    var last_in_row = -1.0;
    loop {
        if pixel.x > last_in_row {
            if pixel.y >= bounds.w {
                return;
            }
            let span = span_in_row(triangle, bounds, pixel.y + 1.0);
            pixel = vec2f(span.x, pixel.y + 1.0);
            last_in_row = span.y;
        }
        let hit = hit_triangle(triangle, edges_at(triangle, pixel));
        if any(hit.covered) && pixel.x <= last_in_row {
            write_unless_cut_out(vec2i(pixel), hit, color_on_triangle(a, b, c, triangle, pixel), rounding);
        }
        pixel.x += 1.0;
    }
}

// The first and the last pixel of a row that a triangle may touch.
fn span_in_row(triangle: Triangle, bounds: vec4f, row: f32) -> vec2f {
    let slack = (SAMPLE_REACH + 1e-3) * (abs(triangle.per_x) + abs(triangle.per_y));
    let crossings = (edges_at(triangle, vec2f(bounds.x, row)) + slack) / -triangle.per_x;
    let after = select(vec3f(), crossings, triangle.per_x > vec3f());
    let before = select(vec3f(bounds.z - bounds.x), crossings, triangle.per_x < vec3f());
    let first = ceil(max(max(after.x, after.y), max(after.z, 0.0)));
    let last = floor(min(min(before.x, before.y), min(before.z, bounds.z - bounds.x)));
    return bounds.x + vec2f(first, last);
}
