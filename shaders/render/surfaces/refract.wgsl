// Follows each pixel's line of sight through the liquid and the glass, from the front, to the picture behind them.

import package::compile::materials::material_at;
import package::compile::tables::tables;
import package::gpu::bilinear::bilinear_share;
import package::gpu::full_screen::full_screen_corner;
import package::gpu::half_floats::BRIGHTEST;
import package::render::camera::{camera, distance_along_view, is_in_viewport, project, toward_eye};
import package::render::facing::direction_or;
import package::render::light::atmosphere::{exposed, through_fog};
import package::render::scene_color::resolved_color;
import package::render::shading::{Brdf, SurfacePoint, fresnel, shade};
import package::render::surfaces::behind::surface_depths;
import package::render::surfaces::glass::pane_at;
import package::render::surfaces::liquid::{liquid_body, liquid_distance, liquid_emitter, liquid_normal, spacing_at};
import package::render::surfaces::medium::{NOWHERE, opaque_distance, point_at, within_viewport};
import package::render::surfaces::reflection::{highlights, mirrored, surroundings_towards};

@group(0) @binding(108) var refracted_output: texture_storage_2d<rgba16float, write>;
@group(0) @binding(109) var depth_output: texture_storage_2d<r32float, write>;
@group(0) @binding(110) var refracted: texture_2d<f32>;

// A stretch of liquid or glass along a pixel's line of sight.
struct Body {
    distance: f32,
    thickness: f32, // Along the view, as that distance is.
    normal: vec3f,
    tint: vec3f,
    emitter: u32,
    clearance: f32,
}

const NEAR_PANE = 0u;
const LIQUID_BODY = 1u;
const FAR_PANE = 2u;
const BODIES = 3u;

fn distance_to(body: u32, pixel: vec2i) -> f32 {
    var distance = NOWHERE;
    @if(liquid_surfaces)
    // A drop that is mostly hidden is in no cell, so nothing is known of the sliver of it that shows.
    if body == LIQUID_BODY && spacing_at(pixel) > 0.0 {
        distance = liquid_distance(pixel);
    }
    @if(glass)
    if body != LIQUID_BODY {
        distance = pane_at(pixel, body / 2).distance;
        distance = select(distance, NOWHERE, body == FAR_PANE && distance == pane_at(pixel, 0).distance);
    }
    return select(NOWHERE, distance, distance < opaque_distance(pixel));
}

fn body_at(body: u32, pixel: vec2i) -> Body {
    var found = Body();
    @if(liquid_surfaces)
    if body == LIQUID_BODY {
        let distance = liquid_distance(pixel);
        let sums = liquid_body(pixel);
        let normal = liquid_normal(pixel, point_at(pixel, distance), sums.tilt);
        found = Body(distance, sums.thickness, normal, sums.color, liquid_emitter(pixel), 2.0 * spacing_at(pixel));
    }
    @if(glass)
    if body != LIQUID_BODY {
        let pane = pane_at(pixel, body / 2);
        found = Body(pane.distance, pane.thickness, pane.normal, vec3f(1), pane.emitter, 0);
    }
    found.thickness = min(found.thickness, opaque_distance(pixel) - found.distance);
    return found;
}

// How far a line of sight has got.
struct Sight {
    place: vec2f, // On the picture.
    light: vec3f,
    passing: vec3f, // The share of what lies beyond that gets to the eye.
}

fn cross_body(sight: ptr<function, Sight>, body: Body) {
    let pixel = vec2i(sight.place);
    let emitter = &tables.emitters[body.emitter];
    let material = material_at(emitter.material);
    let position = point_at(pixel, body.distance);
    let view = normalize(toward_eye(position));
    // Smoothing can turn a normal away from the eye at an outline.
    let normal = normalize(body.normal + view * max(0.02 - dot(body.normal, view), 0.0));
    let cosine = dot(normal, view);

    let f0 = (emitter.ior - 1.0) / (emitter.ior + 1.0);
    let brdf = Brdf(normal, view, vec3f(), vec3f(f0 * f0), 1, max(material.roughness * material.roughness, 0.004));
    let surface = SurfacePoint(position, normal, view, body.clearance);
    let reflectance = fresnel(brdf.f0, saturate(50.0 * f0) * (1.0 - 0.5 * material.roughness), cosine);
    var light = reflectance * mirrored(position, brdf) + exposed(highlights(brdf, surface));

    // Snell's law, through a slab that lies along the surface.
    let bent = refract(-view, normal, 1.0 / emitter.ior);
    let straight = body.thickness / dot(view, camera.back);
    let metres = straight * cosine / dot(bent, -normal);
    let color = emitter.medium_color * body.tint;
    // Where it is seen edge on, it is no slab.
    let absorbing = max(metres, 0.25 * straight);
    let unscattered = exp(-emitter.turbidity * max(absorbing, 1e-4));
    if unscattered < 1.0 {
        light += scattered_light(body, color, surface) * (1.0 - reflectance) * (1.0 - unscattered);
    }
    var passing = (1.0 - reflectance) * unscattered * pow(clamp(color, vec3f(1e-6), vec3f(1)), vec3f(absorbing));

    // With nothing just behind it, it has a second face. Near an outline, that reflects all the light, and shows what lies
    // across the line of sight: most often the ground. That gives a glass or a drop its dark rim.
    let gap = opaque_distance(pixel) - body.distance - 1.3 * body.thickness;
    let is_free = saturate(gap / (body.thickness + body.clearance + 1e-6));
    let trapped = is_free * mix(reflectance.x, 0.85, 1.0 - smoothstep(0.15, 0.55, cosine));
    light += passing * trapped * surroundings_towards(normalize(-normal - vec3f(0, 1.2, 0)), 0.1);
    passing *= 1.0 - trapped;

    // What lies behind has its fog already, and only the share that it is hidden by is added.
    let hidden = 1.0 - dot(passing, vec3f(1.0 / 3));
    let fogged = through_fog(vec4f(light / exposed(vec3f(1)), hidden), pixel, project(position).z);
    sight.light += sight.passing * fogged.rgb;
    sight.passing *= passing;

    // Such a body is a lens, and bends sight on its way out too.
    let end = position + bent * (metres + clamp(gap, 0.0, body.thickness));
    if distance_along_view(end) > 0.0 {
        sight.place = place_seen(sight.place, body.distance, project(end).xy - (vec2f(pixel) + 0.5), distance_along_view(end));
    }
}

// What a cloudy body sends back, as if it were matte.
fn scattered_light(body: Body, color: vec3f, surface: SurfacePoint) -> vec3f {
    // So that a wall of water still takes a low sun.
    const SIDE_LIGHT = 0.4;

    let emitter = &tables.emitters[body.emitter];
    var matte = material_at(emitter.material);
    matte.roughness = 1;
    // Light that scatters metres down knows little of the slope here. Only what is cloudy within a drop shows its shape.
    let cloudiness = select(1.0 - exp(-4.0 * emitter.turbidity * body.clearance), 1.0, body.clearance == 0.0);
    var scattering = surface;
    scattering.normal = direction_or(mix(vec3f(0, 1, 0), surface.normal, max(cloudiness, SIDE_LIGHT)), surface.normal);
    return exposed(shade(vec4f(color, 1), true, matte, scattering).rgb);
}

// Where the picture shows what a bent line of sight meets. The line goes from `near` to `far`, and `shift` pixels across.
fn place_seen(start: vec2f, near: f32, shift: vec2f, far: f32) -> vec2f {
    // There is nothing beyond the picture's edge. A line goes at most half way there, which stretches what is near it.
    let kept = clamp(shift, 0.5 * (camera.viewport.xy + 0.5 - start), 0.5 * (camera.viewport.zw - 0.5 - start));
    // If something hides its end, it stops at that thing's distance. There it has either met it, or passed beside it.
    let in_the_way = opaque_distance(vec2i(start + kept));
    return start + kept * saturate((in_the_way - near) / max(far - near, 1e-9));
}

fn picture_at(place: vec2f) -> vec4f {
    let corner = place - 0.5;
    var sum = vec4f();
    for (var index = 0; index < 4; index++) {
        let weight = bilinear_share(corner, index);
        sum += resolved_color(within_viewport(vec2i(corner) + vec2i(index % 2, index / 2))) * weight;
    }
    return sum;
}

// The depth that a liquid writes. Translucent particles behind it are dimmed by the liquid's whole thickness. So where there
// is foam it lies a little way down, and the foam near the surface stays white.
fn past_the_foam(pixel: vec2i) -> f32 {
    const SPACINGS = 3.5;

    let distance = distance_to(LIQUID_BODY, pixel);
    // Without the depth, it could sink through the bed.
    @if(liquid_surfaces && has_depth) {
        let emitter = &tables.emitters[liquid_emitter(pixel)];
        if distance < NOWHERE && emitter.neighbors.foam > 0.0 {
            // No farther than can be seen into it.
            let seen = min(SPACINGS * spacing_at(pixel), 0.5 / max(emitter.turbidity, 1e-6));
            return distance + min(seen, 0.5 * (opaque_distance(pixel) - distance));
        }
    }
    return distance;
}

@compute @workgroup_size(16, 16)
fn find_depths(@builtin(global_invocation_id) id: vec3u) {
    let pixel = vec2i(id.xy);
    if is_in_viewport(pixel) {
        let distance = min(distance_to(NEAR_PANE, pixel), past_the_foam(pixel));
        textureStore(depth_output, pixel, vec4f(select(project(point_at(pixel, distance)).z, -1.0, distance == NOWHERE)));
    }
}

@compute @workgroup_size(16, 16)
fn look_through(@builtin(global_invocation_id) id: vec3u) {
    if !is_in_viewport(vec2i(id.xy)) || textureLoad(surface_depths, id.xy, 0).x < 0.0 {
        return;
    }
    var sight = Sight(vec2f(id.xy) + 0.5, vec3f(), vec3f(1));
    var crossed = 0u;
    for (var turn = 0u; turn < BODIES; turn++) {
        var next = BODIES;
        var least = NOWHERE;
        for (var body = 0u; body < BODIES; body++) {
            let distance = distance_to(body, vec2i(sight.place));
            if (crossed >> body) % 2 == 0 && distance < least {
                next = body;
                least = distance;
            }
        }
        if next == BODIES {
            break;
        }
        crossed |= 1u << next;
        cross_body(&sight, body_at(next, vec2i(sight.place)));
    }
    let behind = picture_at(sight.place);
    let alpha = mix(1.0, behind.a, dot(sight.passing, vec3f(1.0 / 3)));
    textureStore(refracted_output, id.xy, min(vec4f(sight.light + sight.passing * behind.rgb, alpha), vec4f(BRIGHTEST)));
}

@vertex
fn cover_surfaces(@builtin(vertex_index) corner: u32) -> @builtin(position) vec4f {
    return full_screen_corner(corner);
}

struct Replacement {
    @location(0) color: vec4f,
    @if(has_depth) @builtin(frag_depth) depth: f32,
}

@fragment
fn write_surfaces(@builtin(position) position: vec4f) -> Replacement {
    let depth = textureLoad(surface_depths, vec2u(position.xy), 0).x;
    if depth < 0.0 {
        discard;
    }
    var replacement: Replacement;
    replacement.color = textureLoad(refracted, vec2u(position.xy), 0);
    @if(has_depth) { replacement.depth = depth; }
    return replacement;
}
