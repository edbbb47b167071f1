// A depth pyramid of what is drawn so far, and whether that hides a sphere.

import package::gpu::scene_depth::{scene_depth, scene_depth_at};
import package::render::camera::{camera, clearance, nearness, outline_of, pixels_around, reach_of};

// The farthest depth in each square of 4, 16 and 64 pixels: levels 1 to 3, side by side. Level 0 is the depth buffer itself.
@if(building) @group(0) @binding(22) var pyramid: texture_storage_2d<r32uint, write>;
@if(!building) @group(0) @binding(22) var pyramid: texture_2d<u32>;

fn place_in_pyramid(texel: vec2u, level: u32) -> vec2u {
    let blocks_across = (u32(camera.size.x) + 63) / 64;
    return texel + vec2u(blocks_across * (select(0u, 16u, level > 1) + select(0u, 4u, level > 2)), 0);
}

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
) {
    var least = 0xffffffffu;
    for (var part = 0u; part < 16; part++) {
        least = min(least, scene_nearness(min(vec2i(texel.xy * 4 + vec2u(part % 4, part / 4)), vec2i(camera.size) - 1)));
    }
    farthest[local] = least;
    textureStore(pyramid, texel.xy, vec4u(least));
    workgroupBarrier();
    if local < 16 {
        least = farthest_of_square(local / 4 * 64 + local % 4 * 4, 16);
        farthest[256 + local] = least;
        textureStore(pyramid, place_in_pyramid(group.xy * 4 + vec2u(local % 4, local / 4), 2), vec4u(least));
    }
    workgroupBarrier();
    if local == 0 {
        textureStore(pyramid, place_in_pyramid(group.xy, 3), vec4u(farthest_of_square(256, 4)));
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
    return textureLoad(pyramid, place_in_pyramid(texel, level), 0).x;
}

// `margin` is how many pixels beyond its outline can still matter.
fn is_covered(center: vec3f, radius: f32, margin: f32) -> bool {
    // Clouds of particles are full of pinholes, so a fine level hides many more than the usual four texels do.
    const MOST_TEXELS_ACROSS = 20u;

    if clearance(center) <= radius {
        return false;
    }
    let outline = outline_of(center, radius);
    let rect = pixels_around(outline.center, reach_of(outline) + margin);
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
    let grown = 1.0 + (0.71 * (texel_size - 1.0) + 2.0 * margin) * length(reach) / length(cross(outline.x, outline.y));
    let gram = vec3f(reach * reach, dot(outline.x, outline.y));
    let limit = (gram.x * gram.y - gram.z * gram.z) * grown * grown;

    let nearest = nearness(outline.nearest);
    for (var y = first.y; y < end.y; y++) {
        // A row is tested as one, so that its loads need not wait for each other.
        var least = 0xffffffffu;
        for (var x = first.x; x < end.x; x++) {
            let p = (vec2f(vec2u(x, y)) + 0.5) * texel_size - outline.center;
            let outside = p.x * p.x * gram.y - 2.0 * p.x * p.y * gram.z + p.y * p.y * gram.x > limit;
            least = min(least, select(farthest_at(vec2u(x, y), level), 0xffffffffu, outside));
        }
        if least <= nearest {
            return false;
        }
    }
    return true;
}
