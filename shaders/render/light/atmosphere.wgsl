// The sky and the fog.

import package::gpu::half_floats::BRIGHTEST;
import package::render::camera::{camera, distance_along_view, toward_eye, unproject};
import package::render::surfaces::behind::is_for_this_round;

// Without the sun, whose highlight is worked out apart. `blur` is from 0, a mirror's view, to 1.
fn blurred_sky(direction: vec3f, blur: f32) -> vec3f {
    let light = camera.light;
    let height = abs(direction.y);
    let above = mix(light.zenith.rgb, light.horizon.rgb, pow(max(1.0 - height, 1e-6), 4.0));
    let sharp = mix(above, light.ground.rgb, 1.0 - smoothstep(-0.05 - blur, blur, direction.y));
    let diffuse = mix(light.ground.rgb, mix(light.zenith.rgb, light.horizon.rgb, 0.3), 0.5 + 0.5 * direction.y);
    return mix(sharp, diffuse, blur);
}

fn sky_color(direction: vec3f) -> vec3f {
    // Of the angle from the sun's centre.
    const DISC_RADIUS = 0.012;

    let angle = distance(direction, camera.light.toward_sun);
    let disc = 40.0 * (1.0 - smoothstep(0.8 * DISC_RADIUS, DISC_RADIUS, angle));
    let halo = 0.3 * exp(-14.0 * angle);
    return blurred_sky(direction, 0) + camera.light.sun * ((disc + halo) * smoothstep(-0.01, 0.0, direction.y));
}

// The share of light that gets through the fog along a straight line, from `start` by `travel`.
fn share_past_fog(start: vec3f, travel: vec3f) -> f32 {
    let light = camera.light;
    let lowest = (min(start.y, start.y + travel.y) - light.fog_base) / light.fog_height;
    let rise = max(abs(travel.y) / light.fog_height, 1e-3);
    let mean_density = light.fog_density * exp(min(-lowest, 40.0)) * (1.0 - exp(-rise)) / rise;
    let depth = mean_density * length(travel);
    @if(!host_light) return exp(-depth);
    @if(host_light) {
        let curve = light.fog_curve;
        let clear = exp(-depth * select(1.0, depth, curve.z != 0.0)) * saturate(1.0 - (length(travel) - curve.x) * curve.y);
        return mix(1.0, clear, curve.w);
    }
}

// For a premultiplied colour at a pixel and a depth. All light that is drawn comes through here once, so it is exposed
// here too, and split at a refracting surface.
fn through_fog(color: vec4f, pixel: vec2i, depth: f32) -> vec4f {
    @if(behind_surfaces)
    if !is_for_this_round(pixel, depth) {
        return vec4f();
    }
    @if(!fog || distorting || deferring) return color;
    @if(fog && !distorting && !deferring) {
        var clear = 1.0;
        if camera.light.fog_curve.w > 0.0 {
            let position = unproject(pixel, depth);
            clear = share_past_fog(position, toward_eye(position) * select(distance_along_view(position), 1.0, camera.eye.w != 0.0));
        }
        @if(multiplying) return color * max(clear, 1e-6);
        @if(!multiplying) return vec4f(exposed(mix(camera.light.fog_color * color.a, color.rgb, clear)), color.a);
    }
}

fn exposed(light: vec3f) -> vec3f {
    @if(host_light) return min(light * camera.light.exposure, vec3f(BRIGHTEST));
    @if(!host_light) return light;
}
