// The depth buffer, as compute passes read it.

import package::common::camera::nearness;

// Not texture_depth_2d, from which GL cannot load.
@group(0) @binding(21) var scene_depth: texture_2d<f32>;

fn scene_nearness(pixel: vec2i) -> u32 {
    @if(has_depth) return nearness(textureLoad(scene_depth, pixel, 0).x);
    @if(!has_depth) return 0;
}
