// Where one pixel falls on a detailed material's pictures, once they are tiled, scrolled and moved between frames.

import package::compile::details::details_at;
import package::compile::materials::{MATERIAL_MOTION_VECTORS, MATERIAL_MOVES_TEXTURES, MATERIAL_NEAREST, material_at};
import package::render::atlas::{at_level, cell_at, eased_level, footprint_in, sample_at, sample_footprint, whole_window};
import package::render::instance::Instance;
import package::render::paint::{PAINT_OWN_TEXTURE, PAINT_TILTED, Paint, PaintPoint, frames_shown, has_option};

struct Lookup {
    uv: vec2f,
    slopes: mat2x2f,
    repeats: vec2<bool>,
    // Of a flipbook: this frame and the next, counted from its first, and how far each is moved.
    frames: vec2u,
    shifts: mat2x2f,
    next_share: f32,
}

// `point` is as its texture has it.
fn lookup_at(instance: Instance, paint: Paint, point: PaintPoint) -> Lookup {
    let frames = frames_shown(instance) - material_at(instance.material).sprite;
    var lookup = Lookup(point.uv, point.slopes, vec2(false), frames, mat2x2f(), unpack2x16unorm(paint.options.y).x);
    @if(moving_textures)
    if has_option(paint, MATERIAL_MOVES_TEXTURES) {
        let details = details_at(instance.material);
        lookup.uv = point.uv * details.tiling + fract(details.scroll * instance.life.age) * vec2f(-1, 1);
        lookup.slopes = mat2x2f(point.slopes[0] * details.tiling, point.slopes[1] * details.tiling);
        lookup.repeats = (details.tiling != vec2f(1)) | (details.scroll != vec2f());
    }
    @if(motion_vectors)
    if has_option(paint, MATERIAL_MOTION_VECTORS) {
        let details = details_at(instance.material);
        let from_this = sample_cell(details.motion_map + frames.x, lookup.uv, lookup.slopes, lookup.repeats).xy;
        let from_next = sample_cell(details.motion_map + frames.y, lookup.uv, lookup.slopes, lookup.repeats).xy;
        let shares = vec2f(-lookup.next_share, 1.0 - lookup.next_share) * details.motion_strength;
        lookup.shifts = mat2x2f((2.0 * from_this - 1.0) * shares.x, (2.0 * from_next - 1.0) * shares.y);
    }
    return lookup;
}

// With one round spot of the pixel's area.
fn sample_cell(index: u32, uv: vec2f, slopes: mat2x2f, repeats: vec2<bool>) -> vec4f {
    let cell = cell_at(index);
    let texels = abs(determinant(slopes)) * cell.size.x * cell.size.y;
    let level = min(0.5 * log2(max(texels, 1.0)), log2(min(cell.size.x, cell.size.y)));
    return sample_at(at_level(whole_window(cell, repeats), eased_level(level)), uv);
}

// For a map that has the sprite's frames.
fn sample_frames(first_cell: u32, lookup: Lookup) -> vec4f {
    var texel = sample_cell(first_cell + lookup.frames.x, lookup.uv + lookup.shifts[0], lookup.slopes, lookup.repeats);
    @if(blended_frames)
    if lookup.next_share > 0.0 {
        let next = sample_cell(first_cell + lookup.frames.y, lookup.uv + lookup.shifts[1], lookup.slopes, lookup.repeats);
        texel = mix(texel, next, lookup.next_share);
    }
    return texel;
}

// Its sprite, or its mesh's own texture.
fn sample_picture(instance: Instance, paint: Paint, lookup: Lookup) -> vec4f {
    let is_own = has_option(paint, PAINT_OWN_TEXTURE);
    let cells = select(material_at(instance.material).sprite + lookup.frames, vec2u(paint.extras.y), is_own);
    var texel = sample_one_frame(instance, paint, lookup, cells.x, lookup.shifts[0]);
    @if(blended_frames)
    if lookup.next_share > 0.0 {
        texel = mix(texel, sample_one_frame(instance, paint, lookup, cells.y, lookup.shifts[1]), lookup.next_share);
    }
    return texel;
}

fn sample_one_frame(instance: Instance, paint: Paint, lookup: Lookup, index: u32, shift: vec2f) -> vec4f {
    let uv = lookup.uv + shift;
    let cell = cell_at(index);
    let window = whole_window(cell, lookup.repeats);
    @if(pixel_art)
    if has_option(paint, MATERIAL_NEAREST) {
        let texels = select(details_at(instance.material).frame_texels, cell.size, has_option(paint, PAINT_OWN_TEXTURE));
        // Where it is shrunk, square pixels would only shimmer.
        if abs(determinant(lookup.slopes)) * texels.x * texels.y <= 1.01 {
            return sample_at(window, middle_of_texel(middle_of_texel(uv, texels), cell.size));
        }
    }
    @if(tilted_textures)
    if has_option(paint, PAINT_TILTED) {
        return sample_footprint(window, uv, footprint_in(window, lookup.slopes));
    }
    return sample_cell(index, uv, lookup.slopes, lookup.repeats);
}

fn middle_of_texel(uv: vec2f, texels: vec2f) -> vec2f {
    return (floor(uv * texels) + 0.5) / texels;
}
