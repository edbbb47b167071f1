// Draws one instance of a mesh for each particle.

import package::compile::materials::{RIBBON, fringe_of, look_at};
import package::render::camera::{camera, distance_along_view, project, toward_eye};
import package::render::fragment::{Dab, paint};
import package::render::instance::{Body, Vertex, color_of_vertex, instances, is_quad_vertex, orient, unpack_instance};
import package::render::shading::{Spot, shade};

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
    @if(styled) @location(4) look: f32,
    @if(painted) @location(5) uv: vec2f,
    @if(soft) @location(6) distance: f32,
    @if(painted) @location(7) @interpolate(flat) texture: u32, // Above a bit that says whether it is a quad.
    @if(flipbooks) @location(8) @interpolate(flat) frame: f32,
}

const UNLIT = 0.0;
const SMOOTH = 1.0;
const FLAT = 2.0;

// A vertex of one particle.
struct Placed {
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
    @if(first_instance) let body = unpack_instance(instances[instance_index]);
    @if(!first_instance) let body = unpack_instance(instances[bin_start + instance_index]);
    let is_quad = is_quad_vertex(vertex);
    var placed = Placed(orient(body, vertex.position, is_quad) * body.size, orient(body, vertex.normal, is_quad), vertex.uv, body.color);
    @if(painted)
    if is_quad {
        let grown = growth(body, 0.5 * body.size, body.position);
        placed.offset *= grown;
        placed.uv = 0.5 + (vertex.uv - 0.5) * grown;
    }
    @if(strips)
    if body.is_strip {
        stretch(&placed, body, vertex);
    }
    @if(vertex_colors) {
        placed.color *= color_of_vertex(vertex);
    }

    var fragment: Fragment;
    fragment.clip = camera.clip_from_world * vec4f(body.position + placed.offset, 1);
    @if(sorted && !casting) { fragment.color = placed.color; }
    @if(!sorted && !casting) { fragment.color = placed.color.rgb; }
    @if(lighting && !casting) {
        fragment.surface = select(vec4f(placed.normal, SMOOTH), vec4f(placed.offset / body.size, FLAT), all(placed.normal == vec3f()));
        fragment.surface.w = select(UNLIT, fragment.surface.w, body.lit);
        // A highlight crosses a large body, but a sprite is lit as a whole.
        let position = body.position + select(placed.offset, vec3f(), is_quad && !body.is_strip);
        fragment.toward_eye = toward_eye(position);
        @if(shadows) { fragment.position = position; }
    }
    @if(styled) { fragment.look = f32(body.look); }
    @if(painted) {
        fragment.uv = placed.uv;
        fragment.texture = select(vertex.texture << 1, (look_at(body.look).sprite << 1) | 1, is_quad);
    }
    @if(soft) { fragment.distance = distance_along_view(body.position + placed.offset); }
    @if(flipbooks) { fragment.frame = body.frame; }
    return fragment;
}

// What a quad's half-length at a position must be multiplied by to take in its fringe.
fn growth(body: Body, half_length: f32, position: vec3f) -> f32 {
    let pixels = half_length * camera.pixels_per_metre.y * abs(project(position).w);
    return 1.0 + fringe_of(look_at(body.look)) / max(pixels, 1e-4);
}

fn stretch(placed: ptr<function, Placed>, body: Body, vertex: Vertex) {
    let strip = body.strip;
    if !is_quad_vertex(vertex) {
        placed.offset += strip.reach * dot(placed.offset, strip.reach) / max(0.5 * body.size * length(strip.reach), 1e-20);
        return;
    }
    let is_far = vertex.position.y > 0.0;
    let side = select(strip.near_side, strip.far_side, is_far);
    var end = strip.reach * (2.0 * vertex.position.y);
    var v = select(strip.along.x, strip.along.y, is_far);
    if (look_at(body.look).options & RIBBON) == 0 {
        let grown = growth(body, length(strip.reach), body.position);
        end *= grown;
        v = 0.5 + (v - 0.5) * grown;
    }
    let across = vertex.position.x * growth(body, length(side), body.position + end);
    *placed = Placed(end + side * (2.0 * across), vec3f(), vec2f(0.5 + across, v), select(body.color, strip.far_color, is_far));
}

fn dab_of(fragment: Fragment) -> Dab {
    let slopes = mat2x2f(dpdxFine(fragment.uv), dpdyFine(fragment.uv));
    let uv_per_pixel = sqrt(slopes[0] * slopes[0] + slopes[1] * slopes[1]);
    var dab = Dab(vec2i(fragment.clip.xy), 0, fragment.uv, uv_per_pixel, fragment.texture >> 1, 0, (fragment.texture & 1) != 0);
    @if(soft) { dab.distance = fragment.distance; }
    @if(flipbooks) { dab.frame = fragment.frame; }
    return dab;
}

@fragment
fn color_fragment(fragment: Fragment) -> @location(0) vec4f {
    @if(sorted) var color = fragment.color;
    @if(opaque) var color = vec4f(fragment.color, 1);
    @if(!sorted && !opaque) var color = vec4f(fragment.color, 0);
    @if(styled) let look = look_at(u32(round(fragment.look)));
    @if(!styled) let look = look_at(0);
    @if(painted) let dab = dab_of(fragment);

    var spot: Spot;
    var lit = false;
    @if(lighting) {
        // The offset keeps its precision far from the origin, as a position would not.
        let face = cross(dpdyFine(fragment.surface.xyz), dpdxFine(fragment.surface.xyz));
        let kind = round(fragment.surface.w);
        spot = Spot(vec3f(), select(fragment.surface.xyz, face * 1e6, kind == FLAT), fragment.toward_eye);
        @if(shadows) { spot.position = fragment.position; }
        lit = kind != UNLIT;
    }
    color = shade(color, lit, look, spot);
    @if(painted) {
        color = paint(color, look, dab);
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
    if paint(vec4f(1), look_at(u32(round(fragment.look))), dab_of(fragment)).a < 0.0 {
        discard;
    }
}
