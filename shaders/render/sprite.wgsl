// A camera-facing quad on the screen, and the pixels that a rasteriser would give it.

import package::compile::materials::{fringe_of, look_at};
import package::render::camera::{PixelRect, camera, distance_along_view, pixels_around, project, toward_eye};
import package::render::fragment::{Dab, paint};
import package::render::instance::Body;
import package::render::shading::{Spot, shade};

struct Sprite {
    center: vec2f,
    half_size: vec2f, // With its fringe.
    roll: vec2f, // Cosine and sine.
    depth: f32,
    @if(painted) distance: f32,
    @if(painted) uv_per_pixel: vec2f,
    @if(painted) look: u32,
    @if(painted) frame: f32,
}

fn sprite_of(body: Body) -> Sprite {
    let screen = project(body.position);
    var sprite: Sprite;
    sprite.center = screen.xy;
    sprite.half_size = camera.pixels_per_metre * (0.5 * body.size * screen.w);
    sprite.roll = vec2f(1, 0);
    sprite.depth = screen.z;
    @if(spin) {
        sprite.roll = vec2f(1.0 - 2.0 * body.rotation.z * body.rotation.z, 2.0 * body.rotation.z * body.rotation.w);
    }
    @if(painted) {
        sprite.distance = distance_along_view(body.position);
        sprite.uv_per_pixel = 0.5 / sprite.half_size;
        sprite.look = body.look;
        sprite.frame = body.frame;
        sprite.half_size += fringe_of(look_at(body.look));
    }
    return sprite;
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

// It is lit as a whole, by the light at its centre.
fn sprite_color(body: Body) -> vec4f {
    return shade(body.color, body.lit, look_at(body.look), Spot(body.position, camera.back, toward_eye(body.position)));
}

// That colour at one of its pixels.
fn paint_sprite(sprite: Sprite, color: vec4f, pixel: vec2i) -> vec4f {
    let look = look_at(sprite.look);
    let uv = 0.5 + place_on_sprite(sprite, pixel) * sprite.half_size * sprite.uv_per_pixel * vec2f(1, -1);
    return paint(color, look, Dab(pixel, sprite.distance, uv, sprite.uv_per_pixel, look.sprite, sprite.frame, true));
}
