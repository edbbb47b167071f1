// Lets the additive particles of a sorted list leave it, wherever nothing is in front of them.
//
// Added light commutes, so its order matters only among particles that hide what is behind them. Before the cull, those
// mark the patches of the picture that they touch with their sort key. Light that is nearer than every mark is splatted,
// and goes on after the list.

import package::compile::traits::{COVERS, has};
import package::gpu::dispatch::{THREADS, Thread, item_of};
import package::render::camera::{PixelRect, camera, clearance, in_frustum, outline_of, pixels_around, pixels_within, reach_of};
import package::render::compute_raster::additive::carries;
import package::render::compute_raster::sprite::{billboard_sprite, tilted_sprite};
import package::render::instance::{Instance, is_quad_mesh, radius_of};
import package::render::order::{distance_to_sort_by, sort_key};
import package::render::surface::is_ribbon;
import package::render::survivor::{instance_of, is_drawable, mesh_drawn};
import package::storage::particle::{Identity, identify};

const COVER_PIXELS = 16;

// For the quad that is drawn, with its fringe.
fn pixels_near(center: vec3f, radius: f32) -> PixelRect {
    let grown = 1.15 * radius;
    if clearance(center) <= grown {
        return PixelRect(vec2i(), vec2i(camera.size));
    }
    let outline = outline_of(center, grown);
    return pixels_around(outline.center, reach_of(outline) + 1.5);
}

// A quad's own bounds have about a third of the area that its sphere's do, and each spark behind them must be sorted.
fn pixels_covered(instance: Instance, is_quad: bool, radius: f32) -> PixelRect {
    if is_quad && clearance(instance.position) > radius {
        if !instance.has_axes {
            return pixels_within(billboard_sprite(instance).bounds, 1.0);
        }
        @if(axes)
        if !is_ribbon(instance) {
            return pixels_within(tilted_sprite(instance).bounds, 1.0);
        }
    }
    return pixels_near(instance.position, radius);
}

fn patches_of(rect: PixelRect) -> PixelRect {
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
    let patches = patches_of(pixels_covered(instance, is_quad, radius));
    for (var y = patches.first.y; y < patches.end.y; y++) {
        for (var x = patches.first.x; x < patches.end.x; x++) {
            atomicMax(&carries.nearest_cover[cover_index(x, y)], key);
        }
    }
}

// Whether a particle only adds light, and no other is drawn over it.
fn is_in_the_open(particle: Identity, center: vec3f, radius: f32, distance: f32) -> bool {
    // No splat is wider.
    const MOST_PATCHES_ACROSS = vec2i(8);

    let patches = patches_of(pixels_near(center, radius));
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
