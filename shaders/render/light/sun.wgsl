// How much of the sun gets past what is opaque, and through smoke.

import package::render::camera::camera;

@group(0) @binding(61) var shadow_map: texture_depth_2d;
@group(0) @binding(62) var shadow_test: sampler_comparison;
// Red is what gets straight through, and green takes in what is scattered on. `smoke.wgsl` fills it.
@group(0) @binding(76) var smoke_map: texture_3d<f32>;
@group(0) @binding(77) var smoke_filter: sampler;

// On a surface, and then within smoke, which has a normal of zero.
fn sunlit_shares(position: vec3f, normal: vec3f) -> vec2f {
    var shares = vec2f(1);
    @if(shadows) { shares *= share_past_solids(position, normal); }
    @if(smoke_shadows) {
        let clip = (camera.light.smoke_from_world * vec4f(position, 1)).xyz;
        let through = textureSampleLevel(smoke_map, smoke_filter, vec3f(clip.xy * vec2f(0.5, -0.5) + 0.5, clip.z), 0).xy;
        shares *= mix(through, vec2f(1), share_off_the_map(clip.xy));
    }
    return shares;
}

fn share_off_the_map(clip: vec2f) -> f32 {
    return smoothstep(0.9, 1.0, max(abs(clip.x), abs(clip.y)));
}

fn share_past_solids(position: vec3f, normal: vec3f) -> f32 {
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
    return mix(share, 1.0, share_off_the_map(clip.xy));
}
