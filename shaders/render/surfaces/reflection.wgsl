// What a liquid or a glass mirrors.

import package::render::camera::{camera, distance_along_view, is_in_viewport, project};
import package::render::light::atmosphere::{blurred_sky, exposed};
import package::render::scene_color::resolved_color;
import package::render::shading::{Brdf, SurfacePoint, ambient_from, direct_light};
import package::render::surfaces::medium::{opaque_distance, pixels_a_metre};

// Of the sun and the point lights.
fn highlights(brdf: Brdf, surface: SurfacePoint) -> vec3f {
    // A glint on a single pixel would flicker through the bloom.
    const BRIGHTEST_GLINT = 24.0;

    return min(direct_light(brdf, surface), vec3f(BRIGHTEST_GLINT));
}

fn surroundings_towards(direction: vec3f, blur: f32) -> vec3f {
    @if(sky) return exposed(blurred_sky(direction, blur));
    @if(!sky) return exposed(ambient_from(direction));
}

// The picture, where a march along the mirrored ray meets its depth, and elsewhere the sky.
fn mirrored(position: vec3f, brdf: Brdf) -> vec3f {
    const STEPS = 24.0;
    // Of the picture's height.
    const REACH = 0.5;

    let direction = reflect(-brdf.view, brdf.normal);
    let surroundings = surroundings_towards(direction, brdf.alpha);

    let metres = REACH * (camera.viewport.w - camera.viewport.y) / pixels_a_metre(distance_along_view(position));
    for (var step = 1.0; step <= STEPS; step += 1.0) {
        let share = step / STEPS;
        let point = position + direction * (metres * share * share);
        let pixel = vec2i(floor(project(point).xy));
        if distance_along_view(point) <= 0.0 || !is_in_viewport(pixel) {
            break;
        }
        let past = distance_along_view(point) - opaque_distance(pixel);
        if past > 0.0 && past < 4.0 * metres * share / STEPS {
            let sharpness = 1.0 - saturate(4.0 * brdf.alpha);
            return mix(surroundings, resolved_color(pixel).rgb, sharpness * (1.0 - smoothstep(0.7, 1.0, share)));
        }
    }
    return surroundings;
}
