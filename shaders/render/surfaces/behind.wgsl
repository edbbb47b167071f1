// Splits the translucent particles at each pixel's nearest refracting surface.

import package::render::camera::nearness;

// The depth of that surface, or -1 where there is none.
@group(0) @binding(111) var surface_depths: texture_2d<f32>;

fn is_behind_a_surface(pixel: vec2i, depth: f32) -> bool {
    let surface = textureLoad(surface_depths, pixel, 0).x;
    return surface >= 0.0 && nearness(depth) < nearness(surface);
}
