// Lights opaque pixels after they are all drawn. `src/render/light/deferred.rs` has the method.

import package::compile::materials::material_at;
import package::gpu::half_floats::{pack_halves, unpack_halves};
import package::gpu::scene_depth::scene_depth_at;
import package::render::camera::{camera, toward_eye, unproject};
import package::render::compute_raster::layer::lay_over;
import package::render::compute_raster::samples::Samples;
import package::render::light::atmosphere::through_fog;
import package::render::shading::{SurfacePoint, shade};

// A pixel's albedo and clearance as half floats, its normal, and its material above one of the kinds below.
@group(0) @binding(90) var surfaces: texture_2d<u32>;
@group(0) @binding(91) var blank_surfaces: texture_storage_2d<rgba32uint, write>;

const SURFACE_ABSENT = 0u;
const SURFACE_FINISHED = 1u; // It has its colour, but for fog.
const SURFACE_TO_LIGHT = 2u;

// Of the fragment that is being drawn.
var<private> put_off: PutOff;

struct PutOff {
    is_lit: bool,
    material: u32,
    normal: vec3f,
    clearance: f32,
}

// As `shade`, for a fragment.
fn shade_pixel(color: vec4f, lit: bool, material: u32, surface: SurfacePoint) -> vec4f {
    @if(deferring) {
        put_off = PutOff(lit, material, surface.normal, surface.clearance);
        return select(shade(color, false, material_at(material), surface), color, lit);
    }
    @if(!deferring) return shade(color, lit, material_at(material), surface);
}

fn packed_surface(color: vec3f) -> vec4u {
    let kind = select(SURFACE_FINISHED, SURFACE_TO_LIGHT, put_off.is_lit);
    let normal = put_off.normal * inverseSqrt(max(dot(put_off.normal, put_off.normal), 1e-30));
    let last = (pack2x16snorm(vec2f(normal.z, 0)) & 0xffff) | (kind << 16) | (put_off.material << 18);
    return vec4u(pack_halves(vec4f(color, put_off.clearance)), pack2x16snorm(normal.xy), last);
}

@compute @workgroup_size(16, 16)
fn clear_surfaces(@builtin(global_invocation_id) id: vec3u) {
    if all(id.xy < textureDimensions(blank_surfaces)) {
        textureStore(blank_surfaces, id.xy, vec4u(SURFACE_ABSENT));
    }
}

@compute @workgroup_size(16, 16)
fn light_surfaces(@builtin(global_invocation_id) id: vec3u) {
    let pixel = vec2i(id.xy);
    if any(pixel >= vec2i(camera.size)) {
        return;
    }
    let words = textureLoad(surfaces, pixel, 0);
    let kind = extractBits(words.w, 16, 2);
    if kind == SURFACE_ABSENT {
        return;
    }
    let halves = unpack_halves(words.xy);
    let depth = scene_depth_at(pixel);
    var color = vec4f(halves.rgb, 1);
    if kind == SURFACE_TO_LIGHT {
        let position = unproject(pixel, depth);
        let normal = vec3f(unpack2x16snorm(words.z), unpack2x16snorm(words.w).x);
        color = shade(color, true, material_at(words.w >> 18), SurfacePoint(position, normal, toward_eye(position), halves.a));
    }
    lay_over(pixel, through_fog(color, pixel, depth).rgb, Samples(1));
}
