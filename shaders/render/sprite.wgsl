// A camera-facing quad on the screen, and the pixels that a rasteriser would give it.

import package::compile::materials::{fringe_of, material_at};
import package::render::camera::{PixelRect, camera, distance_along_view, pixels_around, project, toward_eye};
import package::render::fragment::{FragmentInput, apply_fragment_effects};
import package::render::instance::Instance;
import package::render::shading::{SurfacePoint, shade};

struct Sprite {
    center: vec2f,
    half_size: vec2f, // With its fringe.
    roll: vec2f, // Cosine and sine.
    depth: f32,
    @if(fragment_effects) distance: f32,
    @if(fragment_effects) uv_per_pixel: vec2f,
    @if(fragment_effects) material: u32,
    @if(fragment_effects) frame: f32,
}

fn sprite_of(instance: Instance) -> Sprite {
    let screen = project(instance.position);
    var sprite: Sprite;
    sprite.center = screen.xy;
    sprite.half_size = camera.pixels_per_metre * (0.5 * instance.size * screen.w);
    sprite.roll = vec2f(1, 0);
    sprite.depth = screen.z;
    @if(spin) {
        sprite.roll = vec2f(1.0 - 2.0 * instance.rotation.z * instance.rotation.z, 2.0 * instance.rotation.z * instance.rotation.w);
    }
    @if(fragment_effects) {
        sprite.distance = distance_along_view(instance.position);
        sprite.uv_per_pixel = 0.5 / sprite.half_size;
        sprite.material = instance.material;
        sprite.frame = instance.frame;
        sprite.half_size += fringe_of(material_at(instance.material));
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
fn sprite_color(instance: Instance) -> vec4f {
    let center = SurfacePoint(instance.position, camera.back, toward_eye(instance.position));
    return shade(instance.color, instance.lit, material_at(instance.material), center);
}

// That colour at one of its pixels.
fn sprite_color_at_pixel(sprite: Sprite, color: vec4f, pixel: vec2i) -> vec4f {
    let material = material_at(sprite.material);
    let uv = 0.5 + place_on_sprite(sprite, pixel) * sprite.half_size * sprite.uv_per_pixel * vec2f(1, -1);
    let input = FragmentInput(pixel, sprite.distance, uv, sprite.uv_per_pixel, material.sprite, sprite.frame, true);
    return apply_fragment_effects(color, material, input);
}
