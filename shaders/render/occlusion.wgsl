// Tests opaque survivors against the depth pyramid of what is drawn so far.

import package::gpu::dispatch::{THREADS, Thread, item_of, threads_in_all};
import package::render::camera::camera;
import package::render::instance::{is_quad_mesh, radius_of};
import package::render::pyramid::is_covered;
import package::render::survivor::{
    ROUTE_COMPUTE, ROUTE_HELD, ROUTE_LATE, hidden, instance_of, mesh_drawn, rerouted, route_of, slot_of, survivors,
    survivors_listed,
};
import package::storage::particle::identify;

// Notes who is hidden, for the next frame, and sends those that were wrongly held back to the late draws.
@compute @workgroup_size(THREADS)
fn test_occlusion(thread: Thread, @builtin(num_workgroups) groups: vec3u) {
    for (var index = item_of(thread, groups); index < survivors_listed(); index += threads_in_all(groups)) {
        let word = survivors.list[index];
        if route_of(word) == ROUTE_COMPUTE {
            continue;
        }
        let slot = slot_of(word);
        let particle = identify(slot);
        let instance = instance_of(particle);
        let radius = radius_of(instance, is_quad_mesh(mesh_drawn(particle)));
        let is_hidden = is_covered(instance.position, radius, camera.edge_margin);

        let held = route_of(word) == ROUTE_HELD;
        if is_hidden != held {
            atomicXor(&hidden[slot / 32], 1u << (slot % 32));
        }
        if held && !is_hidden {
            survivors.list[index] = rerouted(word, ROUTE_LATE);
        }
    }
}
