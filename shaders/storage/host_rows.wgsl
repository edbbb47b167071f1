// What the CPU writes at the end of the tables while effects play: the world's rows, spawn requests, and then parameters.

import package::compile::curves::value_at;
import package::compile::tables::all_tables;
import package::scene::pose::Pose;

const WIND_ROW = 0u;
const SCENE_ORIGIN_ROW = 1u; // Where shifts have taken the main scene's origin.
const FIRST_COLLIDER_ROW = 2u; // Each of the host's has the four rows of an actor's state, at the moment of the picture.
const FIRST_REQUEST_ROW = 130u;

// Births from code. The last of them is at `pose`, and the others lead up to it.
struct SpawnRequest {
    pose: Pose,
    velocity: vec3f,
    interval: f32,
    age: f32, // Of the last, at the moment of the picture.
    through: u32, // Births in this request and the ring's earlier ones.
    stands_in: u32, // 1 if the pose is the emitter's, or 0 if it is the effect's.
    is_instant: u32, // 1 for a move that took no time. Its velocity only spreads the births, and is not passed on.
}

fn request_at(index: u32) -> SpawnRequest {
    const ROWS_EACH = 4u;

    let first = FIRST_REQUEST_ROW + ROWS_EACH * index;
    let rotation = host_vector(first);
    let place = host_vector(first + 1);
    let motion = host_vector(first + 2);
    let rest = all_tables.host_rows[first + 3];
    return SpawnRequest(Pose(rotation, place.xyz, place.w), motion.xyz, motion.w, bitcast<f32>(rest.x), rest.y, rest.z, rest.w);
}

fn host_vector(row: u32) -> vec4f {
    return bitcast<vec4f>(all_tables.host_rows[row]);
}

// What a curve over time and a parameter multiply a value by.
//
// `factor` has the curve's first keyframe, and then its count, the parameter's place plus 1, and a bit if that has an alpha.
fn factor_at(factor: vec2u, seconds: f32, first_parameter: u32) -> vec4f {
    var product = vec4f(1);
    let keyframes = factor.y & 0xffff;
    if keyframes != 0 {
        product = value_at(vec2u(factor.x, keyframes), seconds);
    }
    let parameter = extractBits(factor.y, 16, 8);
    if parameter != 0 {
        let given = host_vector(first_parameter + parameter - 1);
        product *= vec4f(given.rgb, select(1.0, given.a, factor.y >> 31 != 0));
    }
    return product;
}
