// Builds a depth pyramid from what is drawn so far, and tests the survivors against it.

import package::gpu::dispatch::{THREADS, Thread, item_of, threads_in_all};
import package::gpu::scene_depth::{scene_depth, scene_depth_at};
import package::render::camera::{Outline, camera, clearance, nearness, outline_of, pixels_around, reach_of};
import package::render::instance::radius_of;
import package::render::survivor::{
    ROUTE_COMPUTE, ROUTE_HELD, ROUTE_LATE, hidden, instance_of, is_quad_mesh, level_of, mesh_drawn, route_of, slot_of,
    survivor, survivors, survivors_listed,
};
import package::storage::particle::identify;

// The farthest depth in each square of 4, 16 and 64 pixels, stored together for each square of 64.
// Level 0 is the depth buffer itself.
struct PyramidBlock {
    texels: array<u32, 256 + 16 + 1>,
}

@if(building) @group(0) @binding(22) var<storage, read_write> pyramid: array<PyramidBlock>;
@if(!building) @group(0) @binding(22) var<storage> pyramid: array<PyramidBlock>;

// Of the pixel's farthest sample.
fn scene_nearness(pixel: vec2i) -> u32 {
    var least = nearness(scene_depth_at(pixel));
    @if(multisampled)
    for (var sample = 1u; sample < textureNumSamples(scene_depth); sample++) {
        least = min(least, nearness(textureLoad(scene_depth, pixel, sample)));
    }
    return least;
}

var<workgroup> farthest: array<u32, 256 + 16>;

@compute @workgroup_size(16, 16)
fn build_pyramid(
    @builtin(global_invocation_id) texel: vec3u,
    @builtin(local_invocation_index) local: u32,
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) groups: vec3u,
) {
    let block = &pyramid[group.y * groups.x + group.x];
    var least = 0xffffffffu;
    for (var part = 0u; part < 16; part++) {
        least = min(least, scene_nearness(min(vec2i(texel.xy * 4 + vec2u(part % 4, part / 4)), vec2i(camera.size) - 1)));
    }
    farthest[local] = least;
    block.texels[local] = least;
    workgroupBarrier();
    if local < 16 {
        least = farthest_of_square(local / 4 * 64 + local % 4 * 4, 16);
        farthest[256 + local] = least;
        block.texels[256 + local] = least;
    }
    workgroupBarrier();
    if local == 0 {
        block.texels[256 + 16] = farthest_of_square(256, 4);
    }
}

fn farthest_of_square(first: u32, row_length: u32) -> u32 {
    var least = 0xffffffffu;
    for (var part = 0u; part < 16; part++) {
        least = min(least, farthest[first + part / 4 * row_length + part % 4]);
    }
    return least;
}

fn farthest_at(texel: vec2u, level: u32) -> u32 {
    if level == 0 {
        return scene_nearness(vec2i(texel));
    }
    let shift = 6 - 2 * level;
    let block = texel >> vec2u(shift);
    let inside = texel - (block << vec2u(shift));
    let level_start = select(0u, 256u, level > 1) + select(0u, 16u, level > 2);
    let blocks_across = (u32(camera.size.x) + 63) / 64;
    return pyramid[block.y * blocks_across + block.x].texels[level_start + (inside.y << shift) + inside.x];
}

// Notes who is hidden, for the next frame, and sends those that were wrongly held back to the late draws.
@compute @workgroup_size(THREADS)
fn test_occlusion(thread: Thread, @builtin(num_workgroups) groups: vec3u) {
    for (var index = item_of(thread, groups); index < survivors_listed(); index += threads_in_all(groups)) {
        let word = survivors.list[index];
        if route_of(word) == ROUTE_COMPUTE {
            continue;
        }
        let slot = slot_of(word);
        let particle = identify(slot);
        let instance = instance_of(particle);
        let radius = radius_of(instance, is_quad_mesh(mesh_drawn(particle)));
        let is_hidden = clearance(instance.position) > radius && is_covered(outline_of(instance.position, radius));

        let held = route_of(word) == ROUTE_HELD;
        if is_hidden != held {
            atomicXor(&hidden[slot / 32], 1u << (slot % 32));
        }
        if held && !is_hidden {
            survivors.list[index] = survivor(slot, level_of(word), ROUTE_LATE);
        }
    }
}

fn is_covered(outline: Outline) -> bool {
    // Clouds of particles are full of pinholes, so a fine level hides many more than the usual four texels do.
    const MOST_TEXELS_ACROSS = 20u;

    let rect = pixels_around(outline.center, reach_of(outline) + camera.edge_margin);
    let span = u32(max(rect.end.x - rect.first.x, rect.end.y - rect.first.y));
    let level = dot(vec4u(vec4u(span) > MOST_TEXELS_ACROSS * vec4u(1, 4, 16, 64)), vec4u(1));
    if level > 3 {
        return false;
    }
    let first = vec2u(rect.first) >> vec2u(2 * level);
    let end = (vec2u(rect.end) + (1u << (2 * level)) - 1) >> vec2u(2 * level);

    // An offset p is inside the ellipse where p · adjugate(M) p <= det(M), for M the Gram matrix of its rows.
    // It is widened so that it takes in the centre of every texel that it touches.
    let texel_size = f32(1u << (2 * level));
    let reach = reach_of(outline);
    let grown = 1.0 + (0.71 * (texel_size - 1.0) + 2.0 * camera.edge_margin) * length(reach) / length(cross(outline.x, outline.y));
    let gram = vec3f(reach * reach, dot(outline.x, outline.y));
    let limit = (gram.x * gram.y - gram.z * gram.z) * grown * grown;

    let nearest = nearness(outline.nearest);
    for (var y = first.y; y < end.y; y++) {
        for (var x = first.x; x < end.x; x++) {
            let p = (vec2f(vec2u(x, y)) + 0.5) * texel_size - outline.center;
            let outside = p.x * p.x * gram.y - 2.0 * p.x * p.y * gram.z + p.y * p.y * gram.x > limit;
            if !outside && farthest_at(vec2u(x, y), level) <= nearest {
                return false;
            }
        }
    }
    return true;
}
