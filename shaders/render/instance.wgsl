// Everything that drawing needs to know about one particle, worked out once rather than for each vertex.

import package::compile::geometry::{MESH_QUAD, meshes};
import package::compile::materials::{MATERIAL_DETAILED, material_at};
import package::gpu::half_floats::{pack_halves, unpack_halves};
import package::render::camera::camera;
import package::scene::pose::{NO_ROTATION, rotate};

// A quad that does not simply face the camera: one end of it, and the other. Trails are rows of these.
struct Axes {
    reach: vec3f, // From its centre to its far end. For a mesh, its stretch.
    near_side: vec3f, // From the middle of each end to its corner.
    far_side: vec3f,
    far_color: vec4f,
    along: vec2f, // Only for trails and ribbons: the texture's v at each end.
}

struct Instance {
    position: vec3f,
    size: f32,
    scale: vec3f, // Of each of its own axes, as a share of its size. The largest that shows is 1.
    color: vec4f, // Premultiplied. An additive particle has alpha 0.
    rotation: vec4f,
    lit: bool,
    material: u32,
    frame: f32,
    lod: u32, // Only in a mixed list.
    seed: u32, // Eight random bits.
    has_axes: bool,
    axes: Axes,
    place: u32, // In its list, once it is in one.
    life: LifeSoFar,
    program: ProgramInputs,
    // For a volume: see `light/volume.wgsl`.
    light_patch: u32,
    light_shares: array<u32, 6>,
    glow: vec3f,
}

// What a detailed material needs of a particle's life.
struct LifeSoFar {
    age: f32,
    lifetime: f32,
    seed: f32,
    dissolved: f32,
}

// And what a `shade` needs besides.
struct ProgramInputs {
    custom: array<f32, 4>,
    step: u32,
    step_seconds: f32,
    rewind: f32,
    first_parameter: u32,
}

// An instance in 24 bytes, and more only for what its pool uses. A vec3f would pad it.
struct PackedInstance {
    xy: vec2f,
    z: f32,
    size: f32, // Negative if it is lit.
    color: vec2u,
    @if(spin || axes) rotation: vec2u, // Or the near side of its axes.
    @if(materials || axes || mixed) material: u32, // In 11 bits, below 13 of LOD and the seed.
    @if(materials || axes || mixed) frame: f32,
    @if(axes) reach: array<f32, 4>,
    @if(axes) far_side: vec2u,
    @if(axes) far_color: vec2u,
    @if(shaped) scale: vec2u,
    @if(details) life: LifeSoFar,
    @if(own_shading) program: ProgramInputs,
    @if(volumes) @size(8) light_patch: u32,
    @if(light_maps) light_shares: array<u32, 6>,
    @if(light_maps) glow: vec2u,
}

@if(!scattering) @group(0) @binding(12) var<storage> instances: array<PackedInstance>;
@if(scattering) @group(0) @binding(12) var<storage, read_write> instances: array<PackedInstance>;

// These let the compiler drop what a pass never meets.
@if(quads) const HAS_QUADS = true;
@if(!quads) const HAS_QUADS = false;
@if(meshes) const HAS_MESHES = true;
@if(!meshes) const HAS_MESHES = false;

fn is_quad_mesh(mesh: u32) -> bool {
    return HAS_QUADS && (!HAS_MESHES || meshes[mesh].kind == MESH_QUAD);
}

// From a decal's quad to either end of its box.
fn decal_reach(instance: Instance) -> f32 {
    return 0.5 * instance.size * instance.scale.z;
}

fn radius_of(instance: Instance, is_quad: bool) -> f32 {
    @if(axes)
    if instance.has_axes {
        let sides = max(length(instance.axes.near_side), length(instance.axes.far_side));
        @if(decals) return length(vec3f(sides, length(instance.axes.reach), decal_reach(instance)));
        @if(!decals) return length(instance.axes.reach) + select(0.5 * instance.size, sides, is_quad);
    }
    return instance.size * select(0.5, 0.7072, is_quad);
}

fn pack_instance(instance: Instance, is_quad: bool) -> PackedInstance {
    var packed: PackedInstance;
    packed.xy = instance.position.xy;
    packed.z = instance.position.z;
    packed.size = select(instance.size, -instance.size, instance.lit);
    packed.color = pack_halves(instance.color);
    @if(spin || axes) {
        packed.rotation = vec2u(pack2x16snorm(instance.rotation.xy), pack2x16snorm(instance.rotation.zw));
    }
    @if(materials || axes || mixed) {
        packed.material = instance.material | (instance.lod << 11) | (instance.seed << 24);
        packed.frame = instance.frame;
    }
    @if(axes) {
        let axes = instance.axes;
        packed.reach = array(axes.reach.x, axes.reach.y, axes.reach.z, f32(instance.has_axes));
        if instance.has_axes && is_quad {
            packed.rotation = pack_halves(vec4f(axes.near_side, axes.along.x));
            packed.far_side = pack_halves(vec4f(axes.far_side, axes.along.y));
            packed.far_color = pack_halves(axes.far_color);
        }
    }
    @if(shaped) {
        packed.scale = pack_halves(vec4f(instance.scale, 0));
    }
    @if(details) { packed.life = instance.life; }
    @if(own_shading) { packed.program = instance.program; }
    @if(volumes) { packed.light_patch = instance.light_patch; }
    @if(light_maps) {
        packed.light_shares = instance.light_shares;
        packed.glow = pack_halves(vec4f(instance.glow, 0));
    }
    return packed;
}

fn listed_instance(place: u32) -> Instance {
    let packed = instances[place];
    var instance: Instance;
    instance.place = place;
    @if(details) { instance.life = packed.life; }
    @if(own_shading) { instance.program = packed.program; }
    @if(volumes) { instance.light_patch = packed.light_patch; }
    @if(light_maps) {
        instance.light_shares = packed.light_shares;
        instance.glow = unpack_halves(packed.glow).rgb;
    }
    instance.position = vec3f(packed.xy, packed.z);
    instance.size = abs(packed.size);
    instance.color = unpack_halves(packed.color);
    instance.rotation = NO_ROTATION;
    @if(shaped) { instance.scale = unpack_halves(packed.scale).xyz; }
    @if(!shaped) { instance.scale = vec3f(1); }
    instance.lit = packed.size < 0.0;
    @if(spin) {
        instance.rotation = vec4f(unpack2x16snorm(packed.rotation.x), unpack2x16snorm(packed.rotation.y));
    }
    @if(materials || mixed) {
        instance.material = extractBits(packed.material, 0, 11);
        instance.lod = extractBits(packed.material, 11, 13);
        instance.seed = packed.material >> 24;
        instance.frame = packed.frame;
    }
    @if(axes) {
        let near = unpack_halves(packed.rotation);
        let far = unpack_halves(packed.far_side);
        let reach = vec3f(packed.reach[0], packed.reach[1], packed.reach[2]);
        instance.has_axes = packed.reach[3] != 0.0;
        instance.axes = Axes(reach, near.xyz, far.xyz, unpack_halves(packed.far_color), vec2f(near.w, far.w));
    }
    return instance;
}

// Its light is then worked out for each pixel, after its colour.
fn is_detailed(instance: Instance) -> bool {
    @if(details) return (material_at(instance.material).options & MATERIAL_DETAILED) != 0;
    @if(!details) return false;
}

// The sides of a quad, as shares of its size.
fn shape_of(instance: Instance) -> vec2f {
    return material_at(instance.material).shape * instance.scale.xy;
}

// From a mesh's centre to one of its points, in the world.
fn offset_on_mesh(instance: Instance, position: vec3f) -> vec3f {
    return orient(instance, position * instance.scale, false) * instance.size;
}

// It may have any length.
fn normal_on_mesh(instance: Instance, normal: vec3f) -> vec3f {
    return orient(instance, normal / instance.scale, false);
}

// Turns a mesh's position or normal to the way that it points in the world.
fn orient(instance: Instance, vector: vec3f, is_quad: bool) -> vec3f {
    var turned = vector;
    @if(spin) {
        turned = rotate(instance.rotation, vector);
    }
    return select(turned, mat3x3f(camera.right, camera.up, camera.back) * turned, is_quad);
}
