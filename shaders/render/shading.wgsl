// The light on a point of a particle. Fragment shaders and compute drawing both end here.

import package::compile::materials::Material;
import package::gpu::half_floats::BRIGHTEST;
import package::render::camera::camera;

@group(0) @binding(61) var shadow_map: texture_depth_2d;
@group(0) @binding(62) var shadow_test: sampler_comparison;

// The two vectors may have any length.
struct SurfacePoint {
    position: vec3f,
    normal: vec3f,
    toward_eye: vec3f,
}

// `color` is premultiplied, and so is the result.
fn shade(color: vec4f, lit: bool, material: Material, surface: SurfacePoint) -> vec4f {
    @if(!lighting && !materials) return color;
    @if(lighting || materials) {
        var light = color.rgb;
        @if(lighting)
        if lit {
            light = reflected(color.rgb, material, surface);
        }
        return vec4f(min(light + color.rgb * material.emission, vec3f(BRIGHTEST)), color.a);
    }
}

// Lambert's law and a GGX highlight, with the sun scaled so that a white surface that faces it has its colour.
fn reflected(color: vec3f, material: Material, surface: SurfacePoint) -> vec3f {
    let light = camera.light;
    let normal = normalize(surface.normal);
    let view = normalize(surface.toward_eye);
    // The small term keeps this finite when the camera looks straight into the sun.
    let half_vector = (light.toward_sun + view) / (length(light.toward_sun + view) + 1e-6);
    let n_dot_l = saturate(dot(normal, light.toward_sun));
    let n_dot_v = saturate(abs(dot(normal, view)));
    let n_dot_h = saturate(dot(normal, half_vector));

    let alpha = max(material.roughness * material.roughness, 0.01);
    let root_of_distribution = alpha / (n_dot_h * n_dot_h * (alpha * alpha - 1.0) + 1.0);
    let distribution = root_of_distribution * root_of_distribution;
    // An approximation of Smith's height-correlated term.
    let visibility = 0.5 / max(mix(2.0 * n_dot_l * n_dot_v, n_dot_l + n_dot_v, alpha), 1e-3);
    // A highlight dims with a surface that is nearly black, so that fading to black works.
    let f90 = min(4.0 * max(color.r, max(color.g, color.b)), 1.0);
    let f0 = mix(vec3f(0.04 * f90), color, material.metalness);
    let fresnel = f0 + max(f90 - f0, vec3f()) * pow(max(1.0 - dot(view, half_vector), 1e-3), 5.0);
    let specular = fresnel * (distribution * visibility);
    let diffuse = color * (1.0 - material.metalness);

    var sun = light.sun * n_dot_l;
    @if(shadows) {
        sun *= sunlit_share(surface.position, normal);
    }
    // The sky is brighter from above: along the normal, and along the reflection.
    let sky = vec2f(0.65) + 0.35 * vec2f(normal.y, reflect(-view, normal).y);
    let ambient = diffuse * sky.x + color * material.metalness * sky.y;
    return sun * (diffuse + specular) + light.ambient * ambient;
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
