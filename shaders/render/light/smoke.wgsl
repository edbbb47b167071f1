// Fills the map of how much sunlight gets through smoke. `src/render/light/smoke.rs` has the method.
//
// Here the camera is the sun's, with a pixel for each column of the map.

import package::compile::tables::tables;
import package::compile::traits::{SMOKE, has};
import package::gpu::bilinear::bilinear_share;
import package::gpu::dispatch::{THREADS, Thread, item_of};
import package::gpu::random::{FOR_ROUNDING, random};
import package::render::camera::{camera, pixels_within, project};
import package::render::choice::is_chosen;
import package::render::compute_raster::sprite::{billboard_sprite, color_on_sprite, hit_sprite, tilted_sprite};
import package::render::detail::color::splatted_instance;
import package::render::instance::is_quad_mesh;
import package::render::surfaces::medium::DROP_WIDTH;
import package::render::survivor::{instance_of, mesh_drawn};
import package::storage::particle::identify;

const SMOKE_SIDE = 128u;
const SMOKE_SLICES = 64u;
// To an optical depth of 1.
const SMOKE_UNITS = 16384.0;

// The change, at each slice, in the optical depth of a slice.
@group(0) @binding(85) var<storage, read_write> smoke_deposits: array<atomic<i32>>;
@group(0) @binding(86) var smoke_output: texture_storage_3d<rgba8unorm, write>;

fn deposit_index(column: vec2u, slice: u32) -> u32 {
    return (slice * SMOKE_SIDE + column.y) * SMOKE_SIDE + column.x;
}

// The z of a workgroup picks its share of each puff's rows.
@compute @workgroup_size(THREADS)
fn deposit_smoke(thread: Thread, @builtin(num_workgroups) groups: vec3u) {
    // A puff is about this deep, as a share of its size.
    const THICKNESS = 0.7;

    let particle = identify(item_of(thread, groups));
    if !particle.exists || !has(particle.emitter, SMOKE) || !is_chosen(particle.ring) {
        return;
    }
    let instance = instance_of(particle);
    if instance.size == 0.0 || !is_quad_mesh(mesh_drawn(particle)) {
        return;
    }
    @if(details) { splatted_instance = instance; }
    var sprite = billboard_sprite(instance);
    @if(axes)
    if instance.has_axes {
        sprite = tilted_sprite(instance);
        // So that the ends of the map do not clip it.
        sprite.depth = vec3f(0, 0, 0.5);
    }
    let rect = pixels_within(sprite.bounds, 0);

    let thickness = max(THICKNESS * instance.size * camera.pixels_per_metre.y * f32(SMOKE_SLICES) / f32(SMOKE_SIDE), 1.0);
    // What is nearer to the sun than the map reaches is put at its front.
    let start = max(project(instance.position).z * f32(SMOKE_SLICES) - 0.5 * thickness, 0.0);
    let rounding = random(particle.hash, FOR_ROUNDING);
    for (var y = rect.first.y + i32(thread.group.z); y < rect.end.y; y += i32(groups.z)) {
        for (var x = rect.first.x; x < rect.end.x; x++) {
            if !hit_sprite(sprite, vec2i(x, y)).covered {
                continue;
            }
            let opacity = clamp(color_on_sprite(sprite, instance.color, vec2i(x, y)).a, 0.0, 0.98);
            let each_slice = i32(-log(1.0 - opacity) / thickness * SMOKE_UNITS + rounding);
            if each_slice > 0 {
                deposit_at(vec2u(vec2i(x, y)), start, each_slice);
                deposit_at(vec2u(vec2i(x, y)), start + thickness, -each_slice);
            }
        }
    }
}

// Each drop adds to the four columns round it. Where many share a cell of the map, a few stand for all.
@compute @workgroup_size(THREADS)
fn deposit_liquid(thread: Thread, @builtin(num_workgroups) groups: vec3u) {
    const DROPS_A_CELL = 24.0;
    // Even pure water turns some light aside: this much for each spacing.
    const TURNED_ASIDE = 0.012;

    let particle = identify(item_of(thread, groups));
    if !particle.exists || !is_chosen(particle.ring) {
        return;
    }
    let instance = instance_of(particle);
    let spacing = instance.size / DROP_WIDTH;
    let columns = spacing * camera.pixels_per_metre.y;
    let slices = columns * f32(SMOKE_SLICES) / f32(SMOKE_SIDE);
    let share = min(DROPS_A_CELL * columns * columns * slices, 1.0);
    if random(particle.hash, FOR_ROUNDING) >= share {
        return;
    }
    let emitter = &tables.emitters[particle.emitter];
    let passing = clamp(dot(emitter.medium_color * instance.color.rgb, vec3f(1.0 / 3)), 1e-6, 1.0);
    let depth = (TURNED_ASIDE + spacing * (emitter.turbidity - log(passing))) * columns * columns / share;
    let place = project(instance.position);
    let corner = place.xy - 0.5;
    let start = max(place.z * f32(SMOKE_SLICES), 0.0);
    for (var index = 0; index < 4; index++) {
        let column = vec2i(floor(corner)) + vec2i(index % 2, index / 2);
        let weight = bilinear_share(corner, index);
        let amount = i32(min(depth, 4.0) * weight * SMOKE_UNITS + 0.5);
        if all(vec2u(column) < vec2u(SMOKE_SIDE)) {
            deposit_at(vec2u(column), start, amount);
            deposit_at(vec2u(column), start + 1.0, -amount);
        }
    }
}

// Shared between the two slices on either side, so that a shadow moves smoothly.
fn deposit_at(column: vec2u, slice: f32, amount: i32) {
    if slice < f32(SMOKE_SLICES - 1) {
        let in_next = i32(f32(amount) * fract(slice));
        atomicAdd(&smoke_deposits[deposit_index(column, u32(slice))], amount - in_next);
        atomicAdd(&smoke_deposits[deposit_index(column, u32(slice) + 1)], in_next);
    }
}

// It leaves the deposits at zero for the next frame.
@compute @workgroup_size(8, 8)
fn integrate_smoke(@builtin(global_invocation_id) id: vec3u) {
    var each_slice = 0;
    var depth = 0.0;
    for (var slice = 0u; slice < SMOKE_SLICES; slice++) {
        // Light that has been scattered many times goes much deeper than the direct beam.
        let scattered = 0.6 * exp(-0.5 * depth) + 0.4 / (1.0 + 0.25 * depth);
        textureStore(smoke_output, vec3u(id.xy, slice), vec4f(exp(-depth), scattered, 0, 0));
        each_slice += atomicExchange(&smoke_deposits[deposit_index(id.xy, slice)], 0);
        depth += f32(each_slice) / SMOKE_UNITS;
    }
}
