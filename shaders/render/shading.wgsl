// The light on a point of a particle. Fragment shaders and compute drawing both end here.

import package::compile::materials::Look;
import package::render::camera::camera;
import package::render::instance::BRIGHTEST;

@group(0) @binding(61) var shadow_map: texture_depth_2d;
@group(0) @binding(62) var shadow_test: sampler_comparison;

// The two vectors may have any length.
struct Spot {
    position: vec3f,
    normal: vec3f,
    toward_eye: vec3f,
}

// `color` is premultiplied, and so is the result.
fn shade(color: vec4f, lit: bool, look: Look, spot: Spot) -> vec4f {
    @if(!lighting && !styled) return color;
    @if(lighting || styled) {
        var light = color.rgb;
        @if(lighting)
        if lit {
            light = reflected(color.rgb, look, spot);
        }
        return vec4f(min(light + color.rgb * look.emission, vec3f(BRIGHTEST)), color.a);
    }
}

// Lambert's law and a GGX highlight, with the sun scaled so that a white surface that faces it has its colour.
fn reflected(color: vec3f, look: Look, spot: Spot) -> vec3f {
    let light = camera.light;
    let n = normalize(spot.normal);
    let v = normalize(spot.toward_eye);
    // The small term keeps this finite when the camera looks straight into the sun.
    let halfway = (light.toward_sun + v) / (length(light.toward_sun + v) + 1e-6);
    let facing = saturate(vec3f(dot(n, light.toward_sun), abs(dot(n, v)), dot(n, halfway)));

    let slope = max(look.roughness * look.roughness, 0.01);
    let spread = slope / (facing.z * facing.z * (slope * slope - 1.0) + 1.0);
    let unmasked = 0.5 / max(mix(2.0 * facing.x * facing.y, facing.x + facing.y, slope), 1e-3);
    // A highlight dims with a surface that is nearly black, so that fading to black works.
    let sheen = min(4.0 * max(color.r, max(color.g, color.b)), 1.0);
    let head_on = mix(vec3f(0.04 * sheen), color, look.metalness);
    let gloss = head_on + max(sheen - head_on, vec3f()) * pow(max(1.0 - dot(v, halfway), 1e-3), 5.0);
    let matte = color * (1.0 - look.metalness);

    var sun = light.sun * facing.x;
    @if(shadows) {
        sun *= sunlit_share(spot.position, n);
    }
    let sky = vec2f(0.65) + 0.35 * vec2f(n.y, reflect(-v, n).y);
    return sun * (matte + gloss * (spread * spread * unmasked)) + light.ambient * (matte * sky.x + color * look.metalness * sky.y);
}

fn sunlit_share(position: vec3f, normal: vec3f) -> f32 {
    let light = camera.light;
    // Clear of the surface's own shadow, whose outline is only good to a texel.
    let lifted = position + (1.5 * normal + light.toward_sun) * light.shadow_texel;
    let clip = (light.shadow_from_world * vec4f(lifted, 1)).xyz;
    let texel = 1.0 / vec2f(textureDimensions(shadow_map));
    var share = 0.0;
    for (var corner = 0u; corner < 4; corner++) {
        let place = clip.xy * vec2f(0.5, -0.5) + 0.5 + (vec2f(vec2u(corner % 2, corner / 2)) - 0.5) * texel;
        share += 0.25 * textureSampleCompareLevel(shadow_map, shadow_test, place, saturate(clip.z));
    }
    return mix(share, 1.0, smoothstep(0.9, 1.0, max(abs(clip.x), abs(clip.y))));
}
