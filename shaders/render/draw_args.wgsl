// Turns each bin's count into one drawIndexedIndirect record, and a place in the list of instances.

import package::compile::geometry::lods;
import package::gpu::dispatch::THREADS;
import package::gpu::scan::scan;
import package::render::survivor::{ROUTE_COMPUTE, ROUTE_EARLY, ROUTE_LATE, bins, in_tier, survivors_listed, top_tier};
import package::storage::rings::chunk;

struct DrawArgs {
    index_count: u32,
    instance_count: u32,
    first_index: u32,
    base_vertex: i32, // Signed, unlike its neighbours.
    first_instance: u32, // Must be 0 without INDIRECT_FIRST_INSTANCE, or the draw is dropped.
}

// One for each bin.
@group(0) @binding(20) var<storage, read_write> draws: array<DrawArgs>;

@compute @workgroup_size(THREADS)
fn write_draw_args(@builtin(local_invocation_index) local: u32) {
    @if(!late) let phase = vec2u(ROUTE_EARLY, ROUTE_COMPUTE + 1) * chunk.lod_count;
    @if(late) let phase = vec2u(ROUTE_LATE, ROUTE_LATE + 1) * chunk.lod_count;
    var listed = 0u;
    @if(late) {
        listed = bins[phase.x - 1].start + bins[phase.x - 1].count;
    }

    for (var first = phase.x; first < phase.y; first += THREADS) {
        let bin = first + local;
        var count = 0u;
        if bin < phase.y {
            @if(!one_bin) { count = counted_in(bin); }
            @if(one_bin) { count = select(0u, survivors_listed(), bin == 0); }
        }
        let scanned = scan(count, local);
        if bin < phase.y {
            write_record(bin, listed + scanned.before, count);
        }
        listed += scanned.total;
    }
}

fn counted_in(bin: u32) -> u32 {
    var count = 0u;
    for (var tier = 0u; tier <= top_tier(); tier++) {
        count += atomicLoad(&bins[in_tier(bin, tier)].next);
    }
    return count;
}

fn write_record(bin: u32, start: u32, count: u32) {
    var next = start;
    for (var above = 0u; above <= top_tier(); above++) {
        next += atomicExchange(&bins[in_tier(bin, top_tier() - above)].next, next);
    }
    bins[bin].start = start;
    bins[bin].count = count;

    let mesh = lods[bin % chunk.lod_count];
    @if(first_instance) let first_instance = start;
    // Only compute reads the records of its own route.
    @if(!first_instance) let first_instance = select(0u, start, bin / chunk.lod_count == ROUTE_COMPUTE);
    draws[bin] = DrawArgs(mesh.index_count, count, mesh.first_index, mesh.base_vertex, first_instance);
}
