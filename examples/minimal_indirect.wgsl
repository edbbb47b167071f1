// All the shaders of minimal_indirect.rs: two in compute that decide what to draw, and two that draw it.

struct Particle {
    position: vec3f,
    size: f32,
    velocity: vec3f,
    mesh: u32,
}

// Where one mesh lies in the shared index and vertex buffers.
struct Mesh {
    index_count: u32,
    first_index: u32,
    base_vertex: i32,
}

// What draw_indexed_indirect reads: 20 bytes, in this order.
struct Record {
    index_count: u32,
    instance_count: atomic<u32>,
    first_index: u32,
    base_vertex: i32, // Signed, unlike its neighbours.
    first_instance: u32, // Must be 0 without INDIRECT_FIRST_INSTANCE, or the draw is dropped.
}

struct Frame {
    clip_from_world: mat4x4f,
    seconds: f32,
}

@group(0) @binding(0) var<uniform> frame: Frame;
@group(0) @binding(1) var<storage, read_write> particles: array<Particle>;
@group(0) @binding(2) var<storage> meshes: array<Mesh>;
@group(0) @binding(3) var<storage, read_write> records: array<Record>;
// A list for each mesh, end to end, and each long enough for every particle: a position and a size.
@group(0) @binding(4) var<storage, read_write> instances: array<vec4f>;

// One thread for each mesh.
@compute @workgroup_size(1)
fn start_records(@builtin(global_invocation_id) id: vec3u) {
    let record = &records[id.x];
    record.index_count = meshes[id.x].index_count;
    record.first_index = meshes[id.x].first_index;
    record.base_vertex = meshes[id.x].base_vertex;
    record.first_instance = 0;
    atomicStore(&record.instance_count, 0);
}

// One thread for each particle.
@compute @workgroup_size(256)
fn step_and_cull(@builtin(global_invocation_id) id: vec3u) {
    let count = arrayLength(&particles);
    if id.x >= count {
        return;
    }
    var particle = particles[id.x];
    particle.velocity -= particle.position * (frame.seconds / pow(length(particle.position), 3.0));
    particle.position += particle.velocity * frame.seconds;
    particles[id.x] = particle;

    // The margin keeps one whose centre is just out of the picture.
    let clip = frame.clip_from_world * vec4f(particle.position, 1);
    if all(abs(clip.xy) < vec2f(clip.w + 4.0 * particle.size)) {
        let place = atomicAdd(&records[particle.mesh].instance_count, 1);
        instances[particle.mesh * count + place] = vec4f(particle.position, particle.size);
    }
}

struct Fragment {
    @builtin(position) clip: vec4f,
    @location(0) corner: vec3f,
    @location(1) color: vec3f,
}

// The first two inputs advance with the index, and the third with the instance.
@vertex
fn place(@location(0) corner: vec3f, @location(1) color: vec3f, @location(2) instance: vec4f) -> Fragment {
    return Fragment(frame.clip_from_world * vec4f(instance.xyz + corner * instance.w, 1), corner, color);
}

@fragment
fn shade(fragment: Fragment) -> @location(0) vec4f {
    let normal = normalize(cross(dpdy(fragment.corner), dpdx(fragment.corner)));
    return vec4f(fragment.color * (0.55 + 0.45 * dot(normal, normalize(vec3f(1, 2, 1)))), 1);
}
