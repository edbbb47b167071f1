// Cuts a sorted list of several meshes into units of one size, so that one draw keeps its order.
//
// A unit has four corners: it is a quad, or one triangle of a mesh with its last corner repeated.

import package::compile::geometry::lods;
import package::gpu::dispatch::{THREADS, Thread, item_of, threads_in_all};
import package::gpu::scan::scan;
import package::render::draw_args::{DrawArgs, draws};
import package::render::instance::listed_instance;
import package::render::mesh_vertex::{Vertex, index_at, vertices};
import package::render::survivor::survivors_listed;
import package::storage::rings::chunk;

const BATCH_UNITS = 64u;

struct Units {
    count: u32,
    shift: u32, // Each shortcut is for 1 << shift units.
    // The first unit of each instance, then the shortcuts, then the first unit of each block of instances.
    words: array<u32>,
}

@if(indexing) @group(0) @binding(25) var<storage, read_write> units: Units;
@if(!indexing) @group(0) @binding(25) var<storage> units: Units;

// A shortcut is the instance that its first unit belongs to. Without them, each vertex would search the whole list.
fn shortcut_index(shortcut: u32) -> u32 {
    return chunk.instance_capacity + shortcut;
}

fn most_shortcuts() -> u32 {
    return chunk.instance_capacity + 2;
}

fn block_index(block: u32) -> u32 {
    return shortcut_index(most_shortcuts()) + block;
}

struct Unit {
    place: u32, // In the list of instances.
    number: u32, // Among that instance's units.
}

fn unit_at(index: u32) -> Unit {
    let shortcut = shortcut_index(index >> units.shift);
    var place = units.words[shortcut];
    if units.shift > 0 {
        place = place_of_unit(index, place, units.words[shortcut + 1]);
    }
    return Unit(place, index - units.words[place]);
}

// The answer lies from `first` to `last`.
fn place_of_unit(index: u32, first: u32, last: u32) -> u32 {
    var place = first;
    for (var count = last - first + 1; count > 1; count -= count / 2) {
        if units.words[place + count / 2] <= index {
            place += count / 2;
        }
    }
    return place;
}

fn indices_of_a_unit(lod: u32) -> u32 {
    return select(3u, 6u, vertices[lods[lod].base_vertex].faces_camera != 0);
}

fn corner_of_unit(lod: u32, number: u32, corner: u32) -> Vertex {
    let mesh = lods[lod];
    let length = indices_of_a_unit(lod);
    let index = mesh.first_index + number * length + select(corner, length - 1, corner == 3);
    return vertices[index_at(index) + u32(mesh.base_vertex)];
}

// A running sum of units over the list takes three passes: within blocks, over the blocks, and within them again.

fn units_of_instance(place: u32) -> u32 {
    if place >= survivors_listed() {
        return 0;
    }
    let lod = listed_instance(place).lod;
    return lods[lod].index_count / indices_of_a_unit(lod);
}

fn block_count() -> u32 {
    return (survivors_listed() + THREADS - 1) / THREADS;
}

@compute @workgroup_size(THREADS)
fn sum_within_blocks(thread: Thread, @builtin(num_workgroups) groups: vec3u) {
    for (var block = thread.group.x; block < block_count(); block += groups.x) {
        let place = block * THREADS + thread.local;
        let scanned = scan(units_of_instance(place), thread.local);
        if place < survivors_listed() {
            units.words[place] = scanned.before;
        }
        if thread.local == 0 {
            units.words[block_index(block)] = scanned.total;
        }
    }
}

// It also writes the list's one draw record.
@compute @workgroup_size(THREADS)
fn sum_over_blocks(@builtin(local_invocation_index) local: u32) {
    let each = (block_count() + THREADS - 1) / THREADS;
    let mine = min(vec2u(local, local + 1) * each, vec2u(block_count()));
    var sum = 0u;
    for (var block = mine.x; block < mine.y; block++) {
        sum += units.words[block_index(block)];
    }
    let scanned = scan(sum, local);
    var before = scanned.before;
    for (var block = mine.x; block < mine.y; block++) {
        let count = units.words[block_index(block)];
        units.words[block_index(block)] = before;
        before += count;
    }
    if local == 0 {
        units.count = scanned.total;
        units.shift = 32 - countLeadingZeros(scanned.total / (most_shortcuts() - 1));
        let batch = lods[chunk.lod_count];
        draws[0] = DrawArgs(batch.index_count, (scanned.total + BATCH_UNITS - 1) / BATCH_UNITS, batch.first_index, 0, 0);
    }
}

@compute @workgroup_size(THREADS)
fn add_block_sums(thread: Thread, @builtin(num_workgroups) groups: vec3u) {
    for (var place = item_of(thread, groups); place < survivors_listed(); place += threads_in_all(groups)) {
        units.words[place] += units.words[block_index(place / THREADS)];
    }
}

@compute @workgroup_size(THREADS)
fn find_shortcuts(thread: Thread, @builtin(num_workgroups) groups: vec3u) {
    let count = select((units.count >> units.shift) + 2, 0u, units.count == 0);
    for (var shortcut = item_of(thread, groups); shortcut < count; shortcut += threads_in_all(groups)) {
        units.words[shortcut_index(shortcut)] = place_of_unit(shortcut << units.shift, 0, survivors_listed() - 1);
    }
}
