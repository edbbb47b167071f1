// A camera-facing quad on the screen, and the pixels that a rasteriser would give it.

import package::common::camera::{PixelRect, camera, pixels_around, project, toward_eye};
import package::common::instance::Body;
import package::common::shading::shade;

struct Sprite {
    center: vec2f,
    half_size: vec2f,
    roll: vec2f, // Cosine and sine.
    depth: f32,
}

fn sprite_of(body: Body) -> Sprite {
    let screen = project(body.position);
    var roll = vec2f(1, 0);
    @if(spin) {
        roll = vec2f(1.0 - 2.0 * body.rotation.z * body.rotation.z, 2.0 * body.rotation.z * body.rotation.w);
    }
    return Sprite(screen.xy, camera.pixels_per_metre * (0.5 * body.size * screen.w), roll, screen.z);
}

fn sprite_bounds(sprite: Sprite, margin: f32) -> PixelRect {
    return pixels_around(sprite.center, sprite.half_size * (abs(sprite.roll.x) + abs(sprite.roll.y)) + margin);
}

// For a pixel within the sprite's bounds.
fn sprite_covers(sprite: Sprite, pixel: vec2i) -> bool {
    @if(spin)
    if sprite.roll.y != 0.0 {
        return all(abs(place_on_sprite(sprite, pixel)) <= vec2f(1));
    }
    return true;
}

// From -1 to 1 across the sprite, with y up.
fn place_on_sprite(sprite: Sprite, pixel: vec2i) -> vec2f {
    let offset = (vec2f(pixel) + 0.5 - sprite.center) / sprite.half_size * vec2f(1, -1);
    return vec2f(dot(offset, sprite.roll), dot(offset, vec2f(-sprite.roll.y, sprite.roll.x)));
}

fn sprite_color(body: Body) -> vec4f {
    return shade(body.color, body.lit, camera.back, toward_eye(body.position));
}
