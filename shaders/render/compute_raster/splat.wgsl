// Decides which particles are drawn in compute, and draws the quads among them straight from the cull.

import package::gpu::random::{FOR_RASTER_PATH, FOR_ROUNDING, random};
import package::render::camera::nearness;
import package::render::instance::Instance;
import package::render::sprite::{sprite_bounds, sprite_color_at_pixel, sprite_covers, sprite_of};
import package::render::surface::billboard_color;
@if(opaque) import package::render::compute_raster::opaque::{write_pixel, encode_color, touch};
@if(!opaque) import package::render::compute_raster::additive::{write_pixel, encode_color};

// The widths, in pixels, over which particles pass from compute to the indirect draws. Each has its
// own limit between the two, so that a frame's cost has no cliff where a crowd crosses one.
const QUAD_LIMITS = vec2f(5, 10);
const MESH_LIMITS = vec2f(8, 16);

fn is_small(reach: vec2f, limits: vec2f, hash: u32) -> bool {
    let width = 2.0 * max(reach.x, reach.y);
    return width <= limits.x || width <= mix(limits.x, limits.y, random(hash, FOR_RASTER_PATH));
}

fn is_small_mesh(reach: vec2f, hash: u32) -> bool {
    return is_small(reach, MESH_LIMITS, hash);
}

fn splat_if_small(instance: Instance, hash: u32) -> bool {
    let sprite = sprite_of(instance);
    if !is_small(sprite.reach, QUAD_LIMITS, hash) {
        return false;
    }
    let rect = sprite_bounds(sprite, 0.0);
    @if(opaque) touch(rect);
    let color = billboard_color(instance);
    @if(!fragment_effects) let value = encode_color(color.rgb, random(hash, FOR_ROUNDING));
    // One loop, not two, so that threads with different shapes stay together.
    var pixel = rect.first;
    for (var left = (rect.end.x - rect.first.x) * (rect.end.y - rect.first.y); left > 0; left--) {
        if sprite_covers(sprite, pixel) {
            @if(!fragment_effects) write_pixel(pixel, nearness(sprite.depth), value);
            @if(fragment_effects) {
                let painted = sprite_color_at_pixel(sprite, color, pixel);
                if painted.a >= 0.0 {
                    write_pixel(pixel, nearness(sprite.depth), encode_color(painted.rgb, random(hash, FOR_ROUNDING)));
                }
            }
        }
        pixel = select(vec2i(pixel.x + 1, pixel.y), vec2i(rect.first.x, pixel.y + 1), pixel.x + 1 == rect.end.x);
    }
    return true;
}
