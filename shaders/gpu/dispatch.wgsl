// Finds a thread's item in a dispatch that is too long for one dimension.
//
// `groups` is `num_workgroups`, which each entry point takes as an argument of its own. DirectX 12 has no such
// built-in, and naga supplies it only inside an entry point: in a struct that is passed on, it holds the group's id.

const THREADS = 256u;

struct Thread {
    @builtin(workgroup_id) group: vec3u,
    @builtin(local_invocation_index) local: u32,
}

// A thread that takes several items goes on in steps of this many.
fn threads_in_all(groups: vec3u) -> u32 {
    return groups.x * groups.y * THREADS;
}

fn item_of(thread: Thread, groups: vec3u) -> u32 {
    return (thread.group.y * groups.x + thread.group.x) * THREADS + thread.local;
}
