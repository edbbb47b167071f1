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

import package::compile::colliders::kills_on_contact;
import package::compile::tables::tables;
import package::compile::traits::{LIQUID, MORE_POOL_TRAITS, TAUT, has};
import package::gpu::dispatch::{THREADS, Thread, item_of};
import package::simulate::neighbors::grid::{
    GridEntry, NeighborForce, entry_at, entry_count, find_more, liquid, position_at, scale_of, search_around,
    inward_cell, sorted_entries, squeeze_cell, store_force, take_found, velocity_at, way_between,
};
import package::simulate::neighbors::kernel::{steepness_at, weight_at};
import package::simulate::neighbors::walls::{wall_near, wall_rows, wall_velocity};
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

// Colliders count as still liquid, or particles would pack against them.
struct Walls {
    density: f32,
    gradient: vec3f,
    friction: f32,
    velocity: vec3f, // Of the one with the most friction.
}

fn walls_near(entry: GridEntry, spacing: f32) -> Walls {
    // A smooth wall weighs a little more than layers of particles do, so it is taken to be this much farther.
    const SETBACK = 0.05;

    var walls = Walls();
    let rows = wall_rows(entry.ring);
    @if(colliders)
    for (var row = rows.x; row < rows.y; row++) {
        let wall = wall_near(entry.ring, row, entry.position, 2.0 * spacing);
        let reach = saturate(0.5 * (wall.height / spacing + SETBACK));
        // Liquid must be able to reach a drain.
        if reach < 1.0 && !kills_on_contact(row) {
            // The kernel's integral over a half-space, and its slope. Where walls meet, each fills a share of what is left.
            let left = 1.0 - reach;
            let fifth = left * left * left * left * left;
            let share = 0.5 * fifth * left * (1.0 + 3.0 * reach * (1.0 + reach));
            let slope = 0.75 * fifth * (1.0 + reach * (5.0 + 8.0 * reach));
            walls.gradient = walls.gradient * (1.0 - share) - wall.normal * (slope * (1.0 - walls.density));
            walls.density += share * (1.0 - walls.density);
            @if(moving_colliders)
            if tables.colliders[row].friction > walls.friction {
                walls.velocity = wall_velocity(entry.ring, row, entry.position);
            }
            walls.friction = max(walls.friction, tables.colliders[row].friction);
        }
    }
    return walls;
}

fn is_liquid(index: u32) -> bool {
    return index < entry_count() && has(rings[entry_at(index).ring].plan.emitter, LIQUID);
}

@compute @workgroup_size(THREADS)
fn find_pressure(thread: Thread, @builtin(num_workgroups) groups: vec3u) {
    let own = item_of(thread, groups);
    if !is_liquid(own) {
        return;
    }
    let entry = entry_at(own);
    var search = search_around(entry.position, entry.ring, entry.id);
    let spacings_a_metre = 2.0 / search.radius;
    let walls = walls_near(entry, 0.5 * search.radius);

    var density = walls.density;
    var gradient = walls.gradient;
    var squares = 0.0;
    var closing = dot(entry.velocity, walls.gradient);
    while find_more(&search) {
        while search.found != 0 {
            let other = take_found(&search);
            let offset = (position_at(other) - entry.position) * spacings_a_metre;
            let distance = length(offset);
            let slope = offset * steepness_at(distance);
            density += weight_at(distance);
            gradient += slope;
            squares += dot(slope, slope);
            closing += dot(entry.velocity - velocity_at(other), slope);
        }
    }

    let place = sorted_entries.list[own].y;
    let growth = closing * tables.emitters[rings[entry.ring].plan.emitter].step_seconds * spacings_a_metre;
    let before = liquid[squeeze_cell(place)];
    // The last step's growth is only estimated, so it gets a margin.
    let squeeze = min(max(before.x + growth + 0.5 * abs(growth) + CREEP, 0.0), density - REST_DENSITY);
    liquid[squeeze_cell(place)] = vec2f(max(squeeze, 0.0), mix(before.y, max(squeeze, 0.0), 1.0 / EASING_STEPS));
    let overlap = density - REST_DENSITY - squeeze;
    let foreseen = squeeze + FORESIGHT * growth - EASING * before.y;
    // A fixed factor, where that is stable, makes pressure a spring that can come to rest.
    let factor = min(STIFFNESS, 1.0 / ((dot(gradient, gradient) + squares) * max(density, 1.0) + 1e-6));
    liquid[own] = vec2f(max(foreseen, 0.0) * factor, overlap / (overlap + 1.0));
    if has_tension() {
        // Disorder gives a small gradient, which must not count as a surface.
        let strength = length(gradient) * smoothstep(0.05, 0.25, length(gradient));
        let inward = gradient / max(length(gradient), 1e-6);
        liquid[inward_cell(own)] = inward.xy;
        liquid[inward_cell(own) + 1] = vec2f(inward.z, strength);
    }
}

// The way into the liquid, and how much of the surface is here.
fn inward_at(index: u32) -> vec4f {
    return vec4f(liquid[inward_cell(index)], liquid[inward_cell(index) + 1]);
}

fn has_tension() -> bool {
    return (MORE_POOL_TRAITS & TAUT) != 0;
}

// Times the offset to a neighbour, this is the attraction to it.
fn attraction_at(distance: f32) -> f32 {
    let bump = distance * (2.0 - distance);
    return COHESION * bump * bump * distance;
}

@compute @workgroup_size(THREADS)
fn press(thread: Thread, @builtin(num_workgroups) groups: vec3u) {
    let own = item_of(thread, groups);
    if !is_liquid(own) {
        return;
    }
    let entry = entry_at(own);
    var search = search_around(entry.position, entry.ring, entry.id);
    let spacings_a_metre = 2.0 / search.radius;
    let own_pressure = liquid[own];

    var force = vec3f();
    var shift = vec3f();
    var pull = vec3f();
    var turning = vec2f(0, 1e-3);
    var calming = vec3f();
    // It finds itself too.
    var rubbing = vec4f(0, 0, 0, -2.0 * steepness_at(0));
    while find_more(&search) {
        while search.found != 0 {
            let other = take_found(&search);
            let offset = (position_at(other) - entry.position) * spacings_a_metre;
            let distance = length(offset);
            let steepness = steepness_at(distance);
            let both = own_pressure + liquid[other];
            force -= offset * (steepness * both.x);
            // Morris's Laplacian, and in w the sum of its weights.
            rubbing += vec4f(velocity_at(other) - entry.velocity, 1) * (2.0 * steepness);
            if has_tension() {
                let way = offset / max(distance, 1e-6);
                pull += offset * attraction_at(distance);
                let inward = inward_at(other);
                turning += vec2f(dot(inward_at(own).xyz - inward.xyz, offset), distance * distance) * (steepness * inward.w);
                calming += way * (steepness * dot(velocity_at(other) - entry.velocity, way));
            }
            if both.y > 0.0 {
                shift -= way_between(offset, distance, search.hash, own, other) * (0.5 * steepness * both.y);
            }
        }
    }

    let emitter = &tables.emitters[rings[entry.ring].plan.emitter];
    let seconds = emitter.step_seconds;
    let spacing = 0.5 * search.radius;
    if has_tension() {
        let curvature = clamp(2.0 * turning.x / turning.y, -1.0, 1.0);
        pull += inward_at(own).xyz * (BY_CURVATURE * inward_at(own).w * curvature);
        force += pull * (emitter.neighbors.tension * seconds * seconds);
        force += calming * (CALMING * sqrt(emitter.neighbors.tension) * seconds * seconds / spacing);
    }
    let walls = walls_near(entry, spacing);
    let support = -own_pressure.x * walls.gradient * (spacing / seconds);
    shift -= 0.5 * own_pressure.y * walls.gradient;

    // From here on, a change of velocity in metres a second.
    let scale = scale_of(entry.ring) * spacings_a_metre;
    let viscosity = emitter.neighbors.viscosity * seconds * scale * scale;
    let drag = rubbing * (viscosity + LEAST_VISCOSITY) + vec4f(-entry.velocity, 1) * (viscosity * 4.0 * length(walls.gradient));
    var change = force * (spacing / seconds) + support + drag.xyz / max(2.0 * drag.w, 1.0);
    let past_walls = entry.velocity - walls.velocity;
    let sliding = past_walls - support * (dot(past_walls, support) / max(dot(support, support), 1e-30));
    change -= sliding * min(walls.friction * length(support) / max(length(sliding), 1e-20), 0.5);

    shift *= spacing * min(LONGEST_SHIFT / max(length(shift), 1e-20), 1.0);
    store_force(own, NeighborForce(change / seconds, liquid[squeeze_cell(sorted_entries.list[own].y)], shift));
}
