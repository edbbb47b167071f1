// Bends a mesh by its joints. Bevy does that in its vertex shaders, and keeps no result.

struct Vertex {
    position: vec4f,
    joints: vec4u,
    weights: vec4f,
}

@group(0) @binding(0) var<storage> vertices: array<Vertex>;
@group(0) @binding(1) var<storage> joints: array<mat4x4f>;
@group(0) @binding(2) var<storage, read_write> positions: array<vec4f>;

@compute @workgroup_size(256)
fn skin(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= arrayLength(&vertices) {
        return;
    }
    let vertex = vertices[id.x];
    var position = vec4f();
    for (var index = 0; index < 4; index++) {
        position += joints[vertex.joints[index]] * vertex.position * vertex.weights[index];
    }
    positions[id.x] = position;
}
