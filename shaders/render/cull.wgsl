// Finds the particles that the camera can see, and picks each one's level of detail.

import package::compile::geometry::meshes;
import package::compile::materials::{MATERIAL_OUTLINED, material_at};
import package::compile::tables::tables;
import package::compile::traits::{DIRECTED, SCALED, has};
import package::gpu::dispatch::{THREADS, Thread, item_of, threads_in_all};
import package::render::appearance::motion_to_draw;
import package::render::camera::{
    camera, clearance, distance_along_view, in_frustum, is_empty, outline_of, pixels_around, pixels_within, project,
    reach_of,
};
import package::render::compute_raster::cover::is_in_the_open;
@if(mesh_splats) import package::render::compute_raster::fall_back::count_small_mesh;
import package::render::compute_raster::splat::{is_small_mesh, splat_if_small, splat_if_thin};
import package::render::compute_raster::sprite::billboard_sprite;
import package::render::detail::color::splatted_instance;
@if(false_color) import package::render::false_color::in_false_color;
import package::render::instance::{is_quad_mesh, radius_of};
import package::render::order::{distance_to_sort_by, place_in_order, sort_key};
import package::render::pyramid::is_covered;
import package::render::survivor::{
    NO_SURVIVOR, ROUTE_COMPUTE, indirect_route, instance_of, is_drawable, mesh_drawn, survivor, survivors, top_tier,
};
import package::storage::particle::identify;
import package::storage::rings::{chunk, rings};

// A coarser level is used while it strays from the full mesh by less than this many pixels.
const ERROR_ALLOWED = 0.5;

// Whether any quad with axes may be splatted. The code for that takes so many registers that it halves the cull's speed.
override SPLATS_THIN_QUADS: bool;

struct CullResult {
    word: u32,
    distance: f32, // To sort by.
}

const CULLED = CullResult(NO_SURVIVOR, 0);

fn cull_slot(slot: u32) -> CullResult {
    let particle = identify(slot);
    if !is_drawable(particle) {
        return CULLED;
    }
    // Most particles that are out of view can be dropped before anything is worked out about them.
    @if(dynamic) let scale = rings[particle.ring].effect.scale;
    @if(!dynamic) let scale = 1.0;
    @if(!axes)
    if !has(particle.emitter, SCALED | DIRECTED) && !in_frustum(motion_to_draw(particle).position, tables.emitters[particle.emitter].largest_radius * scale) {
        return CULLED;
    }
    let instance = instance_of(particle);
    if instance.size == 0.0 {
        return CULLED;
    }
    let mesh = mesh_drawn(particle);
    let is_quad = is_quad_mesh(mesh);
    let radius = radius_of(instance, is_quad);
    // A plain quad gets an exact test below.
    if (!is_quad || instance.has_axes) && !in_frustum(instance.position, radius) {
        return CULLED;
    }

    @if(!false_color) let splatted = instance;
    @if(false_color) let splatted = in_false_color(instance, mesh, 0, ROUTE_COMPUTE);
    @if(details) { splatted_instance = splatted; }
    let distance = distance_to_sort_by(particle, instance, is_quad);
    @if(quad_splats && sorted) let may_splat = is_in_the_open(particle, instance.position, radius, distance);
    @if(!sorted) let may_splat = true;
    var tier = 0u;
    var level = 0u;
    var route = indirect_route(slot);
    if is_quad && !instance.has_axes {
        if clearance(instance.position) < 0.0 {
            return CULLED;
        }
        @if(quad_splats)
        if may_splat && splat_if_small(splatted, particle.hash) {
            return CULLED;
        }
        if is_empty(pixels_within(billboard_sprite(instance).bounds, camera.edge_margin)) {
            return CULLED;
        }
    } else if is_quad {
        // Its fringe may double it.
        @if(quad_splats && axes)
        if SPLATS_THIN_QUADS && may_splat && clearance(instance.position) > 2.0 * radius && splat_if_thin(splatted, particle.hash) {
            return CULLED;
        }
    } else {
        level = level_for(mesh, instance.size, distance_along_view(instance.position), distance);
        tier = top_tier();
        if clearance(instance.position) > radius {
            let outline = outline_of(instance.position, radius);
            tier = tier_at(reach_of(outline).y);
            if is_empty(pixels_around(outline.center, reach_of(outline) + camera.edge_margin)) {
                return CULLED;
            }
            @if(mesh_splats)
            if level >= meshes[mesh].first_computable && !instance.has_axes && is_small_mesh(reach_of(outline), particle.hash) {
                route = ROUTE_COMPUTE;
                @if(opaque) count_small_mesh(meshes[mesh].first_lod + level);
            }
        }
    }
    // The margin takes in a smooth edge's fringe.
    @if(depth_culling)
    if is_covered(instance.position, radius, 1.5) {
        return CULLED;
    }
    @if(outlines)
    if is_quad {
        let is_outlined = (material_at(instance.material).options & MATERIAL_OUTLINED) != 0;
        level = select(1u, level_for(mesh, instance.size, distance_along_view(instance.position), distance), is_outlined);
    }
    return CullResult(survivor(slot, tier, level, route), distance);
}

// `reach` is half a mesh's height, in pixels.
fn tier_at(reach: f32) -> u32 {
    const LOWEST_REACH = 10.0;
    const TIERS_AN_OCTAVE = 2.0;

    return min(u32(max(TIERS_AN_OCTAVE * log2(reach / LOWEST_REACH), 0.0)), top_tier());
}

fn level_for(mesh: u32, size: f32, distance: f32, sort_distance: f32) -> u32 {
    // The levels of one mesh are drawn one after another, so to keep a sorted order they must depend on that alone.
    @if(sorted && !mixed) return level_at(mesh, meshes[mesh].largest_size, sort_distance + meshes[mesh].least_bias);
    @if(!sorted || mixed) return level_at(mesh, size, distance);
}

fn level_at(mesh: u32, size: f32, distance: f32) -> u32 {
    let to_front = distance - 0.5 * size;
    if to_front <= 0.0 {
        return 0;
    }
    let front = camera.back * (camera.near_offset - to_front);
    let allowed = vec4f(ERROR_ALLOWED / (size * camera.pixels_per_metre.y * project(front).w));
    let close_enough = vec4u(meshes[mesh].errors[0] <= allowed) + vec4u(meshes[mesh].errors[1] <= allowed);
    return clamp(dot(close_enough, vec4u(1)), 1, meshes[mesh].count) - 1;
}

const MOST_SLOTS_EACH = 4u;

var<workgroup> found: array<u32, THREADS * MOST_SLOTS_EACH>;
var<workgroup> found_count: atomic<u32>;
var<workgroup> first_place: u32;

// Lists the survivors, with one global atomic for each workgroup.
@if(!sorted)
@compute @workgroup_size(THREADS)
fn cull(thread: Thread, @builtin(num_workgroups) groups: vec3u) {
    if thread.local == 0 {
        atomicStore(&found_count, 0);
    }
    workgroupBarrier();
    for (var slot = item_of(thread, groups); slot < chunk.slots; slot += threads_in_all(groups)) {
        let word = cull_slot(slot).word;
        if word != NO_SURVIVOR {
            found[atomicAdd(&found_count, 1)] = word;
        }
    }
    workgroupBarrier();
    let count = atomicLoad(&found_count);
    if thread.local == 0 && count > 0 {
        first_place = atomicAdd(&survivors.count, count);
    }
    workgroupBarrier();
    for (var rank = thread.local; rank < count && first_place + rank < chunk.instance_capacity; rank += THREADS) {
        survivors.list[first_place + rank] = found[rank];
    }
}

// Leaves each survivor in a place of its own for the sort to gather, so that in a tie the younger is on top.
@if(sorted)
@compute @workgroup_size(THREADS)
fn cull(thread: Thread, @builtin(num_workgroups) groups: vec3u) {
    for (var slot = item_of(thread, groups); slot < chunk.slots; slot += threads_in_all(groups)) {
        let result = cull_slot(slot);
        let key = select(sort_key(result.distance), NO_SURVIVOR, result.word == NO_SURVIVOR);
        survivors.list[place_in_order(identify(slot))] = vec2u(key, result.word);
    }
}
