// Rasterises small meshes, one thread for each, by the same rules as the hardware.

import package::common::camera::{
    SUBPIXELS, camera, nearness, outline_of, pixels_around, reach_of, screen_from_clip, toward_eye,
};
import package::common::grid::{THREADS, Thread};
import package::common::instance::{Body, Vertex, instances, orient, unpack_instance};
import package::common::random::{FOR_ROUNDING, random};
import package::common::shading::shade;
import package::common::survivor::{ROUTE_COMPUTE, bins};
import package::common::tables::chunk;
import package::draw_args::buckets;
@if(opaque) import package::compute_raster::nearest::{plot, prepare_ink, touch};
@if(!opaque) import package::compute_raster::glow::{plot, prepare_ink};

// The same two buffers that the indirect draws use.
@group(0) @binding(29) var<storage> vertices: array<Vertex>;
@group(0) @binding(30) var<storage> indices: array<u32>;

fn index_at(place: u32) -> u32 {
    @if(short_indices) return extractBits(indices[place / 2], place % 2 * 16, 16);
    @if(!short_indices) return indices[place];
}

@compute @workgroup_size(THREADS)
fn draw_meshes(thread: Thread) {
    let first_bin = ROUTE_COMPUTE * chunk.buckets;
    let last_bin = first_bin + chunk.buckets - 1;
    let end = bins[last_bin].start + bins[last_bin].count;
    for (var place = bins[first_bin].start + thread.group.x * THREADS + thread.local; place < end; place += thread.groups.x * THREADS) {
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
    subpixel: vec2i,
    depth: f32,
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
    let mesh = buckets[bucket];
    for (var index = mesh.first_index; index < mesh.first_index + mesh.index_count; index += 3) {
        draw_triangle(
            body,
            corner_at(index, mesh.base_vertex, clip_from_mesh),
            corner_at(index + 1, mesh.base_vertex, clip_from_mesh),
            corner_at(index + 2, mesh.base_vertex, clip_from_mesh),
        );
    }
}

fn corner_at(index: u32, base_vertex: i32, clip_from_mesh: mat4x4f) -> Corner {
    let vertex = index_at(index) + u32(base_vertex);
    let screen = screen_from_clip(clip_from_mesh * vec4f(vertices[vertex].position, 1));
    return Corner(vertex, vec2i(round(screen.xy * SUBPIXELS)), screen.z);
}

fn draw_triangle(body: Body, a: Corner, b: Corner, c: Corner) {
    const STEP = i32(SUBPIXELS);

    let first = max((min(a.subpixel, min(b.subpixel, c.subpixel)) + STEP / 2 - 1) >> vec2u(8), vec2i());
    let last = min((max(a.subpixel, max(b.subpixel, c.subpixel)) - STEP / 2) >> vec2u(8), vec2i(camera.size) - 1);
    // Each lane is for the edge opposite one corner.
    let xs = vec3i(a.subpixel.x, b.subpixel.x, c.subpixel.x);
    let ys = vec3i(a.subpixel.y, b.subpixel.y, c.subpixel.y);
    let per_x = ys.zxy - ys.yzx;
    let per_y = xs.yzx - xs.zxy;
    let area = per_x.x * per_y.y - per_x.y * per_y.x;
    if area >= 0 || any(last < first) {
        return;
    }
    // A centre that lies on an edge belongs to the triangle only if that is a left edge or a top one.
    let least = select(vec3i(1), vec3i(0), (per_x > vec3i()) | ((per_x == vec3i()) & (per_y > vec3i())));

    var pixel = first;
    while pixel.y <= last.y {
        let center = pixel * STEP + STEP / 2;
        let edges = per_x * (center.x - xs.yzx) + per_y * (center.y - ys.yzx);
        if all(edges >= least) {
            let weights = vec3f(edges) / f32(-area);
            let depth = a.depth + weights.y * (b.depth - a.depth) + weights.z * (c.depth - a.depth);
            let rounding = random(bitcast<u32>(body.position.x) + 3 * bitcast<u32>(body.position.y), FOR_ROUNDING);
            plot(pixel, nearness(depth), prepare_ink(color_at(body, vec3u(a.vertex, b.vertex, c.vertex), weights), rounding));
        }
        pixel = select(vec2i(pixel.x + 1, pixel.y), vec2i(first.x, pixel.y + 1), pixel.x == last.x);
    }
}

fn color_at(body: Body, corners: vec3u, weights: vec3f) -> vec3f {
    @if(lighting) {
        let a = vertices[corners.x];
        let b = vertices[corners.y];
        let c = vertices[corners.z];
        let blended = mat3x3f(a.normal, b.normal, c.normal) * weights;
        let normal = select(blended, cross(b.position - a.position, c.position - a.position), all(blended == vec3f()));
        return shade(body.color, body.lit, orient(body, normal, false), toward_eye(body.position)).rgb;
    }
    @if(!lighting) return body.color.rgb;
}
