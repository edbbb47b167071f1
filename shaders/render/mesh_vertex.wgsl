// A vertex of a mesh, as the vertex buffer holds it.

import package::render::instance::{HAS_MESHES, HAS_QUADS};

struct Vertex {
    @location(0) position: vec3f,
    @location(1) faces_camera: u32,
    @location(2) normal: vec3f, // Zero where triangles are shaded flat.
    @location(3) texture: u32, // Its cell in the atlas, or 0.
    @location(4) uv: vec2f,
    @location(5) color: vec2u,
}

// The `texture` of a vertex that takes its emitter's sprite.
const WEARS_SPRITE = 0xffffffffu;

// The `faces_camera` of the first corner of an outline. The others count on from it.
const OUTLINE_CORNER = 2u;

fn is_quad_vertex(vertex: Vertex) -> bool {
    return HAS_QUADS && (vertex.faces_camera != 0 || !HAS_MESHES);
}

// As the quad's mesh has it. The four go round anticlockwise from the bottom left.
fn square_corner(corner: u32) -> Vertex {
    var vertex: Vertex;
    vertex.position = vec3f(select(vec2f(-0.5), vec2f(0.5), vec2(corner == 1 || corner == 2, corner >= 2)), 0);
    vertex.faces_camera = 1;
    return vertex;
}

// Premultiplied.
fn color_of_vertex(vertex: Vertex) -> vec4f {
    let color = vec4f(unpack2x16unorm(vertex.color.x), unpack2x16unorm(vertex.color.y));
    @if(opaque) return vec4f(color.rgb, 1);
    @if(!opaque) return vec4f(color.rgb * color.a, color.a);
}

const FEW_VERTICES = 1024;

// The vertex and index buffers, for shaders that read them for themselves. The number is high because lavapipe 22
// can crash if a shader branches on any but its first three uniforms, and `tile_settings` must be among those.
@if(few_vertices) @group(0) @binding(52) var<uniform> vertices: array<Vertex, FEW_VERTICES>;
@if(!few_vertices) @group(0) @binding(52) var<storage> vertices: array<Vertex>;
@group(0) @binding(30) var<storage> indices: array<u32>;

fn index_at(place: u32) -> u32 {
    @if(short_indices) return extractBits(indices[place / 2], place % 2 * 16, 16);
    @if(!short_indices) return indices[place];
}
