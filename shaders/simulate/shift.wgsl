// Moves every particle with the world's origin. Only anchors change, so no precision is lost.

import package::compile::traits::{LOCAL, has};
import package::gpu::dispatch::{THREADS, Thread, item_of};
import package::simulate::host_inputs::host_inputs;
import package::storage::particle::{IN_NO_RING, identify};
import package::storage::state::{ANCHOR, VELOCITY, load_vector, store_vector};
import package::storage::trail::{END_ANCHOR_POINT, is_segment, number_of};

@compute @workgroup_size(THREADS)
fn shift_anchors(thread: Thread, @builtin(num_workgroups) groups: vec3u) {
    let particle = identify(item_of(thread, groups));
    // A local particle's anchor follows its emitter's.
    if particle.younger == IN_NO_RING || (has(particle.emitter, LOCAL) && !is_segment(particle)) {
        return;
    }
    let offset = host_inputs[particle.slot % 2].shift;
    store_vector(ANCHOR, particle.slot, load_vector(ANCHOR, particle.slot) + offset);
    if is_segment(particle) && number_of(particle) == END_ANCHOR_POINT {
        store_vector(VELOCITY, particle.slot, load_vector(VELOCITY, particle.slot) + offset);
    }
}
