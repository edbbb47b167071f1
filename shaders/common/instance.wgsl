// Everything that drawing needs to know about one particle, worked out once rather than for each vertex.

import package::common::camera::camera;
import package::common::particle::{Identity, Life, color_of, rotation_of, size_of};
import package::common::pose::rotate;
import package::common::state::Motion;
import package::common::tables::{COVERS, LIT, has};

struct Body {
    position: vec3f,
    size: f32,
    color: vec4f, // Premultiplied. An additive particle has alpha 0.
    rotation: vec4f,
    lit: bool,
}

// A body in 24 bytes, or 32 with a rotation. A vec3f would pad it.
struct Instance {
    xy: vec2f,
    z: f32,
    size: f32, // Negative if it is lit.
    color: vec2u,
    @if(spin) rotation: vec2u,
}

@if(!scattering) @group(0) @binding(12) var<storage> instances: array<Instance>;
@if(scattering) @group(0) @binding(12) var<storage, read_write> instances: array<Instance>;

const BRIGHTEST = 65504.0;

// These let the compiler drop what a pass never meets.
@if(quads) const HAS_QUADS = true;
@if(!quads) const HAS_QUADS = false;
@if(solids) const HAS_SOLIDS = true;
@if(!solids) const HAS_SOLIDS = false;

fn bounding_radius(size: f32, is_quad: bool) -> f32 {
    return size * select(0.5, 0.7072, is_quad);
}

fn body_at(motion: Motion, particle: Identity, life: Life, is_quad: bool) -> Body {
    let color = color_of(particle, life, motion.velocity);
    let premultiplied = vec4f(min(color.rgb * color.a, vec3f(BRIGHTEST)), select(0.0, color.a, has(particle.emitter, COVERS)));
    let rotation = rotation_of(particle, life, is_quad);
    return Body(motion.position, size_of(particle, life, motion.velocity), premultiplied, rotation, has(particle.emitter, LIT));
}

fn pack_instance(body: Body) -> Instance {
    var instance: Instance;
    instance.xy = body.position.xy;
    instance.z = body.position.z;
    instance.size = select(body.size, -body.size, body.lit);
    instance.color = vec2u(pack2x16float(body.color.rg), pack2x16float(body.color.ba));
    @if(spin) {
        instance.rotation = vec2u(pack2x16snorm(body.rotation.xy), pack2x16snorm(body.rotation.zw));
    }
    return instance;
}

fn unpack_instance(instance: Instance) -> Body {
    let color = vec4f(unpack2x16float(instance.color.x), unpack2x16float(instance.color.y));
    var body = Body(vec3f(instance.xy, instance.z), abs(instance.size), color, vec4f(0, 0, 0, 1), instance.size < 0.0);
    @if(spin) {
        body.rotation = vec4f(unpack2x16snorm(instance.rotation.x), unpack2x16snorm(instance.rotation.y));
    }
    return body;
}

struct Vertex {
    @location(0) position: vec3f,
    @location(1) faces_camera: u32,
    @location(2) normal: vec3f, // Zero where triangles are shaded flat.
    @location(3) texture: u32, // Counted from 1.
    @location(4) uv: vec2f,
    @location(5) color: vec2u,
}

// Turns a mesh's position or normal to the way that it points in the world.
fn orient(body: Body, vector: vec3f, faces_camera: bool) -> vec3f {
    var turned = vector;
    @if(spin) {
        turned = rotate(body.rotation, vector);
    }
    let on_camera = HAS_QUADS && (faces_camera || !HAS_SOLIDS);
    return select(turned, mat3x3f(camera.right, camera.up, camera.back) * turned, on_camera);
}
