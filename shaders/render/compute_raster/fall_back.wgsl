// Compositing opaque pixels has a cost that a few small meshes do not repay. The cull adds up their
// triangles, and if there are too few, they go back to the indirect draws in the same frame.

import package::compile::geometry::lods;
import package::gpu::dispatch::{THREADS, Thread, item_of, threads_in_all};
import package::render::camera::camera;
import package::render::survivor::{
    ROUTE_COMPUTE, indirect_route, rerouted, route_of, slot_of, survivors, survivors_listed,
};

fn has_enough_triangles() -> bool {
    const PIXELS_PER_TRIANGLE = 5.0;

    @if(culling) let count = atomicLoad(&survivors.small_triangles);
    @if(!culling) let count = survivors.small_triangles;
    return f32(count) * PIXELS_PER_TRIANGLE >= camera.size.x * camera.size.y;
}

fn count_small_mesh(lod: u32) {
    if !has_enough_triangles() {
        atomicAdd(&survivors.small_triangles, lods[lod].index_count / 3);
    }
}

@compute @workgroup_size(THREADS)
fn fall_back(thread: Thread, @builtin(num_workgroups) groups: vec3u) {
    let count = select(survivors_listed(), 0u, has_enough_triangles());
    for (var index = item_of(thread, groups); index < count; index += threads_in_all(groups)) {
        let word = survivors.list[index];
        if route_of(word) == ROUTE_COMPUTE {
            survivors.list[index] = rerouted(word, indirect_route(slot_of(word)));
        }
    }
}
