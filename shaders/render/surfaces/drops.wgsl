// Gathers a liquid's particles on the screen: the nearest at each pixel, and their sums on a coarse grid.

import package::compile::tables::tables;
import package::gpu::dispatch::{THREADS, Thread, item_of};
import package::gpu::half_floats::pack_halves;
import package::gpu::random::{FOR_RIPPLES, FOR_THICKNESS, TAU, random, random_direction};
import package::render::camera::{
    camera, distance_along_view, in_frustum, pixel_index, pixels_around, project,
};
import package::render::surfaces::medium::{
    CELL_PIXELS, DROP_WIDTH, cell_counts, distance_of, opaque_distance, pixels_a_metre, within_viewport, word_of,
};
import package::render::survivor::{instance_of, is_drawable};
import package::storage::particle::{Identity, identify, motion_of};

struct CellSums {
    thickness: atomic<u32>,
    spacing: atomic<u32>, // The bits of the largest.
    emitter: atomic<u32>, // With FRONT if it is in front.
    weight: atomic<u32>, // Of the colour, which only those in front have a share in.
    color: array<atomic<u32>, 3>,
    tilt: array<atomic<i32>, 2>,
}

const FRONT = 0x80000000u;
// A thickness is summed in hundred-thousandths of a metre, and so up to 40 km.
const THICKNESS_UNITS = 1e5;
const WEIGHT_UNITS = 1024.0;
const DEEP_SPACINGS = 10.0;
const BRIGHTEST_DROP = 256.0;

@group(0) @binding(100) var<storage, read_write> nearest_drops: array<atomic<u32>>;
@group(0) @binding(101) var<storage, read_write> cell_sums: array<CellSums>;
@group(0) @binding(102) var cell_output: texture_storage_2d<rgba32uint, write>;
@group(0) @binding(103) var distance_output: texture_storage_2d<r32float, write>;

struct Drop {
    center: vec2f, // In pixels.
    distance: f32,
    spacing: f32, // It is 0 if there is nothing to draw.
    pixels: f32, // To a spacing.
    color: vec3f,
    tilt: vec2f,
    emitter: u32,
    hash: u32,
}

fn drop_in(slot: u32) -> Drop {
    // One that is any wider is about to pass the camera, and would hold up its workgroup.
    const MOST_PIXELS = 128.0;

    let particle = identify(slot);
    if !is_drawable(particle) {
        return Drop();
    }
    let instance = instance_of(particle);
    let distance = distance_along_view(instance.position);
    let spacing = instance.size / DROP_WIDTH;
    let pixels = spacing * pixels_a_metre(distance);
    if distance <= instance.size || pixels > MOST_PIXELS || !in_frustum(instance.position, 2.0 * instance.size) {
        return Drop();
    }
    let tilt = tilt_of(particle, spacing);
    return Drop(project(instance.position).xy, distance, spacing, pixels, instance.color.rgb, tilt, particle.emitter, particle.hash);
}

// Fast water has ripples that are too fine to simulate. Each particle tilts the surface its own way, so they go with the flow.
fn tilt_of(particle: Identity, spacing: f32) -> vec2f {
    let speed = length(motion_of(particle, true).velocity);
    let froude_number = speed / sqrt(9.81 * spacing);
    let reynolds_number = speed * spacing / max(tables.emitters[particle.emitter].neighbors.viscosity, 1e-6);
    // Surface tension irons out what is only millimetres long.
    let steepness = smoothstep(0.1, 1.5, froude_number) * smoothstep(1.0, 8.0, reynolds_number) * smoothstep(0.005, 0.03, spacing);
    return random_direction(particle.hash, FOR_RIPPLES).xy * steepness;
}

// A drop, and which of its pixels or cells one thread takes.
struct Task {
    drop: Drop,
    offset: vec2i,
    stride: vec2i,
}

// A drop near the camera has thousands of pixels, so a whole workgroup takes it. Beyond this many, none lags far behind the rest.
const MOST_SHARED = 64u;

var<workgroup> shared_drops: array<Drop, MOST_SHARED>;
var<workgroup> large_drops: atomic<u32>;

// What is left for a thread to do alone. The z of its workgroup picks its share of the rows.
fn own_task(thread: Thread, groups: vec3u) -> Task {
    const MOST_PIXELS_ALONE = 24.0;

    if thread.local == 0 {
        atomicStore(&large_drops, 0);
    }
    workgroupBarrier();
    var drop = drop_in(item_of(thread, groups));
    if drop.pixels > MOST_PIXELS_ALONE {
        let place = atomicAdd(&large_drops, 1);
        if place < MOST_SHARED {
            shared_drops[place] = drop;
            drop = Drop();
        }
    }
    workgroupBarrier();
    return Task(drop, vec2i(0, i32(thread.group.z)), vec2i(1, i32(groups.z)));
}

fn shared_count() -> u32 {
    return min(atomicLoad(&large_drops), MOST_SHARED);
}

fn shared_task(index: u32, thread: Thread, groups: vec3u) -> Task {
    const SIDE = 16u;

    // It keeps the rows that `own_task` gives this z, since the workgroups at other z may not have shared the same drops.
    let offset = vec2u(thread.local % SIDE, thread.group.z + groups.z * (thread.local / SIDE));
    return Task(shared_drops[index], vec2i(offset), vec2i(vec2u(SIDE, SIDE * groups.z)));
}

@compute @workgroup_size(THREADS)
fn find_nearest(thread: Thread, @builtin(num_workgroups) groups: vec3u) {
    keep_nearest(own_task(thread, groups));
    for (var index = 0u; index < shared_count(); index++) {
        keep_nearest(shared_task(index, thread, groups));
    }
}

@compute @workgroup_size(THREADS)
fn sum_drops(thread: Thread, @builtin(num_workgroups) groups: vec3u) {
    spread_volume(own_task(thread, groups));
    for (var index = 0u; index < shared_count(); index++) {
        spread_volume(shared_task(index, thread, groups));
    }
}

fn keep_nearest(task: Task) {
    let drop = task.drop;
    if drop.spacing == 0.0 {
        return;
    }
    let radius = max(0.5 * DROP_WIDTH * drop.pixels, 0.6);
    let rect = pixels_around(drop.center, vec2f(radius));
    for (var y = rect.first.y + task.offset.y; y < rect.end.y; y += task.stride.y) {
        for (var x = rect.first.x + task.offset.x; x < rect.end.x; x += task.stride.x) {
            let offset = (vec2f(vec2i(x, y)) + 0.5 - drop.center) / radius;
            let height = 1.0 - dot(offset, offset);
            let word = word_of(drop.distance - 0.5 * DROP_WIDTH * drop.spacing * sqrt(max(height, 0.0)));
            let index = pixel_index(vec2i(x, y));
            // Most are hidden, and a load costs less than an atomic.
            if height > 0.0 && atomicLoad(&nearest_drops[index]) < word {
                atomicMax(&nearest_drops[index], word);
            }
        }
    }
}

// Each drop spreads its volume over a disc, so the sum is the liquid's true thickness.
fn spread_volume(task: Task) {
    let drop = task.drop;
    if drop.spacing == 0.0 {
        return;
    }
    let cells = drop.pixels / CELL_PIXELS;
    let radius = max(1.6 * cells, 1.6);
    let peak = 6.0 / TAU * drop.spacing * cells * cells / (radius * radius);
    let center = drop.center / CELL_PIXELS;
    let first = max(vec2i(ceil(center - radius - 0.5)), vec2i());
    let last = min(vec2i(floor(center + radius - 0.5)), cell_counts() - 1);

    let own_pixel = within_viewport(vec2i(drop.center));
    let front = distance_of(atomicLoad(&nearest_drops[pixel_index(own_pixel)]));
    let is_in_front = drop.distance < front + 2.0 * drop.spacing;
    if drop.distance > opaque_distance(own_pixel) + drop.spacing && !is_in_front {
        return;
    }
    // Far behind the front, one drop stands for up to three. That leaves the mean thickness as it is, and adds a little noise.
    let stands_for = clamp((drop.distance - front) / (DEEP_SPACINGS * drop.spacing), 1.0, 3.0);
    if random(drop.hash, FOR_THICKNESS) * stands_for > 1.0 {
        return;
    }
    for (var y = first.y + task.offset.y; y <= last.y; y += task.stride.y) {
        for (var x = first.x + task.offset.x; x <= last.x; x += task.stride.x) {
            let offset = (vec2f(vec2i(x, y)) + 0.5 - center) / radius;
            let left = 1.0 - dot(offset, offset);
            if left > 0.0 {
                add_to_cell(u32(y * cell_counts().x + x), drop, peak * stands_for, left * left, is_in_front);
            }
        }
    }
}

fn add_to_cell(cell: u32, drop: Drop, peak: f32, weight: f32, is_in_front: bool) {
    let sums = &cell_sums[cell];
    atomicAdd(&sums.thickness, u32(peak * weight * THICKNESS_UNITS + 0.5));
    if !is_in_front && atomicLoad(&sums.spacing) >= bitcast<u32>(drop.spacing) && atomicLoad(&sums.emitter) >= drop.emitter {
        return;
    }
    atomicMax(&sums.spacing, bitcast<u32>(drop.spacing));
    atomicMax(&sums.emitter, drop.emitter | select(0, FRONT, is_in_front));
    if is_in_front {
        let units = ceil(weight * WEIGHT_UNITS);
        let color = vec3u(min(drop.color, vec3f(BRIGHTEST_DROP)) * units + 0.5);
        atomicAdd(&sums.weight, u32(units));
        for (var channel = 0; channel < 3; channel++) {
            atomicAdd(&sums.color[channel], color[channel]);
        }
        atomicAdd(&sums.tilt[0], i32(drop.tilt.x * units));
        atomicAdd(&sums.tilt[1], i32(drop.tilt.y * units));
    }
}

// Into textures, which are quicker to read many times.
@compute @workgroup_size(16, 16)
fn copy_sums(@builtin(global_invocation_id) id: vec3u) {
    let place = vec2i(id.xy);
    if all(place < vec2i(camera.size)) {
        textureStore(distance_output, place, vec4f(distance_of(atomicLoad(&nearest_drops[pixel_index(place)]))));
    }
    if any(place >= cell_counts()) {
        return;
    }
    let sums = &cell_sums[place.y * cell_counts().x + place.x];
    let weight = f32(atomicLoad(&sums.weight));
    let color = vec3f(vec3u(atomicLoad(&sums.color[0]), atomicLoad(&sums.color[1]), atomicLoad(&sums.color[2])));
    let thickness = f32(atomicLoad(&sums.thickness)) / THICKNESS_UNITS;
    let halves = pack_halves(vec4f(select(color / weight, vec3f(-1), weight == 0.0), thickness));
    let tilt = vec2f(vec2i(atomicLoad(&sums.tilt[0]), atomicLoad(&sums.tilt[1]))) / max(weight, 1.0);
    let spacing_and_tilt = ((atomicLoad(&sums.spacing) + 0x8000) & 0xffff0000) | pack4x8snorm(vec4f(tilt, 0, 0));
    textureStore(cell_output, place, vec4u(halves, spacing_and_tilt, atomicLoad(&sums.emitter) & ~FRONT));
}
