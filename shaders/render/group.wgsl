// Groups the survivors by bin into one list of instances: count, then `draw_args`, then scatter.
//
// The CPU does not know how many survivors there are, so a fixed number of workgroups share them out.

import package::gpu::dispatch::{THREADS, Thread};
import package::gpu::half_floats::pack_halves;
@if(false_color) import package::render::false_color::in_false_color;
import package::render::instance::{instances, is_quad_mesh, pack_instance};
import package::render::light::volume::{fill_patch, is_volume};
import package::render::motion::{travel_in_frame, travels};
import package::render::survivor::{
    ROUTE_LATE, bin_of, bins, in_tier, instance_of, level_of, mesh_drawn, route_of, slot_of, survivors, survivors_listed,
    tier_of,
};
import package::storage::particle::identify;

const NO_BIN = 0xffffffffu;

@compute @workgroup_size(THREADS)
fn count(thread: Thread, @builtin(num_workgroups) groups: vec3u) {
    for (var first = thread.group.x * THREADS; first < survivors_listed(); first += groups.x * THREADS) {
        claim(bin_at(first + thread.local), thread.local);
    }
}

@compute @workgroup_size(THREADS)
fn scatter(thread: Thread, @builtin(num_workgroups) groups: vec3u) {
    for (var first = thread.group.x * THREADS; first < survivors_listed(); first += groups.x * THREADS) {
        let index = first + thread.local;
        let bin = bin_at(index);
        // A sorted list keeps its order. If it has one mesh, that is the order of its bins.
        @if(sorted || one_bin) let place = index;
        @if(!sorted && !one_bin) let place = claim(bin, thread.local);
        if bin != NO_BIN {
            let particle = identify(slot_of(word_at(index)));
            var instance = instance_of(particle);
            @if(mixed) {
                instance.lod = bin;
            }
            @if(false_color) {
                instance = in_false_color(instance, mesh_drawn(particle), level_of(word_at(index)), route_of(word_at(index)));
            }
            @if(volumes)
            if is_volume(instance) && is_quad_mesh(mesh_drawn(particle)) {
                fill_patch(&instance);
            }
            @if(glass) { instance.color = vec4f(vec4u(particle.emitter % 1024, particle.emitter / 1024, 0, 0)); }
            @if(moving) { travels[place] = pack_halves(vec4f(travel_in_frame(particle), 0)); }
            instances[place] = pack_instance(instance, is_quad_mesh(mesh_drawn(particle)));
        }
    }
}

fn word_at(index: u32) -> u32 {
    @if(sorted) return survivors.list[index].y;
    @if(!sorted) return survivors.list[index];
}

// The survivor's bin, if it belongs to this phase.
fn bin_at(index: u32) -> u32 {
    if index >= survivors_listed() {
        return NO_BIN;
    }
    let word = word_at(index);
    @if(late) let due = route_of(word) == ROUTE_LATE;
    @if(!late) let due = route_of(word) < ROUTE_LATE;
    if !due {
        return NO_BIN;
    }
    return in_tier(bin_of(word), tier_of(word));
}

var<workgroup> claimed: array<atomic<u32>, THREADS>;
var<workgroup> first_places: array<u32, THREADS>;

// Takes the next number from a bin. A million atomics on one address would queue up, so a workgroup
// pools its claims on the first bins. Any others share the claims among many addresses.
fn claim(bin: u32, local: u32) -> u32 {
    atomicStore(&claimed[local], 0);
    workgroupBarrier();
    var place = 0u;
    if bin < THREADS {
        place = atomicAdd(&claimed[bin], 1);
    } else if bin != NO_BIN {
        place = atomicAdd(&bins[bin].next, 1);
    }
    workgroupBarrier();
    let pooled = atomicLoad(&claimed[local]);
    if pooled > 0 {
        first_places[local] = atomicAdd(&bins[local].next, pooled);
    }
    workgroupBarrier();
    if bin < THREADS {
        place += first_places[bin];
    }
    return place;
}
