// A nearly incompressible liquid, by smoothed particle hydrodynamics.
//
// Pressure comes from the constant-density solver of Bender and Koschier, "Divergence-Free Smoothed Particle
// Hydrodynamics" (2015): the density that the velocities are about to give, less the rest density, over a diagonal
// factor. It takes one iteration in each of many short steps, since halving the step is worth four iterations.
//
// Only a squeeze that motion has brought about makes pressure. The rest is overlap, from births on top of each other,
// and is undone by moves that give no speed. So no way of emitting can blow a liquid up.
//
// Surface tension draws the surface in by its curvature, as in Morris, "Simulating surface tension with smoothed particle
// hydrodynamics" (2000). That alone lets particles boil off, so they also attract each other a little. An attraction
// that was strong enough to be all of the tension would set the liquid like a jelly.
//
// Lengths are in spacings and times in steps, so a particle's volume is 1.

import package::compile::tables::tables;
import package::compile::traits::{LIQUID, has};
import package::gpu::dispatch::{THREADS, Thread, item_of};
import package::simulate::neighbors::grid::{
    GridEntry, NeighborForce, entry_at, entry_count, find_more, has_tension, hash_of, inward_cell, load_pair, position_at,
    radius_of, scale_of, search_around, sorted_entries, squeeze_cell, store_force, store_pair, take_found, velocity_at, way_between,
};
import package::simulate::neighbors::kernel::{steepness_at, weight_at};
import package::simulate::neighbors::lists::{list_of, make_list, take_listed};
import package::simulate::neighbors::walls::walls_near;
import package::storage::rings::rings;

// The square of the speed of sound. Ripples one spacing long grow if it passes about 1.9.
const STIFFNESS = 1.2;
// How far past the middle of the step density is foreseen, which damps sound.
const FORESIGHT = 0.35;
// Pressure eases by this share over about so many steps, which damps the slow bounce of a deep pool.
const EASING = 0.15;
const EASING_STEPS = 35.0;
// What the kernel sums to among particles that each fill a unit cube.
const REST_DENSITY = 1.012;
// Enough to still the jostling of particles that have nowhere to go.
const LEAST_VISCOSITY = 0.004;
// How much overlap may turn into pressure in a step, so that rounding and large heaps are dealt with too.
const CREEP = 2e-4;
const LONGEST_SHIFT = 0.3;
// These two are for a tension of 1, and are fitted together to the period of a drop.
const BY_CURVATURE = 1.4;
const COHESION = 0.15;
// It takes away the heat that they set free as particles settle.
const CALMING = 0.02;

fn is_liquid(index: u32) -> bool {
    return index < entry_count() && has(rings[entry_at(index).ring].plan.emitter, LIQUID);
}

@compute @workgroup_size(THREADS)
fn list_neighbors(thread: Thread, @builtin(num_workgroups) groups: vec3u) {
    let own = item_of(thread, groups);
    if is_liquid(own) {
        make_list(own, entry_at(own));
    }
}

// Sums over a particle's neighbours, itself among them.
struct Packing {
    density: f32,
    gradient: vec3f,
    squares: f32, // Of each one's part of the gradient.
    closing: f32, // How fast the density grows.
}

fn add_to_packing(sums: ptr<function, Packing>, entry: GridEntry, spacings_a_metre: f32, other: u32) {
    let offset = (position_at(other) - entry.position) * spacings_a_metre;
    let distance = length(offset);
    let slope = offset * steepness_at(distance);
    sums.density += weight_at(distance);
    sums.gradient += slope;
    sums.squares += dot(slope, slope);
    sums.closing += dot(entry.velocity - velocity_at(other), slope);
}

@compute @workgroup_size(THREADS)
fn find_pressure(thread: Thread, @builtin(num_workgroups) groups: vec3u) {
    let own = item_of(thread, groups);
    if !is_liquid(own) {
        return;
    }
    let entry = entry_at(own);
    let spacings_a_metre = 2.0 / radius_of(entry.ring);
    let walls = walls_near(entry, 0.5 * radius_of(entry.ring));

    var sums = Packing(walls.density, walls.gradient, 0, dot(entry.velocity, walls.gradient));
    var list = list_of(own);
    if list.found == 0 {
        var search = search_around(entry.position, entry.ring, entry.id);
        while find_more(&search) {
            while search.found != 0 {
                add_to_packing(&sums, entry, spacings_a_metre, take_found(&search));
            }
        }
    }
    while list.found != 0 {
        add_to_packing(&sums, entry, spacings_a_metre, take_listed(&list));
    }
    let density = sums.density;
    let gradient = sums.gradient;

    let place = sorted_entries.list[own].y;
    let growth = sums.closing * tables.emitters[rings[entry.ring].plan.emitter].step_seconds * spacings_a_metre;
    let before = load_pair(squeeze_cell(place));
    // The last step's growth is only estimated, so it gets a margin.
    let squeeze = min(max(before.x + growth + 0.5 * abs(growth) + CREEP, 0.0), density - REST_DENSITY);
    store_pair(squeeze_cell(place), vec2f(max(squeeze, 0.0), mix(before.y, max(squeeze, 0.0), 1.0 / EASING_STEPS)));
    let overlap = density - REST_DENSITY - squeeze;
    let foreseen = squeeze + FORESIGHT * growth - EASING * before.y;
    // A fixed factor, where that is stable, makes pressure a spring that can come to rest.
    let factor = min(STIFFNESS, 1.0 / ((dot(gradient, gradient) + sums.squares) * max(density, 1.0) + 1e-6));
    store_pair(own, vec2f(max(foreseen, 0.0) * factor, overlap / (overlap + 1.0)));
    if has_tension() {
        // Disorder gives a small gradient, which must not count as a surface.
        let strength = length(gradient) * smoothstep(0.05, 0.25, length(gradient));
        let inward = gradient / max(length(gradient), 1e-6);
        store_pair(inward_cell(own), inward.xy);
        store_pair(inward_cell(own) + 1, vec2f(inward.z, strength));
    }
}

// The way into the liquid, and how much of the surface is here.
fn inward_at(index: u32) -> vec4f {
    return vec4f(load_pair(inward_cell(index)), load_pair(inward_cell(index) + 1));
}

// Times the offset to a neighbour, this is the attraction to it.
fn attraction_at(distance: f32) -> f32 {
    let bump = distance * (2.0 - distance);
    return COHESION * bump * bump * distance;
}

// A particle, and sums over its neighbours of what they do to it.
struct Pressing {
    own: u32,
    entry: GridEntry,
    spacings_a_metre: f32,
    hash: u32,
    pressure: vec2f, // And its overlap.
    inward: vec4f,

    force: vec3f,
    shift: vec3f,
    rubbing: vec4f, // Morris's Laplacian of velocity, and in w the sum of its weights.
    pull: vec3f,
    turning: vec2f, // Curvature is twice the first over the second.
    calming: vec3f,
}

fn add_to_pressing(sums: ptr<function, Pressing>, other: u32) {
    let offset = (position_at(other) - sums.entry.position) * sums.spacings_a_metre;
    let relative = velocity_at(other) - sums.entry.velocity;
    let distance = length(offset);
    let steepness = steepness_at(distance);
    let both = sums.pressure + load_pair(other);
    sums.force -= offset * (steepness * both.x);
    sums.rubbing += vec4f(relative, 1) * (2.0 * steepness);
    if has_tension() {
        let way = offset / max(distance, 1e-6);
        let inward = inward_at(other);
        sums.pull += offset * attraction_at(distance);
        sums.turning += vec2f(dot(sums.inward.xyz - inward.xyz, offset), distance * distance) * (steepness * inward.w);
        sums.calming += way * (steepness * dot(relative, way));
    }
    if both.y > 0.0 {
        sums.shift -= way_between(offset, distance, sums.hash, sums.own, other) * (0.5 * steepness * both.y);
    }
}

fn pressing_on(own: u32) -> Pressing {
    var sums = Pressing();
    sums.own = own;
    sums.entry = entry_at(own);
    sums.spacings_a_metre = 2.0 / radius_of(sums.entry.ring);
    sums.hash = hash_of(sums.entry.ring, sums.entry.id);
    sums.pressure = load_pair(own);
    if has_tension() {
        sums.inward = inward_at(own);
    }
    // It finds itself too.
    sums.rubbing.w = -2.0 * steepness_at(0);
    sums.turning.y = 1e-3;

    var list = list_of(own);
    if list.found == 0 {
        var search = search_around(sums.entry.position, sums.entry.ring, sums.entry.id);
        while find_more(&search) {
            while search.found != 0 {
                add_to_pressing(&sums, take_found(&search));
            }
        }
    }
    while list.found != 0 {
        add_to_pressing(&sums, take_listed(&list));
    }
    return sums;
}

@compute @workgroup_size(THREADS)
fn press(thread: Thread, @builtin(num_workgroups) groups: vec3u) {
    let own = item_of(thread, groups);
    if !is_liquid(own) {
        return;
    }
    let sums = pressing_on(own);
    let entry = sums.entry;
    let emitter = &tables.emitters[rings[entry.ring].plan.emitter];
    let seconds = emitter.step_seconds;
    let spacing = 0.5 * radius_of(entry.ring);

    var force = sums.force;
    if has_tension() {
        let curvature = clamp(2.0 * sums.turning.x / sums.turning.y, -1.0, 1.0);
        let pull = sums.pull + sums.inward.xyz * (BY_CURVATURE * sums.inward.w * curvature);
        force += pull * (emitter.neighbors.tension * seconds * seconds);
        force += sums.calming * (CALMING * sqrt(emitter.neighbors.tension) * seconds * seconds / spacing);
    }
    let walls = walls_near(entry, spacing);
    let support = -sums.pressure.x * walls.gradient * (spacing / seconds);
    var shift = sums.shift - 0.5 * sums.pressure.y * walls.gradient;

    // From here on, a change of velocity in metres a second.
    let scale = scale_of(entry.ring) * sums.spacings_a_metre;
    let viscosity = emitter.neighbors.viscosity * seconds * scale * scale;
    let drag = sums.rubbing * (viscosity + LEAST_VISCOSITY) + vec4f(-entry.velocity, 1) * (viscosity * 4.0 * length(walls.gradient));
    var change = force * (spacing / seconds) + support + drag.xyz / max(2.0 * drag.w, 1.0);
    let past_walls = entry.velocity - walls.velocity;
    let sliding = past_walls - support * (dot(past_walls, support) / max(dot(support, support), 1e-30));
    change -= sliding * min(walls.friction * length(support) / max(length(sliding), 1e-20), 0.5);

    shift *= spacing * min(LONGEST_SHIFT / max(length(shift), 1e-20), 1.0);
    store_force(own, NeighborForce(change / seconds, load_pair(squeeze_cell(sorted_entries.list[own].y)), shift));
}
