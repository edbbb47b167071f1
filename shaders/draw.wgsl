// Draws one instance of a mesh for each particle.

import package::common::camera::{camera, toward_eye};
import package::common::instance::{Vertex, instances, orient, unpack_instance};
import package::common::shading::shade;

// Tiny triangles are paid for by the word of vertex output, so there is as little as can be. None is
// `flat`, which costs an H100 a sixth more.
struct Fragment {
    @builtin(position) clip: vec4f,
    @if(sorted) @location(0) color: vec4f,
    @if(!sorted) @location(0) color: vec3f,
    // A normal if w is SMOOTH, or the offset from the particle's centre if it is FLAT.
    @if(lighting) @location(1) surface: vec4f,
    @if(lighting) @location(2) toward_eye: vec3f,
}

const UNLIT = 0.0;
const SMOOTH = 1.0;
const FLAT = 2.0;

@vertex
fn place_vertex(
    vertex: Vertex,
    @builtin(instance_index) instance_index: u32, // Starts at the record's first_instance.
    @if(!first_instance) @location(6) bin_start: u32, // The way round it, where that must be 0.
) -> Fragment {
    @if(first_instance) let body = unpack_instance(instances[instance_index]);
    @if(!first_instance) let body = unpack_instance(instances[bin_start + instance_index]);
    let offset = orient(body, vertex.position, vertex.faces_camera != 0);

    var fragment: Fragment;
    fragment.clip = camera.clip_from_world * vec4f(body.position + offset * body.size, 1);
    @if(sorted) { fragment.color = body.color; }
    @if(!sorted) { fragment.color = body.color.rgb; }
    @if(lighting) {
        let normal = orient(body, vertex.normal, vertex.faces_camera != 0);
        fragment.surface = select(vec4f(normal, SMOOTH), vec4f(offset, FLAT), all(vertex.normal == vec3f()));
        fragment.surface.w = select(UNLIT, fragment.surface.w, body.lit);
        fragment.toward_eye = toward_eye(body.position);
    }
    return fragment;
}

@fragment
fn color_fragment(fragment: Fragment) -> @location(0) vec4f {
    @if(sorted) let color = fragment.color;
    @if(opaque) let color = vec4f(fragment.color, 1);
    @if(!sorted && !opaque) let color = vec4f(fragment.color, 0);

    @if(!lighting) return color;
    @if(lighting) {
        // The offset keeps its precision far from the origin, as a position would not.
        let face = cross(dpdyFine(fragment.surface.xyz), dpdxFine(fragment.surface.xyz));
        let kind = round(fragment.surface.w);
        return shade(color, kind != UNLIT, select(fragment.surface.xyz, face, kind == FLAT), fragment.toward_eye);
    }
}
