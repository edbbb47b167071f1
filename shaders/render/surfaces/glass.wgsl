// Finds each pixel's nearest and farthest pane of glass. Two are enough for a vessel, with a liquid between them.
//
// The fragments write to a buffer, because a depth test could keep only one face.

import package::compile::tables::tables;
import package::render::camera::{camera, distance_along_view, pixel_index};
import package::render::instance::{listed_instance, normal_on_mesh, offset_on_mesh};
import package::render::mesh_vertex::Vertex;
import package::render::surfaces::medium::{distance_of, opaque_distance, word_of};

// Where sight enters and leaves. For the far pane these hold distances, and for the near one `word_of` them.
struct PaneWords {
    @if(compositing) faces: array<u32, 2>,
    @if(!compositing) faces: array<atomic<u32>, 2>,
    look: vec2u, // A normal, and an emitter.
}

struct Pane {
    distance: f32,
    thickness: f32,
    normal: vec3f,
    emitter: u32,
}

@if(compositing) @group(0) @binding(107) var<storage> panes: array<array<PaneWords, 2>>;
@if(!compositing) @group(0) @binding(107) var<storage, read_write> panes: array<array<PaneWords, 2>>;

struct GlassVaryings {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) @interpolate(flat) emitter: u32,
}

@vertex
fn place_glass(
    vertex: Vertex,
    @builtin(instance_index) instance_index: u32,
    @if(!first_instance) @location(6) bin_start: u32,
) -> GlassVaryings {
    @if(first_instance) let instance = listed_instance(instance_index);
    @if(!first_instance) let instance = listed_instance(bin_start + instance_index);
    let position = instance.position + offset_on_mesh(instance, vertex.position);
    // A glass's own colour is in its emitter's row, so its instance has room for the number of that.
    let row = u32(dot(instance.color.rg, vec2f(1, 1024)));
    return GlassVaryings(camera.clip_from_world * vec4f(position, 1), position, normal_on_mesh(instance, vertex.normal), row);
}

fn normal_of(fragment: GlassVaryings) -> vec3f {
    let flat = cross(dpdyFine(fragment.position), dpdxFine(fragment.position)) * 1e6;
    return normalize(select(fragment.normal, flat, all(fragment.normal == vec3f())));
}

// For the sun's view. Glass covers one to four of every four texels, by how much light it turns aside, and the shadow's
// own filter evens that out.
@fragment
fn cast_glass(fragment: GlassVaryings) {
    let texel = vec2u(fragment.clip.xy) % 2;
    let turned_aside = 1.0 - smoothstep(0.1, 0.75, abs(dot(normal_of(fragment), camera.back)));
    let is_opaque = tables.emitters[fragment.emitter].turbidity > 1e8;
    if f32(2 * (texel.x ^ texel.y) + texel.y) > 3.5 * turned_aside && !is_opaque {
        discard;
    }
}

@fragment
fn find_faces(fragment: GlassVaryings, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    let pixel = vec2i(fragment.clip.xy);
    let distance = max(distance_along_view(fragment.position), 1e-20);
    let opaque = opaque_distance(pixel);
    @if(!compositing)
    if distance < opaque || !is_front {
        let own = &panes[pixel_index(pixel)];
        atomicMax(&own[0].faces[u32(!is_front)], word_of(min(distance, opaque)));
        atomicMax(&own[1].faces[u32(!is_front)], bitcast<u32>(min(distance, opaque)));
    }
    return vec4f();
}

@fragment
fn describe_faces(fragment: GlassVaryings) -> @location(0) vec4f {
    let normal = normal_of(fragment);
    let look = vec2u(pack2x16snorm(normal.xy), (pack2x16snorm(vec2f(0, normal.z)) & 0xfffc0000) | fragment.emitter);
    let distance = distance_along_view(fragment.position);
    // Another pipeline worked those out, and may round otherwise.
    let margin = 1e-5 * distance;
    @if(!compositing) {
        let own = &panes[pixel_index(vec2i(fragment.clip.xy))];
        if abs(distance - distance_of(atomicLoad(&own[0].faces[0]))) <= margin {
            own[0].look = look;
        }
        if abs(distance - bitcast<f32>(atomicLoad(&own[1].faces[0]))) <= margin {
            own[1].look = look;
        }
    }
    return vec4f();
}

// 0 is the near one. Where there is only one, it is both.
fn pane_at(pixel: vec2i, which: u32) -> Pane {
    let own = panes[pixel_index(pixel)][which];
    let words = select(vec2u(own.faces[0], own.faces[1]), ~vec2u(own.faces[0], own.faces[1]), which == 1 && own.faces[0] != 0);
    let faces = vec2f(distance_of(words.x), distance_of(words.y));
    let normal = vec3f(unpack2x16snorm(own.look.x), unpack2x16snorm(own.look.y & 0xfffc0000).y);
    return Pane(faces.x, select(max(faces.y - faces.x, 0.0), 0.0, own.faces[1] == 0), normal, own.look.y & 0x3ffff);
}
