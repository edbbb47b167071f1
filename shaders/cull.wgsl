// Finds the particles that the camera can see, and picks each one's level of detail.

import package::common::camera::{
    camera, clearance, distance_along_view, in_frustum, is_empty, outline_of, pixels_around, project, reach_of,
};
import package::common::grid::{THREADS, Thread, item_of};
import package::common::instance::{HAS_QUADS, HAS_SOLIDS, body_of};
import package::common::particle::{identify, life_of, mesh_of};
import package::common::sprite::{sprite_bounds, sprite_of};
import package::common::survivor::{
    NO_SURVIVOR, ROUTE_COMPUTE, ROUTE_EARLY, ROUTE_HELD, meshes, survivor, survivor_count, survivors, was_hidden,
};
import package::common::tables::chunk;
@if(compute_raster) import package::compute_raster::splat::{is_small_mesh, splat_if_small};

// A coarser level is used while it strays from the full mesh by less than this many pixels.
const ERROR_ALLOWED = 0.5;

struct Verdict {
    word: u32,
    mesh: u32,
    distance: f32,
}

const CULLED = Verdict(NO_SURVIVOR, 0, 0);

fn judge(slot: u32) -> Verdict {
    let particle = identify(slot);
    let life = life_of(particle);
    if !life.alive {
        return CULLED;
    }
    var mesh = 0u;
    if HAS_SOLIDS {
        mesh = mesh_of(particle);
    }
    let is_quad = HAS_QUADS && (!HAS_SOLIDS || meshes[mesh].is_quad != 0);
    let body = body_of(particle, life, is_quad);
    let radius = body.size * select(0.5, 0.7072, is_quad);
    if radius == 0.0 || !in_frustum(body.position, radius) {
        return CULLED;
    }

    var level = 0u;
    var route = ROUTE_EARLY;
    if is_quad {
        if clearance(body.position) < 0.0 {
            return CULLED;
        }
        @if(compute_raster)
        if splat_if_small(body, particle.key) {
            return CULLED;
        }
        if is_empty(sprite_bounds(sprite_of(body), camera.edge_margin)) {
            return CULLED;
        }
    } else {
        var size = body.size;
        // Levels are drawn one after another, so to keep the order they must depend on distance alone.
        @if(sorted) {
            size = meshes[mesh].largest_size;
        }
        level = level_for(mesh, size, body.position);
        if clearance(body.position) > radius {
            let outline = outline_of(body.position, radius);
            if is_empty(pixels_around(outline.center, reach_of(outline) + camera.edge_margin)) {
                return CULLED;
            }
            @if(compute_raster)
            if level >= meshes[mesh].first_computable && is_small_mesh(reach_of(outline), particle.key) {
                route = ROUTE_COMPUTE;
            }
        }
    }
    @if(occlusion)
    if route == ROUTE_EARLY && was_hidden(slot) {
        route = ROUTE_HELD;
    }
    return Verdict(survivor(slot, level, route), mesh, distance_along_view(body.position));
}

fn level_for(mesh: u32, size: f32, position: vec3f) -> u32 {
    let front = position + camera.back * (0.5 * size);
    if distance_along_view(front) <= 0.0 {
        return 0;
    }
    let allowed = vec4f(ERROR_ALLOWED / (size * camera.pixels_per_metre.y * project(front).w));
    let close_enough = vec4u(meshes[mesh].errors[0] <= allowed) + vec4u(meshes[mesh].errors[1] <= allowed);
    return clamp(dot(close_enough, vec4u(1)), 1, meshes[mesh].count) - 1;
}

var<workgroup> found: atomic<u32>;
var<workgroup> first_place: u32;

// Lists the survivors, with one global atomic for each workgroup.
@if(!sorted)
@compute @workgroup_size(THREADS)
fn cull(thread: Thread) {
    if thread.local == 0 {
        atomicStore(&found, 0);
    }
    workgroupBarrier();
    let word = judge(item_of(thread)).word;
    var rank = 0u;
    if word != NO_SURVIVOR {
        rank = atomicAdd(&found, 1);
    }
    workgroupBarrier();
    if word != NO_SURVIVOR && rank == 0 {
        first_place = atomicAdd(&survivor_count, atomicLoad(&found));
    }
    workgroupBarrier();
    if word != NO_SURVIVOR && first_place + rank < chunk.instance_capacity {
        survivors[first_place + rank] = word;
    }
}

// Leaves each survivor in its slot for the sort to gather, so that ties never depend on the order of atomics.
@if(sorted)
@compute @workgroup_size(THREADS)
fn cull(thread: Thread) {
    let slot = item_of(thread);
    if slot < chunk.slots {
        let verdict = judge(slot);
        survivors[slot] = vec2u(select(sort_key(verdict), NO_SURVIVOR, verdict.word == NO_SURVIVOR), verdict.word);
    }
}

// By mesh, and then from far to near.
fn sort_key(verdict: Verdict) -> u32 {
    // Five bits of exponent span 4 mm to 16,000 km, which leaves four bits for the mesh at no loss.
    const NEAREST = 1.0 / 256;
    const DISTANCE_BITS = 28u;

    let distance = clamp(verdict.distance + NEAREST, NEAREST, 16e6);
    let nearness = (1u << DISTANCE_BITS) - 1 - (bitcast<u32>(distance) - bitcast<u32>(f32(NEAREST)));
    // There are never more meshes than buckets, so no key is all ones.
    let kept = min(countLeadingZeros(chunk.buckets), DISTANCE_BITS);
    return (verdict.mesh << kept) | (nearness >> (DISTANCE_BITS - kept));
}
