// Draws one instance of a mesh for each particle.

import package::compile::materials::{MATERIAL_RIBBON, fringe_of, material_at};
import package::render::camera::{camera, distance_along_view, project, toward_eye};
import package::render::fragment::{FragmentInput, apply_fragment_effects};
import package::render::instance::{Instance, instances, orient, unpack_instance};
import package::render::mesh_vertex::{Vertex, color_of_vertex, is_quad_vertex};
import package::render::shading::{SurfacePoint, shade};
import package::render::units::{BATCH_UNITS, corner_of_unit, unit_at, units};

// Tiny triangles are paid for by the word of vertex output, so there is as little as can be, and as
// little of it `flat`, which costs an H100 a sixth more.
struct Fragment {
    @builtin(position) clip: vec4f,
    @if(sorted && !casting) @location(0) color: vec4f,
    @if(!sorted && !casting) @location(0) color: vec3f,
    // A normal if w is SMOOTH, or the offset from the particle's centre if it is FLAT.
    @if(lighting && !casting) @location(1) surface: vec4f,
    @if(lighting && !casting) @location(2) toward_eye: vec3f,
    @if(lighting && shadows && !casting) @location(3) position: vec3f,
    @if(materials) @location(4) material: f32,
    @if(fragment_effects) @location(5) uv: vec2f,
    @if(soft) @location(6) distance: f32,
    @if(fragment_effects) @location(7) @interpolate(flat) texture: u32, // Above a bit that says whether it is a quad.
    @if(flipbooks) @location(8) @interpolate(flat) frame: f32,
}

const UNLIT = 0.0;
const SMOOTH = 1.0;
const FLAT = 2.0;

// A vertex of one particle.
struct PlacedVertex {
    offset: vec3f, // From its centre.
    normal: vec3f,
    uv: vec2f,
    color: vec4f,
}

@vertex
fn place_vertex(
    vertex: Vertex,
    @builtin(instance_index) instance_index: u32, // Starts at the record's first_instance.
    @if(!first_instance) @location(6) bin_start: u32, // The way round it, where that must be 0.
) -> Fragment {
    @if(first_instance) let instance = unpack_instance(instances[instance_index]);
    @if(!first_instance) let instance = unpack_instance(instances[bin_start + instance_index]);
    return transform_vertex(instance, vertex);
}

// The same for a mixed list, where each instance of the draw is a batch of units.
@vertex
fn pull_vertex(@builtin(vertex_index) corner: u32, @builtin(instance_index) batch: u32) -> Fragment {
    let index = batch * BATCH_UNITS + corner / 4;
    if index >= units.count {
        return Fragment();
    }
    let unit = unit_at(index);
    let instance = unpack_instance(instances[unit.place]);
    return transform_vertex(instance, corner_of_unit(instance.lod, unit.number, corner % 4));
}

fn transform_vertex(instance: Instance, vertex: Vertex) -> Fragment {
    let is_quad = is_quad_vertex(vertex);
    let offset = orient(instance, vertex.position, is_quad) * instance.size;
    var placed = PlacedVertex(offset, orient(instance, vertex.normal, is_quad), vertex.uv, instance.color);
    @if(fragment_effects)
    if is_quad {
        let grown = growth(instance, 0.5 * instance.size, instance.position);
        placed.offset *= grown;
        placed.uv = 0.5 + (vertex.uv - 0.5) * grown;
    }
    @if(axes)
    if instance.has_axes {
        stretch(&placed, instance, vertex);
    }
    @if(vertex_colors) {
        placed.color *= color_of_vertex(vertex);
    }

    var fragment: Fragment;
    fragment.clip = camera.clip_from_world * vec4f(instance.position + placed.offset, 1);
    @if(sorted && !casting) { fragment.color = placed.color; }
    @if(!sorted && !casting) { fragment.color = placed.color.rgb; }
    @if(lighting && !casting) {
        fragment.surface = select(vec4f(placed.normal, SMOOTH), vec4f(placed.offset / instance.size, FLAT), all(placed.normal == vec3f()));
        fragment.surface.w = select(UNLIT, fragment.surface.w, instance.lit);
        // A highlight crosses a large mesh, but a sprite is lit as a whole.
        let position = instance.position + select(placed.offset, vec3f(), is_quad && !instance.has_axes);
        fragment.toward_eye = toward_eye(position);
        @if(shadows) { fragment.position = position; }
    }
    @if(materials) { fragment.material = f32(instance.material); }
    @if(fragment_effects) {
        fragment.uv = placed.uv;
        fragment.texture = select(vertex.texture << 1, (material_at(instance.material).sprite << 1) | 1, is_quad);
    }
    @if(soft) { fragment.distance = distance_along_view(instance.position + placed.offset); }
    @if(flipbooks) { fragment.frame = instance.frame; }
    return fragment;
}

// What a quad's half-length at a position must be multiplied by to take in its fringe.
fn growth(instance: Instance, half_length: f32, position: vec3f) -> f32 {
    let pixels = half_length * camera.pixels_per_metre.y * abs(project(position).w);
    return 1.0 + fringe_of(material_at(instance.material)) / max(pixels, 1e-4);
}

fn stretch(placed: ptr<function, PlacedVertex>, instance: Instance, vertex: Vertex) {
    let axes = instance.axes;
    if !is_quad_vertex(vertex) {
        placed.offset += axes.reach * dot(placed.offset, axes.reach) / max(0.5 * instance.size * length(axes.reach), 1e-20);
        return;
    }
    let is_far = vertex.position.y > 0.0;
    let side = select(axes.near_side, axes.far_side, is_far);
    var end = axes.reach * (2.0 * vertex.position.y);
    var v = select(axes.along.x, axes.along.y, is_far);
    if (material_at(instance.material).options & MATERIAL_RIBBON) == 0 {
        let grown = growth(instance, length(axes.reach), instance.position);
        end *= grown;
        v = 0.5 + (v - 0.5) * grown;
    }
    let across = vertex.position.x * growth(instance, length(side), instance.position + end);
    *placed = PlacedVertex(end + side * (2.0 * across), vec3f(), vec2f(0.5 + across, v), select(instance.color, axes.far_color, is_far));
}

fn input_of(fragment: Fragment) -> FragmentInput {
    let slopes = mat2x2f(dpdxFine(fragment.uv), dpdyFine(fragment.uv));
    let uv_per_pixel = sqrt(slopes[0] * slopes[0] + slopes[1] * slopes[1]);
    var input = FragmentInput(vec2i(fragment.clip.xy), 0, fragment.uv, uv_per_pixel, fragment.texture >> 1, 0, (fragment.texture & 1) != 0);
    @if(soft) { input.distance = fragment.distance; }
    @if(flipbooks) { input.frame = fragment.frame; }
    return input;
}

@fragment
fn color_fragment(fragment: Fragment) -> @location(0) vec4f {
    @if(sorted) var color = fragment.color;
    @if(opaque) var color = vec4f(fragment.color, 1);
    @if(!sorted && !opaque) var color = vec4f(fragment.color, 0);
    @if(materials) let material = material_at(u32(round(fragment.material)));
    @if(!materials) let material = material_at(0);
    @if(fragment_effects) let input = input_of(fragment);

    var surface: SurfacePoint;
    var lit = false;
    @if(lighting) {
        // The offset keeps its precision far from the origin, as a position would not.
        let face = cross(dpdyFine(fragment.surface.xyz), dpdxFine(fragment.surface.xyz));
        let kind = round(fragment.surface.w);
        surface = SurfacePoint(vec3f(), select(fragment.surface.xyz, face * 1e6, kind == FLAT), fragment.toward_eye);
        @if(shadows) { surface.position = fragment.position; }
        lit = kind != UNLIT;
    }
    color = shade(color, lit, material, surface);
    @if(fragment_effects) {
        color = apply_fragment_effects(color, material, input);
    }
    @if(cutouts)
    if color.a < 0.0 {
        discard;
    }
    return color;
}

// The sun's view needs only depth.
@fragment
fn cut_shadow(fragment: Fragment) {
    @if(cutouts)
    if apply_fragment_effects(vec4f(1), material_at(u32(round(fragment.material))), input_of(fragment)).a < 0.0 {
        discard;
    }
}
