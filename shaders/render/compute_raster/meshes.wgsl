// Rasterises small meshes, one thread for each, by the same rules as the hardware.

import package::compile::materials::material_at;
import package::gpu::dispatch::{THREADS, Thread, item_of, threads_in_all};
import package::gpu::random::{FOR_ROUNDING, random};
import package::render::camera::{camera, outline_of, pixels_around, reach_of, toward_eye};
import package::render::compute_raster::splat::write_unless_cut_out;
import package::render::compute_raster::triangle::{
    Triangle, color_on_triangle, depth_at_center, edges_at, hit_triangle, screen_vertex, triangle_bounds, triangle_of,
};
import package::render::compute_raster::visibility::{ROUND, ROUND_PLACES, write_triangle};
import package::render::draw_args::{DrawArgs, draws};
import package::render::instance::{Instance, listed_instance, normal_on_mesh, offset_on_mesh};
import package::render::light::atmosphere::through_fog;
import package::render::mesh_vertex::{color_of_vertex, index_at, vertices};
import package::render::shading::{SurfacePoint, shade, shadow_clearance};
import package::render::surface::transform_vertex;
import package::render::survivor::ROUTE_COMPUTE;
import package::storage::rings::chunk;
@if(opaque) import package::render::compute_raster::opaque::touch;

@compute @workgroup_size(THREADS)
fn draw_meshes(thread: Thread, @builtin(num_workgroups) groups: vec3u) {
    let places = places_to_draw();
    for (var place = places.x + item_of(thread, groups); place < places.y; place += threads_in_all(groups)) {
        draw_mesh(listed_instance(place), record_of(place));
    }
}

// In the list of instances: the first, and the end.
fn places_to_draw() -> vec2u {
    let start = draws[ROUTE_COMPUTE * chunk.lod_count].first_instance;
    let last = draws[(ROUTE_COMPUTE + 1) * chunk.lod_count - 1];
    let end = last.first_instance + last.instance_count;
    @if(visibility) return vec2u(max(start, ROUND * ROUND_PLACES), min(end, (ROUND + 1) * ROUND_PLACES));
    @if(!visibility) return vec2u(start, end);
}

fn record_of(place: u32) -> DrawArgs {
    var record = ROUTE_COMPUTE * chunk.lod_count;
    for (var count = chunk.lod_count; count > 1; count -= count / 2) {
        if draws[record + count / 2].first_instance <= place {
            record += count / 2;
        }
    }
    return draws[record];
}

fn draw_mesh(instance: Instance, mesh: DrawArgs) {
    @if(opaque) {
        let outline = outline_of(instance.position, 0.5 * instance.size);
        touch(pixels_around(outline.center, reach_of(outline) + camera.edge_margin));
    }
    let clip_from_mesh = clip_from_mesh_of(instance);
    let rounding = random(bitcast<u32>(instance.position.x) + 3 * bitcast<u32>(instance.position.y), FOR_ROUNDING);
    for (var number = 0u; number < mesh.index_count / 3; number++) {
        draw_triangle(instance, mesh_triangle(mesh, number, clip_from_mesh), rounding);
    }
}

fn clip_from_mesh_of(instance: Instance) -> mat4x4f {
    return camera.clip_from_world * mat4x4f(
        vec4f(offset_on_mesh(instance, vec3f(1, 0, 0)), 0),
        vec4f(offset_on_mesh(instance, vec3f(0, 1, 0)), 0),
        vec4f(offset_on_mesh(instance, vec3f(0, 0, 1)), 0),
        vec4f(instance.position, 1),
    );
}

struct MeshTriangle {
    number: u32, // In its mesh.
    corners: vec3u, // Among the vertices.
    on_screen: Triangle,
    bounds: vec4f,
}

fn mesh_triangle(mesh: DrawArgs, number: u32, clip_from_mesh: mat4x4f) -> MeshTriangle {
    let index = mesh.first_index + 3 * number;
    let corners = vec3u(index_at(index), index_at(index + 1), index_at(index + 2)) + u32(mesh.base_vertex);
    let a = screen_vertex(clip_from_mesh * vec4f(vertices[corners.x].position, 1));
    let b = screen_vertex(clip_from_mesh * vec4f(vertices[corners.y].position, 1));
    let c = screen_vertex(clip_from_mesh * vec4f(vertices[corners.z].position, 1));
    return MeshTriangle(number, corners, triangle_of(a, b, c, vec3f(1)), triangle_bounds(a, b, c));
}

fn draw_triangle(instance: Instance, triangle: MeshTriangle, rounding: f32) {
    let on_screen = triangle.on_screen;
    if on_screen.area <= 0.0 {
        return;
    }
    let first = triangle.bounds.xy;
    let size = max(triangle.bounds.zw - first + 1.0, vec2f());
    let at_first = edges_at(on_screen, first);

    var offset = vec2f();
    for (var left = min(u32(size.x * size.y), 1024); left > 0; left--) {
        let edges = at_first + on_screen.per_x * offset.x + on_screen.per_y * offset.y;
        let hit = hit_triangle(on_screen, edges);
        if any(hit.covered) {
            let pixel = vec2i(first + offset);
            @if(visibility) write_triangle(instance, triangle, pixel, hit);
            @if(!visibility) write_unless_cut_out(pixel, hit, color_at_pixel(instance, triangle, pixel, edges), rounding);
        }
        offset = select(vec2f(offset.x + 1.0, offset.y), vec2f(0.0, offset.y + 1.0), offset.x + 1.0 == size.x);
    }
}

// `edges` is for the pixel's centre.
fn color_at_pixel(instance: Instance, triangle: MeshTriangle, pixel: vec2i, edges: vec3f) -> vec4f {
    @if(fragment_effects) return painted_color(instance, triangle.corners, triangle.on_screen, vec2f(pixel));
    @if(!fragment_effects) {
        let color = color_at_weights(instance, triangle.corners, edges / triangle.on_screen.area);
        return through_fog(color, pixel, depth_at_center(triangle.on_screen, edges));
    }
}

// Not `color_on_triangle`: most triangles this small cover no pixel, so their corners are worked out only for a hit.
fn color_at_weights(instance: Instance, corners: vec3u, weights: vec3f) -> vec4f {
    var color = instance.color;
    var surface: SurfacePoint;
    @if(lighting || vertex_colors) {
        let a = vertices[corners.x];
        let b = vertices[corners.y];
        let c = vertices[corners.z];
        let blended = mat3x3f(a.normal, b.normal, c.normal) * weights;
        let normal = select(blended, cross(b.position - a.position, c.position - a.position), all(blended == vec3f()));
        let position = instance.position + offset_on_mesh(instance, mat3x3f(a.position, b.position, c.position) * weights);
        surface = SurfacePoint(position, normal_on_mesh(instance, normal), toward_eye(position), shadow_clearance(instance));
        @if(vertex_colors) {
            color *= mat3x4f(color_of_vertex(a), color_of_vertex(b), color_of_vertex(c)) * weights;
        }
    }
    return shade(color, instance.lit, material_at(instance.material), surface);
}

fn painted_color(instance: Instance, corners: vec3u, triangle: Triangle, pixel: vec2f) -> vec4f {
    let a = transform_vertex(instance, vertices[corners.x]);
    let b = transform_vertex(instance, vertices[corners.y]);
    let c = transform_vertex(instance, vertices[corners.z]);
    return color_on_triangle(a, b, c, triangle, pixel);
}
