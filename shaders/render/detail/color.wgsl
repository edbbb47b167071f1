// One pixel of a material that has details. A plain one takes `apply_paint`, which reads no table.
//
// All that a fragment is passed is its instance's place, so the other particles of its list carry only that much more.

import package::compile::details::details_at;
import package::compile::materials::{
    MATERIAL_ADDS, MATERIAL_DISSOLVES, MATERIAL_EVEN_ALONG, MATERIAL_NORMAL_MAP, MATERIAL_OWN_SHADING, MATERIAL_RIBBON,
    MATERIAL_RIM, MATERIAL_VOLUME, material_at,
};
import package::gpu::half_floats::BRIGHTEST;
import package::render::camera::{camera, distance_along_view, step_on_screen, steps_on_plane, toward_eye, unproject};
import package::render::detail::light_maps::lit_smoke;
import package::render::detail::lookup::{Lookup, lookup_at, sample_cell, sample_frames, sample_picture};
import package::render::detail::own_shading::shade_by_program;
import package::render::detail::sampling::straightened;
import package::render::facing::direction_or;
import package::render::instance::{Instance, listed_instance};
import package::render::light::atmosphere::through_fog;
import package::render::light::deferred::shade_pixel;
import package::render::paint::{Paint, PaintPoint, cutoff_at, has_option, is_on_a_mesh, on_texture, share_shown};
import package::render::shading::{SurfacePoint, shade, shadow_clearance};

// What the cull is drawing. It is in no list.
var<private> splatted_instance: Instance;

fn instance_with(paint: Paint) -> Instance {
    @if(culling) return splatted_instance;
    @if(!culling) return listed_instance(paint.extras.x);
}

// `tint` is the particle's colour there, and `normal` may have any length, or be zero for a quad's own.
// Its alpha is negative where the pixel is cut out.
fn detailed_color(tint: vec4f, paint: Paint, point: PaintPoint, depth: f32, normal: vec3f) -> vec4f {
    let instance = instance_with(paint);
    let position = unproject(point.pixel, depth);
    let facing = normalize(select(normal, quad_normal(instance), all(normal == vec3f())));
    var surface = SurfacePoint(position, facing, toward_eye(position), shadow_clearance(instance));
    let lookup = lookup_at(instance, paint, on_texture(paint.options.w, point));

    var color = tint;
    var opacity = 1.0; // What a cut-out goes by.
    var cutoff = unpack2x16unorm(paint.options.y).y;
    @if(textured)
    if paint.basics.y != 0 {
        let texel = sample_picture(instance, paint, lookup);
        color *= texel;
        opacity = texel.a;
        cutoff = cutoff_at(paint, PaintPoint(point.pixel, point.distance, lookup.uv, lookup.slopes));
    }
    @if(normal_maps)
    if has_option(paint, MATERIAL_NORMAL_MAP) {
        let mapped = 2.0 * sample_frames(details_at(instance.material).normal_map, lookup).xyz - 1.0;
        surface.normal = direction_or(tangent_frame(surface, lookup.slopes) * mapped, facing);
    }
    @if(own_shading)
    if has_option(paint, MATERIAL_OWN_SHADING) {
        // A trail's `soft` sprite ignores the way along it, but a program may not.
        color = shade_by_program(instance, color, on_texture(paint.options.w & ~MATERIAL_EVEN_ALONG, point), surface);
        @if(opaque) { opacity = color.a; }
    }
    var erosion = Erosion(1, vec4f());
    @if(dissolves)
    if has_option(paint, MATERIAL_DISSOLVES) {
        erosion = erosion_at(instance, lookup);
        @if(opaque) { erosion.left = ceil(erosion.left); }
    }
    @if(cutouts)
    if opacity < cutoff || erosion.left == 0.0 {
        return vec4f(-1);
    }

    @if(distorting) {
        let strength = color.a * erosion.left * share_shown(paint, point);
        return offset_behind(instance, paint, surface, facing) * strength;
    }
    @if(opaque) { color = vec4f(straightened(color).rgb, 1); }
    @if(!distorting) {
        @if(!casting) { color = lit_color(instance, paint, color, surface, point.uv, lookup); }
        let finished = with_glows(instance, paint, color, surface, erosion) * (erosion.left * share_shown(paint, point));
        return through_fog(finished, point.pixel, depth);
    }
}

fn lit_color(instance: Instance, paint: Paint, color: vec4f, surface: SurfacePoint, uv: vec2f, lookup: Lookup) -> vec4f {
    @if(volumes)
    if has_option(paint, MATERIAL_VOLUME) && !is_on_a_mesh(paint) {
        return lit_smoke(instance, paint, color, uv, lookup);
    }
    @if(lit_details) return shade_pixel(color, instance.lit, instance.material, surface);
    @if(!lit_details) return shade(color, false, material_at(instance.material), surface);
}

fn with_glows(instance: Instance, paint: Paint, own: vec4f, surface: SurfacePoint, erosion: Erosion) -> vec4f {
    var color = own;
    @if(rims)
    if has_option(paint, MATERIAL_RIM) {
        color += vec4f(rim_light(instance, surface) * color.a, 0);
    }
    let light = min(mix(color.rgb, erosion.glow.rgb * color.a, erosion.glow.a), vec3f(BRIGHTEST));
    return vec4f(light, select(color.a, 0.0, has_option(paint, MATERIAL_ADDS)));
}

// As `../distortion.wgsl` reads it. With no normal map, a particle is a lens that magnifies about its centre.
fn offset_behind(instance: Instance, paint: Paint, surface: SurfacePoint, facing: vec3f) -> vec4f {
    var tilt = (surface.position - instance.position) / (0.5 * instance.size);
    @if(trails)
    if has_option(paint, MATERIAL_RIBBON) {
        let along = direction_or(instance.axes.reach, vec3f());
        tilt -= along * dot(tilt, along);
    }
    if has_option(paint, MATERIAL_NORMAL_MAP) {
        tilt = surface.normal - facing * dot(surface.normal, facing);
    }
    let metres = tilt * (-details_at(instance.material).distortion * instance.size);
    let pixels = clamp(step_on_screen(camera.clip_from_world * vec4f(surface.position, 1), metres), -camera.size, camera.size);
    return vec4f(pixels, length(pixels) / max(distance_along_view(surface.position), 0.1), 0);
}

fn quad_normal(instance: Instance) -> vec3f {
    @if(axes)
    if instance.has_axes {
        return direction_or(cross(instance.axes.near_side, instance.axes.reach) * 1e6, camera.back);
    }
    return camera.back;
}

// The ways in the world that are to the right of a picture, above it, and out of it.
fn tangent_frame(surface: SurfacePoint, slopes: mat2x2f) -> mat3x3f {
    let steps = steps_on_plane(surface.position, surface.normal);
    let side = sign(determinant(slopes)) * 1e9;
    let right = steps * vec2f(slopes[1].y, -slopes[0].y) * side;
    let up = steps * vec2f(slopes[1].x, -slopes[0].x) * side;
    return mat3x3f(direction_or(right, vec3f()), direction_or(up, vec3f()), surface.normal);
}

fn rim_light(instance: Instance, surface: SurfacePoint) -> vec3f {
    let details = details_at(instance.material);
    let turned_away = 1.0 - abs(dot(surface.normal, normalize(surface.toward_eye)));
    return details.rim_color * pow(max(turned_away, 1e-6), details.rim_power);
}

// What dissolving makes of a point.
struct Erosion {
    left: f32,
    glow: vec4f, // A colour, and its share.
}

fn erosion_at(instance: Instance, lookup: Lookup) -> Erosion {
    let details = details_at(instance.material);
    let level = instance.life.dissolved;
    if level <= 0.0 {
        return Erosion(1, vec4f());
    }
    let mask = sample_cell(details.mask, lookup.uv, lookup.slopes, lookup.repeats);
    let above = mask.r * mask.a - level;
    // Neither band is wider than the level is high, so that a particle that is whole shows no sign of them.
    let bands = max(min(vec2f(details.fade, details.edge), vec2f(level)), vec2f(1e-6));
    let glow = 1.0 - smoothstep(0.5, 1.0, above / bands.y);
    return Erosion(saturate(above / bands.x), vec4f(details.edge_color, glow));
}
