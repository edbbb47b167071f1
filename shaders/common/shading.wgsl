// The colour of a point on a particle. Fragment shaders and compute drawing both end here.

import package::common::camera::camera;
import package::common::instance::BRIGHTEST;

// `color` is premultiplied, and so is the result. The two vectors may have any length.
fn shade(color: vec4f, lit: bool, normal: vec3f, toward_eye: vec3f) -> vec4f {
    @if(lighting)
    if lit {
        const SHININESS = 40.0;

        let light = camera.light;
        let n = normalize(normal);
        let v = normalize(toward_eye);
        let facing_sun = saturate(dot(n, light.toward_sun));
        let ambient = light.ambient * (0.65 + 0.35 * n.y);
        // The small term keeps this finite when the camera looks straight into the sun.
        let halfway = (light.toward_sun + v) / (length(light.toward_sun + v) + 1e-6);
        let glint = pow(max(dot(n, halfway), 1e-3), SHININESS) * min(4.0 * facing_sun, 1.0);
        // Highlights are paler than the surface, but dim with it, so that fading to black works.
        let gloss = mix(color.rgb, vec3f(max(color.r, max(color.g, color.b))), 0.35);
        let reflected = color.rgb * (ambient + light.sun * facing_sun) + gloss * light.sun * glint;
        return vec4f(min(reflected, vec3f(BRIGHTEST)), color.a);
    }
    return color;
}
