// A pool's meshes, and where their levels of detail lie. A LOD is one level of one mesh.

struct MeshLevels {
    errors: array<vec4f, 2>, // For each level, as a share of the particle's size. Huge past the last.
    first_lod: u32,
    count: u32,
    first_computable: u32, // The finest level that one thread can draw in good time.
    largest_size: f32, // Of any particle with this mesh.
    kind: u32,
    number: u32, // Among the meshes of all pools.
    least_bias: f32, // The lowest `sort_bias` in the pool, or 0.
    extent: f32, // The diameter of its bounding sphere, as a share of the particle's size.
}

const MESH_SOLID = 0u;
const MESH_QUAD = 1u;
const MESH_UPRIGHT = 2u; // A cylinder or a cone, which is aimed and spun by its +Y, and not its +Z.

const MOST_MESHES = 1024;

@group(0) @binding(14) var<uniform> meshes: array<MeshLevels, MOST_MESHES>;

// Where one level of one mesh lies in the shared index and vertex buffers.
struct MeshRange {
    index_count: u32,
    first_index: u32,
    base_vertex: i32,
}

// After the last LOD comes a batch of units.
@group(0) @binding(19) var<storage> lods: array<MeshRange>;
