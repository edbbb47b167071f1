// Lets the additive particles of a sorted list leave it, wherever nothing is in front of them.
//
// Added light commutes, so its order matters only among particles that hide what is behind them. Before the cull, those
// mark the patches of the picture that they touch with their sort key. Light that is nearer than every mark is splatted,
// and goes on after the list.

import package::compile::traits::{COVERS, has};
import package::gpu::dispatch::{THREADS, Thread, item_of};
import package::render::camera::{PixelRect, camera, clearance, in_frustum, outline_of, pixels_around, reach_of};
import package::render::compute_raster::additive::carries;
import package::render::instance::{is_quad_mesh, radius_of};
import package::render::order::{distance_to_sort_by, sort_key};
import package::render::survivor::{instance_of, is_drawable, mesh_drawn};
import package::storage::particle::{Identity, identify};

const COVER_PIXELS = 32;

// For the quad that is drawn, with its fringe.
fn patches_touched(center: vec3f, radius: f32) -> PixelRect {
    let grown = 1.15 * radius;
    var rect = PixelRect(vec2i(), vec2i(camera.size));
    if clearance(center) > grown {
        let outline = outline_of(center, grown);
        rect = pixels_around(outline.center, reach_of(outline) + 1.5);
    }
    return PixelRect(rect.first / COVER_PIXELS, (rect.end + COVER_PIXELS - 1) / COVER_PIXELS);
}

fn cover_index(x: i32, y: i32) -> i32 {
    return y * ((i32(camera.size.x) + COVER_PIXELS - 1) / COVER_PIXELS) + x;
}

@compute @workgroup_size(THREADS)
fn mark_cover(thread: Thread, @builtin(num_workgroups) groups: vec3u) {
    let particle = identify(item_of(thread, groups));
    if !has(particle.emitter, COVERS) || !is_drawable(particle) {
        return;
    }
    let instance = instance_of(particle);
    let is_quad = is_quad_mesh(mesh_drawn(particle));
    let radius = radius_of(instance, is_quad);
    if instance.size == 0.0 || !in_frustum(instance.position, 2.0 * radius) {
        return;
    }
    let key = sort_key(distance_to_sort_by(particle, instance, is_quad));
    let patches = patches_touched(instance.position, radius);
    for (var y = patches.first.y; y < patches.end.y; y++) {
        for (var x = patches.first.x; x < patches.end.x; x++) {
            atomicMax(&carries.nearest_cover[cover_index(x, y)], key);
        }
    }
}

// Whether a particle only adds light, and no other is drawn over it.
fn is_in_the_open(particle: Identity, center: vec3f, radius: f32, distance: f32) -> bool {
    // No splat is wider.
    const MOST_PATCHES_ACROSS = vec2i(5);

    let patches = patches_touched(center, radius);
    if has(particle.emitter, COVERS) || any(patches.end - patches.first > MOST_PATCHES_ACROSS) {
        return false;
    }
    var nearest = 0u;
    for (var y = patches.first.y; y < patches.end.y; y++) {
        for (var x = patches.first.x; x < patches.end.x; x++) {
            nearest = max(nearest, atomicLoad(&carries.nearest_cover[cover_index(x, y)]));
        }
    }
    return sort_key(distance) > nearest;
}
