// Everything that drawing needs to know about one particle, worked out once rather than for each vertex.

import package::render::camera::camera;
import package::scene::pose::{NO_ROTATION, rotate};

// A quad that does not simply face the camera: one end of it, and the other. Trails are rows of these.
struct Strip {
    reach: vec3f, // From its centre to its far end. For a mesh, its stretch.
    near_side: vec3f, // From the middle of each end to its corner.
    far_side: vec3f,
    far_color: vec4f,
    along: vec2f, // The texture's v at each end.
}

struct Body {
    position: vec3f,
    size: f32,
    color: vec4f, // Premultiplied. An additive particle has alpha 0.
    rotation: vec4f,
    lit: bool,
    look: u32,
    frame: f32,
    is_strip: bool,
    strip: Strip,
}

// A body in 24 bytes, and more only for what its pool uses. A vec3f would pad it.
struct Instance {
    xy: vec2f,
    z: f32,
    size: f32, // Negative if it is lit.
    color: vec2u,
    @if(spin || strips) rotation: vec2u, // Or a strip's near side.
    @if(styled || strips) look: u32,
    @if(styled || strips) frame: f32,
    @if(strips) reach: array<f32, 4>,
    @if(strips) far_side: vec2u,
    @if(strips) far_color: vec2u,
}

@if(!scattering) @group(0) @binding(12) var<storage> instances: array<Instance>;
@if(scattering) @group(0) @binding(12) var<storage, read_write> instances: array<Instance>;

const BRIGHTEST = 65504.0;

// These let the compiler drop what a pass never meets.
@if(quads) const HAS_QUADS = true;
@if(!quads) const HAS_QUADS = false;
@if(solids) const HAS_SOLIDS = true;
@if(!solids) const HAS_SOLIDS = false;

fn radius_of(body: Body, is_quad: bool) -> f32 {
    @if(strips)
    if body.is_strip {
        let sides = max(length(body.strip.near_side), length(body.strip.far_side));
        return length(body.strip.reach) + select(0.5 * body.size, sides, is_quad);
    }
    return body.size * select(0.5, 0.7072, is_quad);
}

fn pack_halves(numbers: vec4f) -> vec2u {
    return vec2u(pack2x16float(numbers.xy), pack2x16float(numbers.zw));
}

fn unpack_halves(words: vec2u) -> vec4f {
    return vec4f(unpack2x16float(words.x), unpack2x16float(words.y));
}

fn pack_instance(body: Body, is_quad: bool) -> Instance {
    var instance: Instance;
    instance.xy = body.position.xy;
    instance.z = body.position.z;
    instance.size = select(body.size, -body.size, body.lit);
    instance.color = pack_halves(body.color);
    @if(spin || strips) {
        instance.rotation = vec2u(pack2x16snorm(body.rotation.xy), pack2x16snorm(body.rotation.zw));
    }
    @if(styled || strips) {
        instance.look = body.look;
        instance.frame = body.frame;
    }
    @if(strips) {
        let strip = body.strip;
        instance.reach = array(strip.reach.x, strip.reach.y, strip.reach.z, f32(body.is_strip));
        if body.is_strip && is_quad {
            instance.rotation = pack_halves(vec4f(strip.near_side, strip.along.x));
            instance.far_side = pack_halves(vec4f(strip.far_side, strip.along.y));
            instance.far_color = pack_halves(strip.far_color);
        }
    }
    return instance;
}

fn unpack_instance(instance: Instance) -> Body {
    var body: Body;
    body.position = vec3f(instance.xy, instance.z);
    body.size = abs(instance.size);
    body.color = unpack_halves(instance.color);
    body.rotation = NO_ROTATION;
    body.lit = instance.size < 0.0;
    @if(spin) {
        body.rotation = vec4f(unpack2x16snorm(instance.rotation.x), unpack2x16snorm(instance.rotation.y));
    }
    @if(styled) {
        body.look = instance.look;
        body.frame = instance.frame;
    }
    @if(strips) {
        let near = unpack_halves(instance.rotation);
        let far = unpack_halves(instance.far_side);
        let reach = vec3f(instance.reach[0], instance.reach[1], instance.reach[2]);
        body.is_strip = instance.reach[3] != 0.0;
        body.strip = Strip(reach, near.xyz, far.xyz, unpack_halves(instance.far_color), vec2f(near.w, far.w));
    }
    return body;
}

struct Vertex {
    @location(0) position: vec3f,
    @location(1) faces_camera: u32,
    @location(2) normal: vec3f, // Zero where triangles are shaded flat.
    @location(3) texture: u32, // Its place in the atlas, or 0.
    @location(4) uv: vec2f,
    @location(5) color: vec2u,
}

fn is_quad_vertex(vertex: Vertex) -> bool {
    return HAS_QUADS && (vertex.faces_camera != 0 || !HAS_SOLIDS);
}

// Premultiplied.
fn color_of_vertex(vertex: Vertex) -> vec4f {
    let color = vec4f(unpack2x16unorm(vertex.color.x), unpack2x16unorm(vertex.color.y));
    @if(opaque) return vec4f(color.rgb, 1);
    @if(!opaque) return vec4f(color.rgb * color.a, color.a);
}

// Turns a mesh's position or normal to the way that it points in the world.
fn orient(body: Body, vector: vec3f, is_quad: bool) -> vec3f {
    var turned = vector;
    @if(spin) {
        turned = rotate(body.rotation, vector);
    }
    return select(turned, mat3x3f(camera.right, camera.up, camera.back) * turned, is_quad);
}
