// A triangle on the screen, which covers the samples that a rasteriser would give it.

import package::render::camera::{SUBPIXELS, camera, screen_from_clip};
import package::render::compute_raster::samples::{Hit, SAMPLE_REACH, Samples, at_samples, nearness_of_samples};
import package::render::surface::{Slopes, Varyings, color_of_fragment};

struct ScreenVertex {
    place: vec2f, // Rounded to subpixels, with pixel centres at whole numbers.
    depth: f32,
}

fn screen_vertex(clip: vec4f) -> ScreenVertex {
    let screen = screen_from_clip(clip);
    return ScreenVertex(round(screen.xy * SUBPIXELS) / SUBPIXELS - 0.5, screen.z);
}

// Each lane is for the edge opposite one corner. Within 16 pixels, its edge function is exact in f32.
struct Triangle {
    per_x: vec3f,
    per_y: vec3f,
    // The middle of each edge, so that two large triangles that share one round it alike.
    middle_x: vec3f,
    middle_y: vec3f,
    least: vec3f,
    depth: vec3f, // At the first corner, and for each unit of the other two lanes.
    area: f32, // Twice it. It is not positive if the triangle faces away.
}

// `sides` is -1 for a corner behind the eye, and otherwise 1. That saves clipping the triangle.
fn triangle_of(a: ScreenVertex, b: ScreenVertex, c: ScreenVertex, sides: vec3f) -> Triangle {
    let xs = vec3f(a.place.x, b.place.x, c.place.x);
    let ys = vec3f(a.place.y, b.place.y, c.place.y);
    let per_x = (ys.zxy - ys.yzx) * sides.yzx * sides.zxy;
    let per_y = (xs.yzx - xs.zxy) * sides.yzx * sides.zxy;
    let area = (per_x.y * per_y.x - per_x.x * per_y.y) * sides.z;
    // A sample that lies on an edge belongs to the triangle only if that is a left edge or a top one.
    let least = select(vec3f(1.0 / (SUBPIXELS * SUBPIXELS)), vec3f(), select(per_x, per_y, per_x == vec3f()) > vec3f());
    let depth = vec3f(a.depth, (vec2f(b.depth, c.depth) - a.depth) * sides.yz / area);
    return Triangle(per_x, per_y, 0.5 * (xs.yzx + xs.zxy), 0.5 * (ys.yzx + ys.zxy), least, depth, area);
}

fn edges_at(triangle: Triangle, pixel: vec2f) -> vec3f {
    return triangle.per_x * (pixel.x - triangle.middle_x) + triangle.per_y * (pixel.y - triangle.middle_y);
}

// `edges` is for the pixel's centre.
fn hit_triangle(triangle: Triangle, edges: vec3f) -> Hit {
    let a = at_samples(edges.x, triangle.per_x.x, triangle.per_y.x);
    let b = at_samples(edges.y, triangle.per_x.y, triangle.per_y.y);
    let c = at_samples(edges.z, triangle.per_x.z, triangle.per_y.z);
    let covered = (a >= Samples(triangle.least.x)) & (b >= Samples(triangle.least.y)) & (c >= Samples(triangle.least.z));
    return Hit(covered, nearness_of_samples(depth_on_triangle(triangle, edges)));
}

fn depth_at_center(triangle: Triangle, edges: vec3f) -> f32 {
    return triangle.depth.x + dot(edges.yz, triangle.depth.yz);
}

fn depth_on_triangle(triangle: Triangle, edges: vec3f) -> Samples {
    let slopes = triangle.depth.yz;
    return at_samples(depth_at_center(triangle, edges), dot(triangle.per_x.yz, slopes), dot(triangle.per_y.yz, slopes));
}

// The first and the last pixel that it can touch, if it is all in front of the eye.
fn triangle_bounds(a: ScreenVertex, b: ScreenVertex, c: ScreenVertex) -> vec4f {
    let first = ceil(min(a.place, min(b.place, c.place)) - SAMPLE_REACH);
    let last = floor(max(a.place, max(b.place, c.place)) + SAMPLE_REACH);
    return vec4f(max(first, camera.viewport.xy), min(last, camera.viewport.zw - 1.0));
}

// What the fragment shader would give a pixel, from what the vertex shader gave the corners.
fn color_on_triangle(a: Varyings, b: Varyings, c: Varyings, triangle: Triangle, pixel: vec2f) -> vec4f {
    let edges = edges_at(triangle, pixel);
    var here = interpolate(a, b, c, edges);
    here.clip = vec4f(pixel + 0.5, depth_at_center(triangle, edges), 1);
    var slopes: Slopes;
    @if(slopes || surface_normals) {
        let across = interpolate(a, b, c, edges + triangle.per_x);
        let down = interpolate(a, b, c, edges + triangle.per_y);
        @if(slopes) { slopes.uv = mat2x2f(across.uv - here.uv, down.uv - here.uv); }
        @if(surface_normals && !casting) {
            slopes.surface = mat2x3f(across.surface.xyz - here.surface.xyz, down.surface.xyz - here.surface.xyz);
        }
    }
    return color_of_fragment(here, slopes);
}

fn interpolate(a: Varyings, b: Varyings, c: Varyings, edges: vec3f) -> Varyings {
    let in_perspective = edges / abs(vec3f(a.clip.w, b.clip.w, c.clip.w));
    let weights = in_perspective / dot(in_perspective, vec3f(1));
    var fragment = a;
    // Anything else has one colour, and may need no weights at all.
    @if(!casting && (trails || vertex_colors)) { fragment.color = a.color * weights.x + b.color * weights.y + c.color * weights.z; }
    @if(surface_normals && !casting) {
        fragment.surface = vec4f(mat3x3f(a.surface.xyz, b.surface.xyz, c.surface.xyz) * weights, a.surface.w);
        fragment.toward_eye = mat3x3f(a.toward_eye, b.toward_eye, c.toward_eye) * weights;
        @if(lit_by_place) { fragment.position = mat3x3f(a.position, b.position, c.position) * weights; }
    }
    @if(fragment_effects) { fragment.uv = mat3x2f(a.uv, b.uv, c.uv) * weights; }
    @if(fragment_effects && trails) { fragment.width = dot(vec3f(a.width, b.width, c.width), weights); }
    @if(soft) { fragment.distance = dot(vec3f(a.distance, b.distance, c.distance), weights); }
    return fragment;
}
