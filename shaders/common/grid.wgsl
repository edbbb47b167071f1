// Finds a thread's item in a dispatch that is too long for one dimension.

const THREADS = 256u;

struct Thread {
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_index) local: u32,
}

// A thread that takes several items goes on in steps of this many.
fn threads_in_all(thread: Thread) -> u32 {
    return thread.groups.x * thread.groups.y * THREADS;
}

fn item_of(thread: Thread) -> u32 {
    return (thread.group.y * thread.groups.x + thread.group.x) * THREADS + thread.local;
}
