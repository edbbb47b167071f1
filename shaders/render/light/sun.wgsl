// How much of the sun gets past what is opaque, and through smoke.

import package::render::camera::camera;

@group(0) @binding(61) var shadow_map: texture_depth_2d;
@group(0) @binding(62) var shadow_test: sampler_comparison;
// Red is what gets straight through, and green takes in what is scattered on. `smoke.wgsl` fills it.
@group(0) @binding(76) var smoke_map: texture_3d<f32>;
@group(0) @binding(77) var smoke_filter: sampler;
@group(0) @binding(98) var host_shadow_maps: texture_depth_2d_array;
@group(0) @binding(99) var host_shadow_test: sampler_comparison;

// On a surface, and then within smoke, which has a normal of zero.
fn sunlit_shares(position: vec3f, normal: vec3f) -> vec2f {
    var shares = vec2f(1);
    @if(shadows) { shares *= share_past_solids(position, normal); }
    @if(host_shadows) { shares *= share_past_the_host(position, normal); }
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

// Clear of the surface's own shadow, whose outline is only good to a texel.
fn lifted(position: vec3f, normal: vec3f, texel: f32) -> vec4f {
    return vec4f(position + (1.5 * normal + camera.light.toward_sun) * texel, 1);
}

// One of four places round a point of a shadow map.
fn tap_at(clip: vec2f, corner: u32, texel: vec2f) -> vec2f {
    return clip * vec2f(0.5, -0.5) + 0.5 + (vec2f(vec2u(corner % 2, corner / 2)) - 0.5) * texel;
}

fn share_past_the_host(position: vec3f, normal: vec3f) -> f32 {
    var clip = vec3f();
    var layer = -1;
    for (var cascade = 3; cascade >= 0; cascade--) {
        let metres = camera.light.cascade_texels[cascade];
        let own = (camera.light.cascades[cascade] * lifted(position, normal, metres)).xyz;
        if metres > 0.0 && all(abs(own.xy) < vec2f(0.995)) && abs(own.z - 0.5) < 0.5 {
            clip = own;
            layer = i32(camera.light.cascade_layers[cascade]);
        }
    }
    if layer < 0 {
        return 1;
    }
    let texel = 1.0 / vec2f(textureDimensions(host_shadow_maps));
    var share = 0.0;
    for (var corner = 0u; corner < 4; corner++) {
        share += 0.25 * textureSampleCompareLevel(host_shadow_maps, host_shadow_test, tap_at(clip.xy, corner, texel), layer, clip.z);
    }
    return share;
}

fn share_past_solids(position: vec3f, normal: vec3f) -> f32 {
    let light = camera.light;
    let clip = (light.shadow_from_world * lifted(position, normal, light.shadow_texel)).xyz;
    let texel = 1.0 / vec2f(textureDimensions(shadow_map));
    var share = 0.0;
    for (var corner = 0u; corner < 4; corner++) {
        share += 0.25 * textureSampleCompareLevel(shadow_map, shadow_test, tap_at(clip.xy, corner, texel), saturate(clip.z));
    }
    return mix(share, 1.0, share_off_the_map(clip.xy));
}
