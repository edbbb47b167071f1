// A camera-facing quad on the screen, and the pixels that a rasteriser would give it.

import package::compile::materials::material_at;
import package::render::camera::{PixelRect, camera, distance_along_view, pixels_around, project};
import package::render::instance::Instance;
import package::render::paint::{Paint, PaintPoint, apply_paint, paint_of_quad};
import package::render::quad::growth;

struct Sprite {
    center: vec2f,
    reach: vec2f, // Half of the size of its bounds.
    depth: f32,
    @if(soft) distance: f32,
    @if(spin || fragment_effects) uv_from_screen: mat2x2f, // Both are measured from its centre.
    @if(spin) limit: vec2f, // How far uv goes from there, with the fringe.
    @if(fragment_effects) paint: Paint,
}

fn sprite_of(instance: Instance) -> Sprite {
    let screen = project(instance.position);
    let size = material_at(instance.material).shape * instance.size;
    let pixels = size * (camera.pixels_per_metre.y * screen.w);
    let limit = 0.5 * growth(instance, pixels);
    var roll = vec2f(1, 0); // Cosine and sine.
    @if(spin) {
        roll = vec2f(1.0 - 2.0 * instance.rotation.z * instance.rotation.z, 2.0 * instance.rotation.z * instance.rotation.w);
    }
    let scale = camera.pixels_per_metre * screen.w;

    var sprite: Sprite;
    sprite.center = screen.xy;
    sprite.reach = (abs(roll) * (size.x * limit.x) + abs(roll.yx) * (size.y * limit.y)) * scale;
    sprite.depth = screen.z;
    @if(soft) { sprite.distance = distance_along_view(instance.position); }
    @if(spin || fragment_effects) {
        sprite.uv_from_screen = mat2x2f(roll / (size * scale.x), vec2f(-roll.y, roll.x) / (size * scale.y));
    }
    // An upright one is just its bounds, which are rounded as a rasteriser does it.
    @if(spin) { sprite.limit = select(limit, vec2f(1e30), roll.y == 0.0); }
    @if(fragment_effects) { sprite.paint = paint_of_quad(instance, pixels); }
    return sprite;
}

fn sprite_bounds(sprite: Sprite, margin: f32) -> PixelRect {
    return pixels_around(sprite.center, sprite.reach + margin);
}

// For a pixel within the sprite's bounds.
fn sprite_covers(sprite: Sprite, pixel: vec2i) -> bool {
    @if(spin) return all(abs(sprite.uv_from_screen * (vec2f(pixel) + 0.5 - sprite.center)) <= sprite.limit);
    @if(!spin) return true;
}

fn sprite_color_at_pixel(sprite: Sprite, color: vec4f, pixel: vec2i) -> vec4f {
    var point = PaintPoint(pixel, 0, 0.5 + sprite.uv_from_screen * (vec2f(pixel) + 0.5 - sprite.center), sprite.uv_from_screen);
    @if(soft) { point.distance = sprite.distance; }
    return apply_paint(color, sprite.paint, point);
}
