// Rasterises small meshes, one thread for each, by the same rules as the hardware.

import package::compile::materials::material_at;
import package::gpu::dispatch::{THREADS, Thread, item_of, threads_in_all};
import package::gpu::random::{FOR_ROUNDING, random};
import package::render::camera::{SUBPIXELS, camera, nearness, outline_of, pixels_around, reach_of, screen_from_clip, toward_eye};
import package::render::draw_args::{DrawArgs, draws};
import package::render::instance::{Instance, instances, orient, unpack_instance};
import package::render::mesh_vertex::{color_of_vertex, index_at, vertices};
import package::render::shading::{SurfacePoint, shade};
import package::render::survivor::ROUTE_COMPUTE;
import package::storage::rings::chunk;
@if(opaque) import package::render::compute_raster::opaque::{PixelValue, write_pixel, encode_color, touch};
@if(!opaque) import package::render::compute_raster::additive::{PixelValue, write_pixel, encode_color};

@compute @workgroup_size(THREADS)
fn draw_meshes(thread: Thread, @builtin(num_workgroups) groups: vec3u) {
    let first_record = ROUTE_COMPUTE * chunk.lod_count;
    let start = draws[first_record].first_instance;
    let last = draws[first_record + chunk.lod_count - 1];
    let end = last.first_instance + last.instance_count;
    for (var place = start + item_of(thread, groups); place < end; place += threads_in_all(groups)) {
        var record = first_record;
        for (var count = chunk.lod_count; count > 1; count -= count / 2) {
            if draws[record + count / 2].first_instance <= place {
                record += count / 2;
            }
        }
        draw_mesh(unpack_instance(instances[place]), draws[record]);
    }
}

// A corner on the screen.
struct ScreenVertex {
    vertex: u32,
    place: vec2f, // Rounded to subpixels, with pixel centres at whole numbers.
    depth: f32,
}

struct MeshShading {
    instance: Instance,
    rounding: f32,
    unlit: PixelValue,
}

fn draw_mesh(instance: Instance, mesh: DrawArgs) {
    @if(opaque) {
        let outline = outline_of(instance.position, 0.5 * instance.size);
        touch(pixels_around(outline.center, reach_of(outline) + camera.edge_margin));
    }
    let clip_from_mesh = camera.clip_from_world * mat4x4f(
        vec4f(orient(instance, vec3f(instance.size, 0, 0), false), 0),
        vec4f(orient(instance, vec3f(0, instance.size, 0), false), 0),
        vec4f(orient(instance, vec3f(0, 0, instance.size), false), 0),
        vec4f(instance.position, 1),
    );
    let rounding = random(bitcast<u32>(instance.position.x) + 3 * bitcast<u32>(instance.position.y), FOR_ROUNDING);
    let unlit = shade(instance.color, false, material_at(instance.material), SurfacePoint());
    let shading = MeshShading(instance, rounding, encode_color(unlit.rgb, rounding));
    for (var index = mesh.first_index; index < mesh.first_index + mesh.index_count; index += 3) {
        draw_triangle(
            shading,
            screen_vertex_at(index, mesh.base_vertex, clip_from_mesh),
            screen_vertex_at(index + 1, mesh.base_vertex, clip_from_mesh),
            screen_vertex_at(index + 2, mesh.base_vertex, clip_from_mesh),
        );
    }
}

fn screen_vertex_at(index: u32, base_vertex: i32, clip_from_mesh: mat4x4f) -> ScreenVertex {
    let vertex = index_at(index) + u32(base_vertex);
    let screen = screen_from_clip(clip_from_mesh * vec4f(vertices[vertex].position, 1));
    return ScreenVertex(vertex, round(screen.xy * SUBPIXELS) / SUBPIXELS - 0.5, screen.z);
}

// Corners have 8 bits of fraction and lie within 16 pixels of each other, so the edge functions are exact in f32.
fn draw_triangle(shading: MeshShading, a: ScreenVertex, b: ScreenVertex, c: ScreenVertex) {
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
            write_pixel(vec2i(first + offset), nearness(depth), value_at_weights(shading, vec3u(a.vertex, b.vertex, c.vertex), weights));
        }
        offset = select(vec2f(offset.x + 1.0, offset.y), vec2f(0.0, offset.y + 1.0), offset.x + 1.0 == size.x);
    }
}

fn value_at_weights(shading: MeshShading, corners: vec3u, weights: vec3f) -> PixelValue {
    @if(lighting || vertex_colors) {
        let instance = shading.instance;
        let a = vertices[corners.x];
        let b = vertices[corners.y];
        let c = vertices[corners.z];
        let blended = mat3x3f(a.normal, b.normal, c.normal) * weights;
        let normal = select(blended, cross(b.position - a.position, c.position - a.position), all(blended == vec3f()));
        let position = instance.position + orient(instance, mat3x3f(a.position, b.position, c.position) * weights, false) * instance.size;
        var color = instance.color;
        @if(vertex_colors) {
            color *= mat3x4f(color_of_vertex(a), color_of_vertex(b), color_of_vertex(c)) * weights;
        }
        let surface = SurfacePoint(position, orient(instance, normal, false), toward_eye(position));
        color = shade(color, instance.lit, material_at(instance.material), surface);
        return encode_color(color.rgb, shading.rounding);
    }
    @if(!lighting && !vertex_colors) return shading.unlit;
}
