// The light on a point of a particle. Fragment shaders and compute drawing both end here.

import package::compile::materials::{MATERIAL_TURNS_TO_SUN, Material, material_at};
import package::gpu::half_floats::BRIGHTEST;
import package::render::camera::camera;
import package::render::instance::Instance;
import package::render::light::atmosphere::blurred_sky;
import package::render::light::points::{color_of_light, find_light, light_arriving, walk_lights};
import package::render::light::sun::sunlit_shares;

// The two vectors may have any length.
struct SurfacePoint {
    position: vec3f,
    normal: vec3f,
    toward_eye: vec3f,
    clearance: f32, // Nothing that is this near shadows it.
}

// What turns to the camera turns to the sun to cast its shadow, and so cuts through itself.
fn shadow_clearance(instance: Instance) -> f32 {
    var reach = instance.size;
    @if(axes)
    if instance.has_axes {
        reach = 3.0 * max(length(instance.axes.near_side), length(instance.axes.far_side));
    }
    return select(0.0, reach, (material_at(instance.material).options & MATERIAL_TURNS_TO_SUN) != 0);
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

// What is the same for every light on one point. Both vectors have a length of 1.
struct Brdf {
    normal: vec3f,
    view: vec3f,
    diffuse: vec3f,
    f0: vec3f,
    f90: f32,
    alpha: f32,
}

fn reflected(color: vec3f, material: Material, surface: SurfacePoint) -> vec3f {
    // A highlight dims with a surface that is nearly black, so that fading to black works.
    let f90 = min(4.0 * max(color.r, max(color.g, color.b)), 1.0);
    let f0 = mix(vec3f(0.04 * f90), color, material.metalness);
    let alpha = max(material.roughness * material.roughness, 0.01);
    let brdf = Brdf(normalize(surface.normal), normalize(surface.toward_eye), color * (1.0 - material.metalness), f0, f90, alpha);

    let light = direct_light(brdf, surface);
    let mirrored = reflect(-brdf.view, brdf.normal);
    @if(!sky) let surroundings = color * material.metalness * ambient_from(mirrored);
    @if(sky) let surroundings = blurred_sky(mirrored, alpha) * fresnel(f0, f90 * (1.0 - material.roughness), dot(brdf.normal, brdf.view));
    return light + brdf.diffuse * ambient_from(brdf.normal) + surroundings;
}

// From the sun and the point lights.
fn direct_light(brdf: Brdf, surface: SurfacePoint) -> vec3f {
    let clear_of_itself = surface.position + camera.light.toward_sun * surface.clearance;
    var light = camera.light.sun * sunlit_shares(clear_of_itself, brdf.normal).x * response(brdf, camera.light.toward_sun);
    @if(point_lights) {
        var walk = walk_lights(surface.position);
        while find_light(&walk) {
            let arriving = light_arriving(walk, surface.position, 0);
            if arriving.strength > 0.0 && dot(arriving.toward_light, brdf.normal) > 0.0 {
                light += color_of_light(walk) * arriving.strength * response(brdf, arriving.toward_light);
            }
        }
    }
    return light;
}

// A scene's is brighter from above.
fn ambient_from(direction: vec3f) -> vec3f {
    @if(host_light) return camera.light.ambient;
    @if(!host_light) return camera.light.ambient * (0.65 + 0.35 * direction.y);
}

// Schlick's approximation.
fn fresnel(f0: vec3f, f90: f32, cosine: f32) -> vec3f {
    return f0 + max(f90 - f0, vec3f()) * pow(max(1.0 - abs(cosine), 1e-3), 5.0);
}

// Lambert's law and a GGX highlight, scaled so that a white surface that faces a light has its colour.
fn response(brdf: Brdf, toward_light: vec3f) -> vec3f {
    // The small term keeps this finite when the camera looks straight into the light.
    let half_vector = (toward_light + brdf.view) / (length(toward_light + brdf.view) + 1e-6);
    let n_dot_l = saturate(dot(brdf.normal, toward_light));
    let n_dot_v = saturate(abs(dot(brdf.normal, brdf.view)));
    let n_dot_h = saturate(dot(brdf.normal, half_vector));

    let root_of_distribution = brdf.alpha / (n_dot_h * n_dot_h * (brdf.alpha * brdf.alpha - 1.0) + 1.0);
    let distribution = root_of_distribution * root_of_distribution;
    // An approximation of Smith's height-correlated term.
    let visibility = 0.5 / max(mix(2.0 * n_dot_l * n_dot_v, n_dot_l + n_dot_v, brdf.alpha), 1e-3);
    let specular = fresnel(brdf.f0, brdf.f90, dot(brdf.view, half_vector)) * (distribution * visibility);
    return (brdf.diffuse + specular) * n_dot_l;
}
