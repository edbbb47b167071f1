// What the CPU writes at the end of the tables while effects play: spawn requests, and then parameters.

import package::compile::tables::all_tables;
import package::scene::pose::Pose;

// Births from code. The last of them is at `pose`, and the others lead up to it.
struct SpawnRequest {
    pose: Pose,
    velocity: vec3f,
    interval: f32,
    age: f32, // Of the last, at the moment of the picture.
    through: u32, // Births in this request and the ring's earlier ones.
    stands_in: u32, // 1 if the pose is the emitter's, or 0 if it is the effect's.
}

fn request_at(index: u32) -> SpawnRequest {
    const ROWS_EACH = 4u;

    let rotation = host_vector(ROWS_EACH * index);
    let place = host_vector(ROWS_EACH * index + 1);
    let motion = host_vector(ROWS_EACH * index + 2);
    let rest = all_tables.host_rows[ROWS_EACH * index + 3];
    return SpawnRequest(Pose(rotation, place.xyz, place.w), motion.xyz, motion.w, bitcast<f32>(rest.x), rest.y, rest.z);
}

fn host_vector(row: u32) -> vec4f {
    return bitcast<vec4f>(all_tables.host_rows[row]);
}
