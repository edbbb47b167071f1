// Fills the grid: `gather_entries`, then the sort, `lay_out` and `find_starts`.

import package::compile::tables::tables;
import package::compile::traits::{FEELS, LIQUID, has};
import package::gpu::dispatch::{THREADS, Thread, item_of};
import package::gpu::sort::{DROPPED, Pairs};
import package::simulate::neighbors::grid::{
    EXACT_UP_TO, bucket_of, cell_of, exchange, grid, grid_anchor, grid_shape, group_of, sorted_entries, squeeze_cell,
    store_pair,
};
import package::simulate::overruns::{SAMPLED_NEIGHBORS, count_overrun};
import package::storage::particle::{carried, identify, lives_on};
import package::storage::rings::{chunk, rings};
import package::storage::state::{SQUEEZE, load_number, pack_vector};

// The sort's input: for each place, its bucket and itself.
@group(0) @binding(66) var<storage, read_write> unsorted_entries: Pairs;
@group(0) @binding(69) var<storage, read_write> fullest: atomic<u32>;

@compute @workgroup_size(THREADS)
fn gather_entries(thread: Thread, @builtin(num_workgroups) groups: vec3u) {
    let particle = identify(chunk.first_stepped + item_of(thread, groups));
    let place = chunk.first_place + particle.slot;
    var bucket = DROPPED;
    if has(particle.emitter, FEELS) && lives_on(particle) {
        var motion = carried(particle);
        motion.position += particle.anchor - grid_anchor(particle.ring);
        // As with other forces, pressure that is read halfway along adds no energy.
        if has(particle.emitter, LIQUID) {
            motion.position += motion.velocity * (0.5 * tables.emitters[particle.emitter].step_seconds);
            store_pair(squeeze_cell(place), vec2f(load_number(SQUEEZE, particle.slot), load_number(SQUEEZE + 1, particle.slot)));
        }
        exchange[place] = array(pack_vector(motion.position, particle.ring), pack_vector(motion.velocity, particle.birth.x));
        bucket = bucket_of(group_of(particle.ring), cell_of(particle.ring, motion.position));
    }
    unsorted_entries.list[place] = vec2u(bucket, place);
}

@compute @workgroup_size(THREADS)
fn lay_out(thread: Thread, @builtin(num_workgroups) groups: vec3u) {
    let index = item_of(thread, groups);
    if index < sorted_entries.count {
        let halves = exchange[sorted_entries.list[index].y];
        grid[index] = halves[0];
        grid[grid_shape.places + index] = halves[1];
    }
}

// Each thread searches for four buckets, so nothing has to be cleared, and a long gap is no one's burden.
@compute @workgroup_size(THREADS)
fn find_starts(thread: Thread, @builtin(num_workgroups) groups: vec3u) {
    let bucket = 4 * item_of(thread, groups);
    if bucket > grid_shape.buckets {
        return;
    }
    let first = first_from(bucket, 0, sorted_entries.count);
    var end = first;
    if first < sorted_entries.count && sorted_entries.list[first].x < bucket + 4 {
        end = first_from(bucket + 4, first, sorted_entries.count);
    }
    let middle = first_from(bucket + 2, first, end);
    let starts = vec4u(first, first_from(bucket + 1, first, middle), middle, first_from(bucket + 3, middle, end));
    grid[2 * grid_shape.places + bucket / 4] = starts;

    let counts = vec4u(starts.yzw, end) - starts;
    let most = max(max(counts.x, counts.y), max(counts.z, counts.w));
    if most > 0 && most > atomicLoad(&fullest) {
        atomicMax(&fullest, most);
    }
    for (var index = 0; index < 4; index++) {
        if counts[index] > EXACT_UP_TO {
            count_overrun(SAMPLED_NEIGHBORS, rings[grid[starts[index]].w].plan.emitter, counts[index]);
        }
    }
}

// The first entry in a range that is in this bucket or a later one.
fn first_from(bucket: u32, first: u32, end: u32) -> u32 {
    var range = vec2u(first, end);
    while range.x < range.y {
        let middle = (range.x + range.y) / 2;
        range = select(vec2u(range.x, middle), vec2u(middle + 1, range.y), sorted_entries.list[middle].x < bucket);
    }
    return range.x;
}
