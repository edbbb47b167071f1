// The depth buffer, as shaders read it.

// Not texture_depth_2d, from which GL cannot load.
@if(!multisampled) @group(0) @binding(21) var scene_depth: texture_2d<f32>;
@if(multisampled) @group(0) @binding(21) var scene_depth: texture_depth_multisampled_2d;

// Set by a shader that runs for each sample.
var<private> depth_sample: u32;

fn scene_depth_at(pixel: vec2i) -> f32 {
    @if(!multisampled) return textureLoad(scene_depth, pixel, 0).x;
    @if(multisampled) return textureLoad(scene_depth, pixel, depth_sample);
}
