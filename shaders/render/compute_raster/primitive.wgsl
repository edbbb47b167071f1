// What tiles draw: a quad of a list, or a unit of a mixed one.
//
// Most are sprites. A mesh's triangle, a trail's segment and a tilted quad that is lit have more at their corners than a
// tile has room for, so each pixel runs their vertex shader again.

import package::render::compute_raster::samples::{SampleMask, SampleWords, Samples, is_between_near_and_far, mean_of};
import package::render::compute_raster::sprite::{
    Sprite, billboard_sprite, bounds_of_corners, color_on_sprite, hit_sprite, hit_upright, tilted_sprite,
};
import package::render::compute_raster::triangle::{
    Triangle, color_on_triangle, depth_on_triangle, edges_at, hit_triangle, screen_vertex, triangle_of,
};
import package::render::instance::{Instance, is_detailed, listed_instance};
import package::render::light::atmosphere::through_fog;
import package::render::light::volume::is_volume;
import package::render::mesh_vertex::square_corner;
import package::render::surface::{Varyings, billboard_color, is_ribbon, transform_vertex};
import package::render::units::{Unit, corner_of_unit, indices_of_a_unit, unit_at};

const NO_TRIANGLES = 0xffffffffu;

struct Primitive {
    color: vec4f,
    sprite: Sprite, // Of triangles, only its bounds.
    @if(triangles) index: u32, // In its list, or NO_TRIANGLES for a sprite.
}

fn unit_of(index: u32) -> Unit {
    @if(mixed) return unit_at(index);
    @if(!mixed) return Unit(index, 0);
}

fn is_quad_instance(instance: Instance) -> bool {
    @if(mixed && meshes) return indices_of_a_unit(instance.lod) == 6;
    @if(!mixed || !meshes) return true;
}

fn primitive_at(index: u32) -> Primitive {
    let unit = unit_of(index);
    let instance = listed_instance(unit.place);
    var primitive: Primitive;
    @if(triangles) {
        primitive.index = NO_TRIANGLES;
    }
    // The first unit of an outline stands for the whole quad.
    if unit.number > 0 && is_quad_instance(instance) {
        return primitive;
    }
    @if(triangles)
    if !is_quad_instance(instance) || (instance.has_axes && ((instance.lit && !is_detailed(instance) && !is_volume(instance)) || is_ribbon(instance))) {
        primitive.index = index;
        primitive.sprite.bounds = bounds_of_unit(instance, unit);
        return primitive;
    }
    primitive.color = billboard_color(instance);
    primitive.sprite = billboard_sprite(instance);
    @if(axes)
    if instance.has_axes {
        primitive.sprite = tilted_sprite(instance);
    }
    return primitive;
}

fn corner_of(instance: Instance, unit: Unit, corner: u32) -> Varyings {
    var vertex = square_corner(corner);
    @if(mixed && meshes)
    if !is_quad_instance(instance) {
        vertex = corner_of_unit(instance.lod, unit.number, corner);
    }
    return transform_vertex(instance, vertex);
}

fn bounds_of_unit(instance: Instance, unit: Unit) -> vec4f {
    // A loop, because a driver compiles the vertex shader again for each call.
    var corners: array<vec4f, 4>;
    for (var corner = 0u; corner < 4; corner++) {
        corners[corner] = corner_of(instance, unit, corner).clip;
    }
    if !is_quad_instance(instance) && triangle_between(corners[0], corners[1], corners[2]).area <= 0.0 {
        return vec4f();
    }
    return bounds_of_corners(mat4x4f(corners[0], corners[1], corners[2], corners[3]));
}

fn triangle_between(a: vec4f, b: vec4f, c: vec4f) -> Triangle {
    return triangle_of(screen_vertex(a), screen_vertex(b), screen_vertex(c), sign(vec3f(a.w, b.w, c.w)));
}

// A pixel, as far as it is blended from the front.
struct Blend {
    pixel: vec2i,
    wall: SampleWords, // How near the opaque scene is.
    light: vec3f, // In a pool that multiplies, the factor less 1.
    clear: Samples, // The share that still gets through.
}

// By value, because naga 30 cannot pass on a pointer to an element of an array.
fn add_behind(blend: Blend, shows: SampleMask, color: vec4f) -> Blend {
    // A pixel that is cut out is negative.
    @if(cutouts) let own = select(color, vec4f(), color.a < 0.0);
    @if(!cutouts) let own = color;
    let through = select(Samples(), blend.clear, shows);
    @if(multiplying) let change = (1.0 + blend.light) * mean_of(through) * (own.rgb - own.a);
    @if(multiplying) return Blend(blend.pixel, blend.wall, blend.light + change, blend.clear);
    @if(!multiplying) return Blend(blend.pixel, blend.wall, blend.light + mean_of(through) * own.rgb, blend.clear - through * own.a);
}

fn blend_sprite(blend: Blend, sprite: Sprite, color: vec4f) -> Blend {
    let hit = hit_sprite(sprite, blend.pixel);
    let shows = hit.covered & (hit.how_near >= blend.wall);
    if !any(shows) {
        return blend;
    }
    return add_behind(blend, shows, color_on_sprite(sprite, color, blend.pixel));
}

// For a sprite that is blank and upright, so that it does not pay for the others in its list.
fn blend_blank(blend: Blend, bounds: vec4f, depth: f32, color: vec4f) -> Blend {
    let hit = hit_upright(bounds, depth, blend.pixel);
    return add_behind(blend, hit.covered & (hit.how_near >= blend.wall), through_fog(color, blend.pixel, depth));
}

fn blend_triangles(in_front: Blend, index: u32) -> Blend {
    var blend = in_front;
    let unit = unit_of(index);
    let instance = listed_instance(unit.place);
    let pixel = vec2f(blend.pixel);
    let corners = select(3u, 4u, is_quad_instance(instance));
    // A fan from the first corner, which goes round backwards because the last triangle is drawn on top.
    // Each turn places one corner, so that a driver compiles the vertex shader only once.
    var a: Varyings;
    var b: Varyings;
    for (var turn = 0u; turn < corners; turn++) {
        let c = b;
        b = corner_of(instance, unit, (corners - turn) % corners);
        if turn == 0 {
            a = b;
        }
        if turn < 2 {
            continue;
        }
        let triangle = triangle_between(a.clip, b.clip, c.clip);
        let edges = edges_at(triangle, pixel);
        let hit = hit_triangle(triangle, edges);
        let shows = hit.covered & (hit.how_near >= blend.wall) & is_between_near_and_far(depth_on_triangle(triangle, edges));
        if triangle.area > 0.0 && any(shows) {
            blend = add_behind(blend, shows, color_on_triangle(a, b, c, triangle, pixel));
        }
    }
    return blend;
}
