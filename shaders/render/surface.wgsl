// The two halves of drawing a particle: where each of its vertices goes, and the colour of each of its pixels.
//
// The render pipeline of `draw.wgsl` calls them, and so does drawing in compute.

import package::compile::materials::{MATERIAL_DETAILED, MATERIAL_RIBBON, material_at};
import package::gpu::half_floats::BRIGHTEST;
import package::render::camera::{camera, distance_along_view, toward_eye};
import package::render::detail::color::detailed_color;
import package::render::detail::decal::{decal_color, decal_corner};
import package::render::instance::{Instance, is_detailed, normal_on_mesh, offset_on_mesh, orient, shape_of};
import package::render::light::atmosphere::through_fog;
import package::render::light::deferred::shade_pixel;
import package::render::light::volume::{is_volume, light_in_volume};
import package::render::mesh_vertex::{Vertex, color_of_vertex, is_quad_vertex};
import package::render::motion::earlier_clip;
import package::render::paint::{Paint, PaintPoint, apply_paint, has_option, paint_of_mesh, paint_of_quad};
import package::render::quad::{growth, pixels_a_metre_at, place_on_quad, quad_pixels};
import package::render::shading::{SurfacePoint, shade, shadow_clearance};

// Tiny triangles are paid for by the word of vertex output, so there is as little as can be, and as
// little of it `flat`, which costs an H100 a sixth more.
struct Varyings {
    @builtin(position) clip: vec4f,
    @if(carries_alpha && !casting) @location(0) color: vec4f,
    @if(!carries_alpha && !casting) @location(0) color: vec3f,
    // A normal if w is SMOOTH, or the offset from the particle's centre if it is FLAT.
    @if(surface_normals && !casting) @location(1) surface: vec4f,
    @if(surface_normals && !casting) @location(2) toward_eye: vec3f,
    @if(surface_normals && lit_by_place && !casting) @location(3) position: vec3f,
    @if(surface_normals && materials && !casting) @location(4) material: f32,
    // From the middle of the picture. On a ribbon, u is in metres, so that it keeps straight where the width changes.
    @if(fragment_effects) @location(5) uv: vec2f,
    @if(fragment_effects && trails) @location(6) width: f32,
    @if(soft) @location(7) distance: f32,
    @if(fragment_effects) @location(8) @interpolate(flat) paint: vec4u,
    @if(paint_options) @location(9) @interpolate(flat) paint_options: vec4u,
    @if(details || volumes) @location(10) @interpolate(flat) paint_extras: vec2u,
    @if(surface_normals && shadows && materials && !casting) @location(11) clearance: f32,
    @if(moving) @location(12) earlier: vec3f,
}

const SHADED = 0.0; // Its vertices have its colour already.
const SMOOTH = 1.0;
const FLAT = 2.0;

// A vertex of one particle.
struct PlacedVertex {
    offset: vec3f, // From its centre.
    normal: vec3f,
    uv: vec2f,
    width: f32,
    color: vec4f,
}

fn transform_vertex(instance: Instance, vertex: Vertex) -> Varyings {
    var fragment: Varyings;
    var placed: PlacedVertex;
    var paint: Paint;
    let is_quad = is_quad_vertex(vertex);
    if is_quad {
        @if(fragment_effects) let pixels = quad_pixels(instance);
        @if(!fragment_effects) let pixels = vec2f(1);
        placed = place_quad_vertex(instance, vertex, pixels);
        @if(fragment_effects) { paint = paint_of_quad(instance, pixels); }
    } else {
        placed = place_mesh_vertex(instance, vertex);
        @if(fragment_effects) { paint = paint_of_mesh(instance, vertex.texture); }
    }
    fragment.clip = camera.clip_from_world * vec4f(instance.position + placed.offset, 1);
    @if(moving) { fragment.earlier = earlier_clip(instance, instance.position + placed.offset); }
    @if(projecting) { fragment.clip = decal_corner(instance, vertex.position.xy); }
    @if(fragment_effects) {
        fragment.uv = placed.uv;
        fragment.paint = paint.basics;
        @if(trails) { fragment.width = placed.width; }
        @if(paint_options) { fragment.paint_options = paint.options; }
        @if(details || volumes) { fragment.paint_extras = paint.extras; }
    }
    @if(soft) { fragment.distance = distance_along_view(instance.position + placed.offset); }

    @if(!casting) {
        // A highlight crosses a large mesh, but a sprite is lit as a whole.
        var color = placed.color;
        if is_quad && (!instance.has_axes || is_volume(instance)) {
            color = billboard_color(instance);
        } else if !instance.lit && !is_detailed(instance) {
            color = shade(color, false, material_at(instance.material), SurfacePoint());
        } else {
            @if(surface_normals) {
                let is_flat = all(placed.normal == vec3f());
                fragment.surface = select(vec4f(placed.normal, SMOOTH), vec4f(placed.offset / instance.size, FLAT), is_flat);
                fragment.toward_eye = toward_eye(instance.position + placed.offset);
                @if(lit_by_place) { fragment.position = instance.position + placed.offset; }
                @if(materials) { fragment.material = f32(instance.material); }
                @if(shadows && materials) { fragment.clearance = shadow_clearance(instance); }
            }
        }
        @if(carries_alpha) { fragment.color = color; }
        @if(!carries_alpha) { fragment.color = color.rgb; }
    }
    return fragment;
}

fn billboard_color(instance: Instance) -> vec4f {
    if is_detailed(instance) {
        return instance.color;
    }
    @if(volumes)
    if is_volume(instance) {
        if instance.light_patch != 0 {
            return instance.color;
        }
        let light = light_in_volume(instance, vec2f()).total + material_at(instance.material).emission;
        return vec4f(min(instance.color.rgb * light, vec3f(BRIGHTEST)), instance.color.a);
    }
    let center = SurfacePoint(instance.position, camera.back, toward_eye(instance.position), 0);
    return shade(instance.color, instance.lit, material_at(instance.material), center);
}

fn place_mesh_vertex(instance: Instance, vertex: Vertex) -> PlacedVertex {
    let offset = offset_on_mesh(instance, vertex.position);
    var placed = PlacedVertex(offset, normal_on_mesh(instance, vertex.normal), vertex.uv - 0.5, 1, instance.color);
    @if(axes)
    if instance.has_axes {
        let reach = instance.axes.reach;
        placed.offset += reach * dot(offset, reach) / max(0.5 * instance.size * length(reach), 1e-20);
        // A normal shrinks along the way that a surface grows.
        placed.normal -= reach * dot(placed.normal, reach) / max(length(reach) * (length(reach) + 0.5 * instance.size), 1e-20);
    }
    @if(vertex_colors) {
        placed.color *= color_of_vertex(vertex);
    }
    return placed;
}

fn place_quad_vertex(instance: Instance, vertex: Vertex, pixels: vec2f) -> PlacedVertex {
    @if(trails)
    if is_ribbon(instance) {
        return place_ribbon_vertex(instance, vertex);
    }
    let place = place_on_quad(instance, vertex, pixels);
    var offset = orient(instance, vec3f(place * shape_of(instance), 0), true) * instance.size;
    @if(axes)
    if instance.has_axes {
        offset = 2.0 * (instance.axes.near_side * place.x + instance.axes.reach * place.y);
    }
    return PlacedVertex(offset, vec3f(), place * vec2f(1, -1), 1, instance.color);
}

fn is_ribbon(instance: Instance) -> bool {
    return (material_at(instance.material).options & MATERIAL_RIBBON) != 0;
}

fn place_ribbon_vertex(instance: Instance, vertex: Vertex) -> PlacedVertex {
    let axes = instance.axes;
    let is_far = vertex.position.y > 0.0;
    let side = select(axes.near_side, axes.far_side, is_far);
    let end = axes.reach * (2.0 * vertex.position.y);
    let width = 2.0 * length(side);
    let across = vertex.position.x * growth(instance, vec2f(width * pixels_a_metre_at(instance.position + end))).x;
    let uv = vec2f(across * width, select(axes.along.x, axes.along.y, is_far) - 0.5);
    return PlacedVertex(end + side * (2.0 * across), vec3f(), uv, width, select(instance.color, axes.far_color, is_far));
}

// How a fragment differs from its neighbours: a pixel across, and a pixel down.
struct Slopes {
    uv: mat2x2f,
    surface: mat2x3f,
}

// Premultiplied. Its alpha is negative where the pixel is cut out.
fn color_of_fragment(fragment: Varyings, slopes: Slopes) -> vec4f {
    @if(casting) var color = vec4f(1);
    @if(!casting && carries_alpha) var color = fragment.color;
    @if(!casting && !carries_alpha && opaque) var color = vec4f(fragment.color, 1);
    @if(!casting && !carries_alpha && !opaque) var color = vec4f(fragment.color, 0);

    var normal = vec3f();
    @if(surface_normals && !casting) let kind = round(fragment.surface.w);
    @if(surface_normals && !casting) {
        // The offset keeps its precision far from the origin, as a position would not.
        normal = select(fragment.surface.xyz, cross(slopes.surface[1], slopes.surface[0]) * 1e6, kind == FLAT);
    }
    @if(details)
    if has_option(paint_in(fragment), MATERIAL_DETAILED) {
        @if(projecting) return decal_color(color, paint_in(fragment), vec2i(fragment.clip.xy));
        @if(!projecting) return detailed_color(color, paint_in(fragment), paint_point(fragment, slopes), fragment.clip.z, normal);
    }
    @if(surface_normals && !casting)
    if kind != SHADED {
        var surface = SurfacePoint(vec3f(), normal, fragment.toward_eye, 0);
        @if(shadows && materials) { surface.clearance = fragment.clearance; }
        @if(lit_by_place) { surface.position = fragment.position; }
        @if(materials) let material = u32(round(fragment.material));
        @if(!materials) let material = 0u;
        color = shade_pixel(color, true, material, surface);
    }
    @if(fragment_effects) {
        color = apply_paint(color, paint_in(fragment), paint_point(fragment, slopes));
    }
    return through_fog(color, vec2i(fragment.clip.xy), fragment.clip.z);
}

fn paint_in(fragment: Varyings) -> Paint {
    var paint: Paint;
    paint.basics = fragment.paint;
    @if(paint_options) { paint.options = fragment.paint_options; }
    @if(details || volumes) { paint.extras = fragment.paint_extras; }
    return paint;
}

fn paint_point(fragment: Varyings, slopes: Slopes) -> PaintPoint {
    @if(trails) let scale = vec2f(1.0 / max(fragment.width, 1e-12), 1);
    @if(!trails) let scale = vec2f(1);
    var point = PaintPoint(vec2i(fragment.clip.xy), 0, fragment.uv * scale + 0.5, mat2x2f(slopes.uv[0] * scale, slopes.uv[1] * scale));
    @if(soft) { point.distance = fragment.distance; }
    return point;
}
