// Splits the translucent particles at each pixel's nearest refracting surface.

import package::render::camera::nearness;

// The depth of that surface, or -1 where there is none.
@group(0) @binding(111) var surface_depths: texture_2d<f32>;

// The second round binds one texel, and leaves it to the depth test. So the two share their pipelines.
fn is_for_this_round(pixel: vec2i, depth: f32) -> bool {
    if all(textureDimensions(surface_depths) == vec2u(1)) {
        return true;
    }
    let surface = textureLoad(surface_depths, pixel, 0).x;
    return surface >= 0.0 && nearness(depth) < nearness(surface);
}
