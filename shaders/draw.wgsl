// Draws one instance of a mesh for each particle.

import package::common::camera::{camera, toward_eye};
import package::common::instance::{Vertex, instances, orient, unpack_instance};
import package::common::shading::shade;

struct Fragment {
    @builtin(position) clip: vec4f,
    @location(0) @interpolate(flat, either) color: vec4f,
    @if(lighting) @location(1) @interpolate(flat, either) lit: u32,
    @if(lighting) @location(2) normal: vec3f,
    @if(lighting) @location(3) offset: vec3f,
    @if(lighting) @location(4) @interpolate(flat, either) toward_eye: vec3f,
}

@vertex
fn place_vertex(
    vertex: Vertex,
    @builtin(instance_index) instance_index: u32, // Starts at the record's first_instance.
    @if(!first_instance) @location(3) bin_start: u32, // The way round it, where that must be 0.
) -> Fragment {
    @if(first_instance) let body = unpack_instance(instances[instance_index]);
    @if(!first_instance) let body = unpack_instance(instances[bin_start + instance_index]);
    let offset = orient(body, vertex.position, vertex.faces_camera != 0);

    var fragment: Fragment;
    fragment.clip = camera.clip_from_world * vec4f(body.position + offset * body.size, 1);
    fragment.color = body.color;
    @if(lighting) {
        fragment.lit = u32(body.lit);
        fragment.normal = orient(body, vertex.normal, vertex.faces_camera != 0);
        fragment.offset = offset;
        fragment.toward_eye = toward_eye(body.position);
    }
    return fragment;
}

@fragment
fn color_fragment(fragment: Fragment) -> @location(0) vec4f {
    @if(!lighting) return fragment.color;
    @if(lighting) {
        // The offset from the particle's centre keeps its precision far from the origin, as a position would not.
        let face = cross(dpdyFine(fragment.offset), dpdxFine(fragment.offset));
        let normal = select(fragment.normal, face, all(fragment.normal == vec3f()));
        return shade(fragment.color, fragment.lit != 0, normal, fragment.toward_eye);
    }
}
