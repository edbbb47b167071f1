// A running mean of pictures.

import package::gpu::half_floats::BRIGHTEST;
import package::post::canvas::{blank, picture};

@group(0) @binding(113) var<uniform> newest_share: vec4f;
@group(0) @binding(114) var mean: texture_2d<f32>;
@group(0) @binding(115) var next_mean: texture_storage_2d<rgba32float, write>;

@compute @workgroup_size(16, 16)
fn blend_in(@builtin(global_invocation_id) id: vec3u) {
    if all(id.xy < textureDimensions(next_mean)) {
        let newest = clamp(textureLoad(picture, id.xy, 0), vec4f(), vec4f(BRIGHTEST));
        // `mix` could leave a trace of the last frame, and a split render would then differ from a whole one.
        let earlier = textureLoad(mean, id.xy, 0) * (1.0 - newest_share.x);
        textureStore(next_mean, id.xy, earlier + newest * newest_share.x);
    }
}

@compute @workgroup_size(16, 16)
fn copy_mean(@builtin(global_invocation_id) id: vec3u) {
    if all(id.xy < textureDimensions(blank)) {
        textureStore(blank, id.xy, textureLoad(mean, id.xy, 0));
    }
}
