// Cuts each mesh's record into equal parts that use first_instance, to give multi-draw something to save.

struct Record {
    index_count: u32,
    instance_count: u32,
    first_index: u32,
    base_vertex: i32,
    first_instance: u32,
}

override PARTICLES: u32;

@group(0) @binding(0) var<storage> whole: array<Record>;
@group(0) @binding(1) var<storage, read_write> parts: array<Record>;

// One thread for each part in x, and for each mesh in y.
@compute @workgroup_size(1)
fn split(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) size: vec3u) {
    var record = whole[id.y];
    let range = (id.x + vec2u(0, 1)) * record.instance_count / size.x;
    record.first_instance = id.y * PARTICLES + range.x;
    record.instance_count = range.y - range.x;
    parts[id.y * size.x + id.x] = record;
}
