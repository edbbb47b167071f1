// Rasterises small meshes, one thread for each, by the same rules as the hardware.

import package::compile::materials::look_at;
import package::compile::tables::chunk;
import package::gpu::dispatch::{THREADS, Thread, item_of, threads_in_all};
import package::gpu::random::{FOR_ROUNDING, random};
import package::render::camera::{SUBPIXELS, camera, nearness, outline_of, pixels_around, reach_of, screen_from_clip, toward_eye};
import package::render::draw_args::buckets;
import package::render::instance::{Body, Vertex, color_of_vertex, instances, orient, unpack_instance};
import package::render::shading::{Spot, shade};
import package::render::survivor::{ROUTE_COMPUTE, bins};
@if(opaque) import package::render::compute_raster::opaque::{Ink, plot, prepare_ink, touch};
@if(!opaque) import package::render::compute_raster::additive::{Ink, plot, prepare_ink};

// The same two buffers that the indirect draws use.
@if(few_vertices) @group(0) @binding(29) var<uniform> vertices: array<Vertex, 1024>;
@if(!few_vertices) @group(0) @binding(29) var<storage> vertices: array<Vertex>;
@group(0) @binding(30) var<storage> indices: array<u32>;

fn index_at(place: u32) -> u32 {
    @if(short_indices) return extractBits(indices[place / 2], place % 2 * 16, 16);
    @if(!short_indices) return indices[place];
}

@compute @workgroup_size(THREADS)
fn draw_meshes(thread: Thread, @builtin(num_workgroups) groups: vec3u) {
    let first_bin = ROUTE_COMPUTE * chunk.buckets;
    let last_bin = first_bin + chunk.buckets - 1;
    let end = bins[last_bin].start + bins[last_bin].count;
    for (var place = bins[first_bin].start + item_of(thread, groups); place < end; place += threads_in_all(groups)) {
        var bucket = 0u;
        for (var count = chunk.buckets; count > 1; count -= count / 2) {
            if bins[first_bin + bucket + count / 2].start <= place {
                bucket += count / 2;
            }
        }
        draw_mesh(unpack_instance(instances[place]), bucket);
    }
}

// A corner on the screen.
struct Corner {
    vertex: u32,
    place: vec2f, // Rounded to subpixels, with pixel centres at whole numbers.
    depth: f32,
}

struct Brush {
    body: Body,
    rounding: f32,
    unlit: Ink,
}

fn draw_mesh(body: Body, bucket: u32) {
    @if(opaque) {
        let outline = outline_of(body.position, 0.5 * body.size);
        touch(pixels_around(outline.center, reach_of(outline) + camera.edge_margin));
    }
    let clip_from_mesh = camera.clip_from_world * mat4x4f(
        vec4f(orient(body, vec3f(body.size, 0, 0), false), 0),
        vec4f(orient(body, vec3f(0, body.size, 0), false), 0),
        vec4f(orient(body, vec3f(0, 0, body.size), false), 0),
        vec4f(body.position, 1),
    );
    let rounding = random(bitcast<u32>(body.position.x) + 3 * bitcast<u32>(body.position.y), FOR_ROUNDING);
    let brush = Brush(body, rounding, prepare_ink(shade(body.color, false, look_at(body.look), Spot()).rgb, rounding));
    let mesh = buckets[bucket];
    for (var index = mesh.first_index; index < mesh.first_index + mesh.index_count; index += 3) {
        draw_triangle(
            brush,
            corner_at(index, mesh.base_vertex, clip_from_mesh),
            corner_at(index + 1, mesh.base_vertex, clip_from_mesh),
            corner_at(index + 2, mesh.base_vertex, clip_from_mesh),
        );
    }
}

fn corner_at(index: u32, base_vertex: i32, clip_from_mesh: mat4x4f) -> Corner {
    let vertex = index_at(index) + u32(base_vertex);
    let screen = screen_from_clip(clip_from_mesh * vec4f(vertices[vertex].position, 1));
    return Corner(vertex, round(screen.xy * SUBPIXELS) / SUBPIXELS - 0.5, screen.z);
}

// Corners have 8 bits of fraction and lie within 16 pixels of each other, so the edge functions are exact in f32.
fn draw_triangle(brush: Brush, a: Corner, b: Corner, c: Corner) {
    // Each lane is for the edge opposite one corner.
    let xs = vec3f(a.place.x, b.place.x, c.place.x);
    let ys = vec3f(a.place.y, b.place.y, c.place.y);
    let per_x = ys.zxy - ys.yzx;
    let per_y = xs.yzx - xs.zxy;
    let area = per_x.y * per_y.x - per_x.x * per_y.y;
    if area <= 0.0 {
        return;
    }
    let first = max(ceil(min(a.place, min(b.place, c.place))), vec2f());
    let size = max(min(floor(max(a.place, max(b.place, c.place))), camera.size - 1.0) - first + 1.0, vec2f());
    // A centre that lies on an edge belongs to the triangle only if that is a left edge or a top one.
    let least = select(vec3f(1.0 / (SUBPIXELS * SUBPIXELS)), vec3f(), per_x * 8192.0 + per_y > vec3f());
    let at_first = per_x * (first.x - xs.yzx) + per_y * (first.y - ys.yzx);

    var offset = vec2f();
    for (var left = min(u32(size.x * size.y), 1024); left > 0; left--) {
        let edges = at_first + per_x * offset.x + per_y * offset.y;
        if all(edges >= least) {
            let weights = edges / area;
            let depth = a.depth + weights.y * (b.depth - a.depth) + weights.z * (c.depth - a.depth);
            plot(vec2i(first + offset), nearness(depth), ink_at(brush, vec3u(a.vertex, b.vertex, c.vertex), weights));
        }
        offset = select(vec2f(offset.x + 1.0, offset.y), vec2f(0.0, offset.y + 1.0), offset.x + 1.0 == size.x);
    }
}

fn ink_at(brush: Brush, corners: vec3u, weights: vec3f) -> Ink {
    @if(lighting || vertex_colors) {
        let body = brush.body;
        let a = vertices[corners.x];
        let b = vertices[corners.y];
        let c = vertices[corners.z];
        let blended = mat3x3f(a.normal, b.normal, c.normal) * weights;
        let normal = select(blended, cross(b.position - a.position, c.position - a.position), all(blended == vec3f()));
        let position = body.position + orient(body, mat3x3f(a.position, b.position, c.position) * weights, false) * body.size;
        var color = body.color;
        @if(vertex_colors) {
            color *= mat3x4f(color_of_vertex(a), color_of_vertex(b), color_of_vertex(c)) * weights;
        }
        color = shade(color, body.lit, look_at(body.look), Spot(position, orient(body, normal, false), toward_eye(position)));
        return prepare_ink(color.rgb, brush.rounding);
    }
    @if(!lighting && !vertex_colors) return brush.unlit;
}
