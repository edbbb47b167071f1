// Smooths a liquid's distances into a surface, and finds its normals.
//
// This is the narrow-range filter of Truong and Yuksel, "A Narrow-Range Filter for Screen-Space Fluid Rendering" (2018).
// What is much farther than a pixel counts as only a little farther, which rounds an outline and keeps a drop. What is
// much nearer is left out, with the tap opposite, so that it neither bleeds nor bends the surface behind it.

import package::gpu::bilinear::bilinear_share;
import package::gpu::half_floats::unpack_halves;
import package::render::camera::{camera, is_in_viewport, toward_eye};
import package::render::facing::direction_or;
import package::render::surfaces::medium::{CELL_PIXELS, NOWHERE, cell_counts, pixels_a_metre, point_at, within_viewport};

// In spacings, the range of distances that is one surface.
const RANGE = 2.5;

// Even passes go across, and odd ones down.
override FILTER_PASS: u32;

@group(0) @binding(104) var liquid_distances: texture_2d<f32>;
// A colour and a thickness as half floats, the top half of a spacing with two bytes of tilt, and an emitter.
@group(0) @binding(105) var liquid_cells: texture_2d<u32>;
@group(0) @binding(106) var smoothed: texture_storage_2d<r32float, write>;

fn liquid_distance(pixel: vec2i) -> f32 {
    return textureLoad(liquid_distances, within_viewport(pixel), 0).x;
}

fn spacing_at(pixel: vec2i) -> f32 {
    return bitcast<f32>(textureLoad(liquid_cells, pixel / CELL_PIXELS, 0).z & 0xffff0000);
}

fn liquid_emitter(pixel: vec2i) -> u32 {
    return textureLoad(liquid_cells, pixel / CELL_PIXELS, 0).w;
}

@compute @workgroup_size(16, 16)
fn smooth_distances(@builtin(global_invocation_id) id: vec3u) {
    // In spacings: how far each pair of passes reaches, and where what is not of this surface is put.
    const REACH = array(4.5, 3.0, 1.0);
    const ROUNDING = 0.5;
    const MOST_TAPS = 12.0;

    let pixel = vec2i(id.xy);
    if !is_in_viewport(pixel) {
        return;
    }
    let direction = select(vec2i(1, 0), vec2i(0, 1), FILTER_PASS % 2 == 1);
    var own = liquid_distance(pixel);
    var sum = vec2f(0, 1);
    if own == NOWHERE && FILTER_PASS < 4 {
        own = across_a_notch(pixel, direction);
    } else if own < NOWHERE {
        let spacing = spacing_at(pixel);
        var reaches = REACH;
        let reach = max(reaches[FILTER_PASS / 2] * spacing * pixels_a_metre(own), 1.0);
        let taps = min(ceil(reach), MOST_TAPS);
        let axis = vec2f(direction) * max(reach / taps, 1.0);
        // For each side. They follow a surface that slopes.
        var least = vec2f(-RANGE * spacing);
        var most = -least;
        for (var tap = 1.0; tap <= taps; tap += 1.0) {
            let offset = vec2i(round(axis * tap));
            let pair = vec2f(extended_distance(pixel - offset, reach), extended_distance(pixel + offset, reach)) - own;
            let is_far = pair > most;
            let is_near = pair < least;
            least = select(min(least, pair - RANGE * spacing), least, is_near | is_far);
            most = select(max(most, pair + RANGE * spacing), most, is_near | is_far);
            if !any(is_near) {
                // Past the far edge of a slope, the slope is taken to go on.
                let kept = select(pair, max(-pair.yx, vec2f()) + ROUNDING * spacing, is_far);
                sum += vec2f(kept.x + kept.y, 2) * exp(-3.0 * tap * tap / (taps * taps));
            }
        }
    }
    textureStore(smoothed, pixel, vec4f(own + sum.x / sum.y));
}

// Past the picture's edge, the surface keeps the slope that it has over the last `reach` pixels and as many again.
fn extended_distance(pixel: vec2i, reach: f32) -> f32 {
    let at_edge = liquid_distance(pixel);
    let edge = within_viewport(pixel);
    if all(edge == pixel) {
        return at_edge;
    }
    let beyond = vec2f(pixel - edge);
    let within = liquid_distance(edge - vec2i(sign(beyond) * ceil(2.0 * reach)));
    return at_edge + select(0.0, at_edge - within, max(at_edge, within) < NOWHERE) * length(beyond) / ceil(2.0 * reach);
}

// The outline of a row of balls has a notch between each two. This fills those in, and leaves wider gaps.
fn across_a_notch(pixel: vec2i, axis: vec2i) -> f32 {
    // In spacings.
    const WIDEST = 2.2;
    const MOST_PIXELS = 48;

    let spacing = spacing_at(pixel);
    var distances = vec2f(NOWHERE);
    var gaps = vec2f();
    for (var offset = 1; offset <= MOST_PIXELS && spacing > 0.0 && any(distances == vec2f(NOWHERE)); offset += 1 + offset / 6) {
        let is_sought = distances == vec2f(NOWHERE);
        distances = select(distances, vec2f(liquid_distance(pixel - axis * offset), liquid_distance(pixel + axis * offset)), is_sought);
        gaps = select(gaps, vec2f(f32(offset)), is_sought);
    }
    let is_one_surface = max(distances.x, distances.y) < NOWHERE && abs(distances.x - distances.y) < RANGE * spacing;
    if !is_one_surface || gaps.x + gaps.y > WIDEST * spacing * pixels_a_metre(distances.x) {
        return NOWHERE;
    }
    return mix(distances.x, distances.y, gaps.x / (gaps.x + gaps.y));
}

fn liquid_normal(pixel: vec2i, position: vec3f, tilt: vec2f) -> vec3f {
    const STEEPEST_RIPPLE = 0.33;

    let distance = liquid_distance(pixel);
    let spacing = spacing_at(pixel);
    let stride = max(i32(0.3 * spacing * pixels_a_metre(distance)), 1);
    let across = direction_or(step_on_liquid(pixel, position, vec2i(stride, 0), spacing), camera.right);
    let down = direction_or(step_on_liquid(pixel, position, vec2i(0, stride), spacing), -camera.up);
    let unrippled = direction_or(cross(down, across), camera.back);
    // At a low angle the far side of each ripple is hidden, and would show as a bright spot.
    let in_sight = smoothstep(0.15, 0.6, dot(unrippled, normalize(toward_eye(position))));
    return normalize(unrippled + STEEPEST_RIPPLE * in_sight * (across * tilt.x + down * tilt.y));
}

// Over both sides, unless one of them crosses an outline.
fn step_on_liquid(pixel: vec2i, position: vec3f, axis: vec2i, spacing: f32) -> vec3f {
    let own = liquid_distance(pixel);
    let ends = vec2f(liquid_distance(pixel - axis), liquid_distance(pixel + axis));
    let jumps = select(vec2f(NOWHERE), abs(ends - own), vec2(is_in_viewport(pixel - axis), is_in_viewport(pixel + axis)));
    let is_joined = (jumps < vec2f(2.0 * min(jumps.x, jumps.y) + spacing)) & (jumps < vec2f(0.5 * NOWHERE));
    let before = select(position, point_at(pixel - axis, ends.x), is_joined.x);
    return select(position, point_at(pixel + axis, ends.y), is_joined.y) - before;
}

struct LiquidBody {
    // These two are of the particles in front.
    color: vec3f,
    tilt: vec2f,
    thickness: f32, // Along the view.
}

fn liquid_body(pixel: vec2i) -> LiquidBody {
    let place = (vec2f(pixel) + 0.5) / CELL_PIXELS - 0.5;
    var color = vec4f(1e-6);
    var tilt = vec2f();
    var thickness = 0.0;
    for (var corner = 0; corner < 4; corner++) {
        let cell = clamp(vec2i(floor(place)) + vec2i(corner % 2, corner / 2), vec2i(), cell_counts() - 1);
        let weight = bilinear_share(place, corner);
        let words = textureLoad(liquid_cells, cell, 0);
        let halves = unpack_halves(words.xy);
        tilt += unpack4x8snorm(words.z).xy * weight;
        thickness += halves.a * weight;
        color += vec4f(halves.rgb, 1) * select(weight, 0.0, halves.r < 0.0);
    }
    return LiquidBody(color.rgb / color.a, tilt, thickness);
}
