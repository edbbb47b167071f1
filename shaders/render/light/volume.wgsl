// Lights a translucent quad as a puff of smoke, with a bright side and a dark one.
//
// Light changes slowly across a puff. So it is worked out once a frame, at 5 by 5 points that a fragment then samples, as
// in Sousa and Geffroy, "The Devil is in the Details: idTech 666", 2016. A small puff needs only one point.

import package::compile::materials::{MATERIAL_NORMAL_MAP, MATERIAL_SIX_WAY, MATERIAL_VOLUME, material_at};
import package::gpu::half_floats::BRIGHTEST;
import package::render::camera::camera;
import package::render::facing::direction_or;
import package::render::instance::{Instance, is_detailed, orient, shape_of};
import package::render::light::points::{color_of_light, find_light, light_arriving, walk_lights};
import package::render::light::sun::sunlit_shares;
import package::render::quad::quad_pixels;
import package::render::shading::ambient_from;
import package::render::survivor::bins;

const PATCH_TEXELS = 5u;
const PATCHES_ACROSS = 512u;

@if(scattering) @group(0) @binding(87) var light_patches: texture_storage_2d<rgba16float, write>;
@if(!scattering) @group(0) @binding(87) var light_patches: texture_2d<f32>;
@group(0) @binding(88) var patch_filter: sampler;

fn is_volume(instance: Instance) -> bool {
    @if(volumes) return (material_at(instance.material).options & MATERIAL_VOLUME) != 0;
    @if(!volumes) return false;
}

// Whether its own maps say how it takes the light from each side.
fn has_light_maps(instance: Instance) -> bool {
    @if(light_maps) return (material_at(instance.material).options & (MATERIAL_SIX_WAY | MATERIAL_NORMAL_MAP)) != 0;
    @if(!light_maps) return false;
}

// The light at one point of a puff.
struct VolumeLight {
    total: vec3f,
    // With light maps, how much of that is from the right, above and the front, and from the left, below and behind.
    positive: mat3x3f,
    negative: mat3x3f,
}

// A point of a puff, whose ball bulges towards the camera.
struct VolumePoint {
    position: vec3f,
    normal: vec3f,
    axes: mat3x3f, // Right, up and out.
    has_maps: bool,
}

// `place` runs from -1 to 1, with y up.
fn point_in_volume(instance: Instance, place: vec2f) -> VolumePoint {
    let sides = 0.5 * instance.size * shape_of(instance);
    var reach = mat2x3f(orient(instance, vec3f(sides.x, 0, 0), true), orient(instance, vec3f(0, sides.y, 0), true));
    @if(axes)
    if instance.has_axes {
        reach = mat2x3f(instance.axes.near_side, instance.axes.reach);
    }
    let right = direction_or(reach[0], camera.right);
    let up = direction_or(reach[1], camera.up);
    let axes = mat3x3f(right, up, cross(right, up));
    let on_disc = place / max(length(place), 1.0);
    let normal = axes * vec3f(on_disc, sqrt(saturate(1.0 - dot(on_disc, on_disc))));
    let position = instance.position + reach * (0.8 * place) + axes[2] * (0.15 * instance.size);
    return VolumePoint(position, normal, axes, has_light_maps(instance));
}

// How bright a puff is where its ball has this cosine with a light. Some always gets through to the far side.
fn wrapped(cosine: f32) -> f32 {
    let facing = 0.5 + 0.5 * cosine;
    return 0.1 + 0.9 * facing * facing;
}

fn add_light(sum: ptr<function, VolumeLight>, point: VolumePoint, toward_light: vec3f, color: vec3f) {
    sum.total += color * select(wrapped(dot(point.normal, toward_light)), 1.0, point.has_maps);
    @if(light_maps) {
        let along = toward_light * point.axes;
        // A light inside the puff has a direction that is shorter than 1, and the rest comes from all round.
        let all_round = (1.0 - dot(along, along)) / 6.0;
        let positive = max(along, vec3f()) * along + all_round;
        let negative = min(along, vec3f()) * along + all_round;
        sum.positive += mat3x3f(color * positive.x, color * positive.y, color * positive.z);
        sum.negative += mat3x3f(color * negative.x, color * negative.y, color * negative.z);
    }
}

fn light_in_volume(instance: Instance, place: vec2f) -> VolumeLight {
    let point = point_in_volume(instance, place);
    var sum: VolumeLight;
    if point.has_maps {
        add_light(&sum, point, vec3f(0, 0.6, 0), camera.light.ambient);
    } else {
        sum.total = ambient_from(point.normal);
    }
    add_light(&sum, point, camera.light.toward_sun, camera.light.sun * sunlit_shares(point.position, vec3f()).y);
    @if(point_lights) {
        var walk = walk_lights(point.position);
        while find_light(&walk) {
            let arriving = light_arriving(walk, point.position, 0.35 * instance.size);
            add_light(&sum, point, arriving.toward_light, color_of_light(walk) * arriving.strength);
        }
    }
    return sum;
}

// For each side, the share of each channel that comes from there, in 10 bits.
fn packed_shares(light: VolumeLight) -> array<u32, 6> {
    let scale = 1023.0 / max(light.total, vec3f(1e-12));
    return array(
        packed_share(light.positive[0] * scale), packed_share(light.positive[1] * scale), packed_share(light.positive[2] * scale),
        packed_share(light.negative[0] * scale), packed_share(light.negative[1] * scale), packed_share(light.negative[2] * scale),
    );
}

fn packed_share(share: vec3f) -> u32 {
    return dot(vec3u(clamp(share + 0.5, vec3f(), vec3f(1023))), vec3u(1, 1u << 10, 1u << 20));
}

fn unpacked_share(word: u32) -> vec3f {
    return vec3f((vec3u(word) >> vec3u(0, 10, 20)) & vec3u(1023));
}

// What a point shows of its light, from what it would show if all came from each side.
fn share_reflected(shares: array<u32, 6>, positive: vec3f, negative: vec3f) -> vec3f {
    let from_positive = mat3x3f(unpacked_share(shares[0]), unpacked_share(shares[1]), unpacked_share(shares[2])) * positive;
    let from_negative = mat3x3f(unpacked_share(shares[3]), unpacked_share(shares[4]), unpacked_share(shares[5])) * negative;
    return (from_positive + from_negative) / 1023.0;
}

// Patches count from 1, so that 0 is none.
fn corner_of_patch(number: u32) -> vec2u {
    return vec2u((number - 1) % PATCHES_ACROSS, (number - 1) / PATCHES_ACROSS) * PATCH_TEXELS;
}

// Gives a puff a patch, unless it is small or there is no more room.
fn fill_patch(instance: ptr<function, Instance>) {
    // Between these sizes its points spread out from its centre, so that nothing jumps.
    const PIXELS = vec2f(10, 20);

    let pixels = quad_pixels(*instance);
    let spread = saturate((max(pixels.x, pixels.y) - PIXELS.x) / (PIXELS.y - PIXELS.x));
    if spread == 0.0 {
        return;
    }
    let number = 1 + atomicAdd(&bins[arrayLength(&bins) - 1].next, 1);
    if corner_of_patch(number).y >= textureDimensions(light_patches).y {
        return;
    }
    let emission = select(material_at(instance.material).emission, 0.0, is_detailed(*instance));
    var sum: VolumeLight;
    for (var index = 0u; index < PATCH_TEXELS * PATCH_TEXELS; index++) {
        let texel = vec2u(index % PATCH_TEXELS, index / PATCH_TEXELS);
        let light = light_in_volume(*instance, (vec2f(texel) / f32(PATCH_TEXELS - 1) - 0.5) * vec2f(2, -2) * spread);
        textureStore(light_patches, corner_of_patch(number) + texel, vec4f(min(light.total + emission, vec3f(BRIGHTEST)), 0));
        sum = VolumeLight(sum.total + light.total, sum.positive + light.positive, sum.negative + light.negative);
    }
    instance.light_patch = number;
    @if(light_maps) { instance.light_shares = packed_shares(sum); }
}

fn light_on_patch(number: u32, uv: vec2f) -> vec3f {
    let place = vec2f(corner_of_patch(number)) + 0.5 + saturate(uv) * f32(PATCH_TEXELS - 1);
    return textureSampleLevel(light_patches, patch_filter, place / vec2f(textureDimensions(light_patches)), 0).rgb;
}
