// Copies a mesh from the host's buffers into a list of triangles that particles can be born on.

import package::gpu::dispatch::{THREADS, Thread, item_of, threads_in_all};
import package::gpu::half_floats::is_modest;

struct HostTriangle {
    corners: mat3x3f,
    velocities: mat3x3f,
    area: f32,
    share_before: f32, // Of its mesh's area.
}

struct MeshLayout {
    first_triangle: u32, // In the list.
    triangles: u32,
    first_word: u32, // Of the first position.
    stride: u32, // In words.
    first_index: u32,
    index_bits: u32, // 0 if it has no indices.
    per_second: f32, // One over the time since the last copy, or 0 if there was none.
}

@if(building) @group(0) @binding(92) var<storage, read_write> host_triangles: array<HostTriangle>;
@if(!building) @group(0) @binding(92) var<storage> host_triangles: array<HostTriangle>;
@group(0) @binding(95) var<uniform> mesh_layout: MeshLayout;
@group(0) @binding(96) var<storage> host_vertices: array<f32>;
@group(0) @binding(97) var<storage> host_indices: array<u32>;

fn host_corner(corner: u32) -> vec3f {
    var vertex = mesh_layout.first_index + corner;
    if mesh_layout.index_bits == 32 {
        vertex = host_indices[vertex];
    } else if mesh_layout.index_bits == 16 {
        vertex = extractBits(host_indices[vertex / 2], 16 * (vertex % 2), 16);
    }
    let word = mesh_layout.first_word + vertex * mesh_layout.stride;
    return vec3f(host_vertices[word], host_vertices[word + 1], host_vertices[word + 2]);
}

@compute @workgroup_size(THREADS)
fn copy_triangles(thread: Thread, @builtin(num_workgroups) groups: vec3u) {
    for (var index = item_of(thread, groups); index < mesh_layout.triangles; index += threads_in_all(groups)) {
        let triangle = &host_triangles[mesh_layout.first_triangle + index];
        let corners = mat3x3f(host_corner(3 * index), host_corner(3 * index + 1), host_corner(3 * index + 2));
        let area = length(cross(corners[1] - corners[0], corners[2] - corners[0]));
        triangle.velocities = mat3x3f();
        if mesh_layout.per_second > 0.0 {
            triangle.velocities = (corners - triangle.corners) * mesh_layout.per_second;
        }
        triangle.corners = corners;
        triangle.area = select(0.0, area, is_modest(vec4f(area * 1e-6)));
    }
}

var<workgroup> areas_of_runs: array<f32, THREADS>;

@compute @workgroup_size(THREADS)
fn share_out_area(thread: Thread) {
    let each = (mesh_layout.triangles + THREADS - 1) / THREADS;
    let run = mesh_layout.first_triangle + min(vec2u(thread.local, thread.local + 1) * each, vec2u(mesh_layout.triangles));
    var own = 0.0;
    for (var index = run.x; index < run.y; index++) {
        own += host_triangles[index].area;
    }
    areas_of_runs[thread.local] = own;
    workgroupBarrier();
    var before = 0.0;
    var total = 1e-30;
    for (var other = 0u; other < THREADS; other++) {
        before += select(0.0, areas_of_runs[other], other < thread.local);
        total += areas_of_runs[other];
    }
    for (var index = run.x; index < run.y; index++) {
        host_triangles[index].share_before = before / total;
        before += host_triangles[index].area;
    }
}

fn host_triangle_at(triangles: vec2u, chance: f32) -> HostTriangle {
    var index = triangles.x;
    for (var count = triangles.y; count > 1; count -= count / 2) {
        if host_triangles[index + count / 2].share_before <= chance {
            index += count / 2;
        }
    }
    return host_triangles[index];
}
