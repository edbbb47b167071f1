// A quad of one colour on the screen. It needs no triangles: one matrix takes a pixel to its place on the quad.

import package::compile::materials::MATERIAL_DETAILED;
import package::render::camera::{SUBPIXELS, camera, distance_at_depth, project, snapped_bounds};
import package::render::compute_raster::samples::{
    Hit, SampleMask, SampleWords, Samples, at_samples, is_between_near_and_far, nearness_of_samples,
};
import package::render::detail::color::detailed_color;
import package::render::detail::decal::{decal_bounds, decal_color};
import package::render::instance::{Instance, shape_of};
import package::render::light::atmosphere::through_fog;
import package::render::paint::{Paint, PaintPoint, apply_paint, has_option, is_blank, paint_of_quad};
import package::render::quad::{growth, quad_pixels};

// It has only what its pool needs, because a tile keeps as many as fit its workgroup's memory.
struct Sprite {
    bounds: vec4f, // Its top left and its bottom right. The matrices measure from the middle of them.
    @if(fragment_effects) paint: Paint,
    // To uv from the middle of the picture. With axes, that must be divided by z.
    @if(axes) uv_from_screen: mat3x3f,
    @if(!axes && (spin || fragment_effects)) uv_from_screen: mat2x2f,
    @if(axes) depth: vec3f, // For a pixel across, for a pixel down, and in the middle.
    @if(axes || spin) limit: vec2f, // How far that uv goes, with the fringe.
    @if(!axes) depth: f32,
    // It comes last, where there is padding to spare.
    @if(fragment_effects && blank_quads) is_blank_and_upright: bool,
}

const UNLIMITED = 1e30;

fn billboard_sprite(instance: Instance) -> Sprite {
    let screen = project(instance.position);
    let size = shape_of(instance) * instance.size;
    let scale = camera.pixels_per_metre * screen.w;
    let limit = 0.5 * growth(instance, size * scale.y);
    var roll = vec2f(1, 0); // Cosine and sine.
    @if(spin) {
        roll = vec2f(1.0 - 2.0 * instance.rotation.z * instance.rotation.z, 2.0 * instance.rotation.z * instance.rotation.w);
    }
    let reach = (abs(roll) * (size.x * limit.x) + abs(roll.yx) * (size.y * limit.y)) * scale;
    let across = roll / (size * scale.x);
    let down = vec2f(-roll.y, roll.x) / (size * scale.y);

    var sprite: Sprite;
    sprite.bounds = snapped_bounds(screen.xy, reach);
    @if(fragment_effects) {
        sprite.paint = paint_of_quad(instance, size * scale.y);
        @if(blank_quads) { sprite.is_blank_and_upright = roll.y == 0.0 && is_blank(sprite.paint); }
    }
    @if(axes) {
        sprite.uv_from_screen = mat3x3f(vec3f(across, 0), vec3f(down, 0), vec3f(0, 0, 1));
        sprite.depth = vec3f(0, 0, screen.z);
    }
    @if(!axes) {
        @if(spin || fragment_effects) { sprite.uv_from_screen = mat2x2f(across, down); }
        sprite.depth = screen.z;
    }
    // An upright one is just its bounds, which are rounded as a rasteriser does it.
    @if(axes || spin) { sprite.limit = select(limit, vec2f(UNLIMITED), roll.y == 0.0); }
    return sprite;
}

// For a quad with axes, but not for a trail's segment.
fn tilted_sprite(instance: Instance) -> Sprite {
    let pixels = quad_pixels(instance);
    let limit = 0.5 * growth(instance, pixels);
    let center = camera.clip_from_world * vec4f(instance.position, 1);
    let along_u = camera.clip_from_world * vec4f(2.0 * instance.axes.near_side, 0);
    let along_v = camera.clip_from_world * vec4f(-2.0 * instance.axes.reach, 0);
    let diagonal = along_u * limit.x + along_v * limit.y;
    let other_diagonal = along_u * limit.x - along_v * limit.y;

    var sprite: Sprite;
    sprite.bounds = bounds_of_corners(mat4x4f(center + diagonal, center - diagonal, center + other_diagonal, center - other_diagonal));
    sprite.limit = limit;
    @if(fragment_effects) { sprite.paint = paint_of_quad(instance, pixels); }

    let u = measured_from_middle(along_u, sprite.bounds);
    let v = measured_from_middle(along_v, sprite.bounds);
    let origin = measured_from_middle(center, sprite.bounds);
    let volume = dot(cross(u, v), origin);
    let inverse = mat3x3f(cross(v, origin), cross(origin, u), cross(u, v)) * (1.0 / volume);
    sprite.uv_from_screen = transpose(inverse);
    sprite.depth = inverse * vec3f(along_u.z, along_v.z, center.z);
    @if(projecting) { sprite.bounds = decal_bounds(instance); }
    // It faces away, or is edge on.
    @if(!projecting)
    if volume <= 0.0 {
        sprite.bounds = vec4f();
    }
    return sprite;
}

// In pixels, before the division by w.
fn measured_from_middle(clip: vec4f, bounds: vec4f) -> vec3f {
    return vec3f(clip.xy * camera.size * vec2f(0.5, -0.5) + 0.5 * (camera.size - bounds.xy - bounds.zw) * clip.w, clip.w);
}

// Of four corners in clip space. If one is behind the eye, the shape may be anywhere in the picture.
fn bounds_of_corners(corners: mat4x4f) -> vec4f {
    let rows = transpose(corners);
    if any(rows[3] <= vec4f()) {
        return select(vec4f(0, 0, camera.size), vec4f(), all(rows[3] <= vec4f()));
    }
    let xs = (0.5 + 0.5 * rows[0] / rows[3]) * camera.size.x;
    let ys = (0.5 - 0.5 * rows[1] / rows[3]) * camera.size.y;
    let low = min(vec4f(xs.xy, ys.xy), vec4f(xs.zw, ys.zw));
    let high = max(vec4f(xs.xy, ys.xy), vec4f(xs.zw, ys.zw));
    return clamp(vec4f(min(low.xz, low.yw) - 1.0 / SUBPIXELS, max(high.xz, high.yw) + 1.0 / SUBPIXELS), vec4f(), camera.size.xyxy);
}

fn from_middle(sprite: Sprite, pixel: vec2i) -> vec2f {
    return vec2f(pixel) + 0.5 - 0.5 * (sprite.bounds.xy + sprite.bounds.zw);
}

fn middle_depth(sprite: Sprite) -> f32 {
    @if(axes) return sprite.depth.z;
    @if(!axes) return sprite.depth;
}

// This and the next are for a pixel that has a sample within the bounds.
fn hit_upright(bounds: vec4f, depth: f32, pixel: vec2i) -> Hit {
    var covered = SampleMask(true);
    @if(four_samples) {
        let xs = at_samples(f32(pixel.x) + 0.5, 1, 0);
        let ys = at_samples(f32(pixel.y) + 0.5, 0, 1);
        covered = (xs >= bounds.xxxx) & (ys >= bounds.yyyy) & (xs < bounds.zzzz) & (ys < bounds.wwww);
    }
    return Hit(covered, nearness_of_samples(Samples(depth)));
}

fn hit_sprite(sprite: Sprite, pixel: vec2i) -> Hit {
    let upright = hit_upright(sprite.bounds, middle_depth(sprite), pixel);
    var covered = upright.covered;
    @if(projecting) return Hit(covered, SampleWords(0xffffffffu));
    @if(axes && !projecting) {
        if sprite.limit.x == UNLIMITED {
            return upright;
        }
        let offset = vec3f(from_middle(sprite, pixel), 1);
        let slopes = sprite.uv_from_screen;
        let place = slopes * offset;
        let divisor = at_samples(place.z, slopes[0].z, slopes[1].z);
        let depth = at_samples(dot(sprite.depth, offset), sprite.depth.x, sprite.depth.y);
        covered &= abs(at_samples(place.x, slopes[0].x, slopes[1].x)) <= sprite.limit.x * divisor;
        covered &= abs(at_samples(place.y, slopes[0].y, slopes[1].y)) <= sprite.limit.y * divisor;
        return Hit(covered & is_between_near_and_far(depth), nearness_of_samples(depth));
    }
    @if(!axes && spin) {
        let slopes = sprite.uv_from_screen;
        let place = slopes * from_middle(sprite, pixel);
        covered &= abs(at_samples(place.x, slopes[0].x, slopes[1].x)) <= Samples(sprite.limit.x);
        covered &= abs(at_samples(place.y, slopes[0].y, slopes[1].y)) <= Samples(sprite.limit.y);
    }
    @if(!axes) return Hit(covered, upright.how_near);
}

// Its alpha is negative where the pixel is cut out.
fn color_on_sprite(sprite: Sprite, color: vec4f, pixel: vec2i) -> vec4f {
    return color_at_offset(sprite, color, pixel, from_middle(sprite, pixel));
}

// The scene's depth is taken at `pixel`.
fn color_at_offset(sprite: Sprite, color: vec4f, pixel: vec2i, offset: vec2f) -> vec4f {
    @if(!axes) let depth = sprite.depth;
    @if(axes) let depth = dot(sprite.depth, vec3f(offset, 1));
    @if(!fragment_effects) return through_fog(color, pixel, depth);
    @if(fragment_effects) {
        let point = point_on_sprite(sprite, pixel, offset, distance_at_depth(depth));
        // In a sorted list, what has details is never splatted.
        @if(details && !(sorted && culling && quad_splats))
        if has_option(sprite.paint, MATERIAL_DETAILED) {
            @if(projecting) return decal_color(color, sprite.paint, pixel);
            @if(!projecting) return detailed_color(color, sprite.paint, point, depth, vec3f());
        }
        return through_fog(apply_paint(color, sprite.paint, point), pixel, depth);
    }
}

fn point_on_sprite(sprite: Sprite, pixel: vec2i, offset: vec2f, distance: f32) -> PaintPoint {
    let matrix = sprite.uv_from_screen;
    @if(!axes) return PaintPoint(pixel, distance, matrix * offset + 0.5, matrix);
    @if(axes) {
        let place = matrix * vec3f(offset, 1);
        let uv = place.xy / place.z;
        let slopes = mat2x2f(matrix[0].xy - uv * matrix[0].z, matrix[1].xy - uv * matrix[1].z) * (1.0 / place.z);
        return PaintPoint(pixel, distance, uv + 0.5, slopes);
    }
}
