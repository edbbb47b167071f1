// What a texture, a smooth edge and nearby scenery make of one pixel of a particle.
//
// All that is the same across the particle is worked out once, as its `Paint`, so that a fragment reads no table.
// Fragment shaders and compute drawing both use this, which is why it is given its slopes.

import package::compile::materials::{
    MATERIAL_ANTIALIASED, MATERIAL_BLENDS_FRAMES, MATERIAL_DETAILED, MATERIAL_EVEN_ALONG, MATERIAL_RIBBON, material_at,
};
import package::gpu::half_floats::{BRIGHTEST, pack_bfloats, unpack_bfloats};
import package::gpu::scene_depth::scene_depth_at;
import package::render::atlas::{Cell, Window, cell_at, corner_from_bits, eased_level, footprint_in, sample_at, sample_footprint};
import package::render::camera::distance_at_depth;
import package::render::instance::{Instance, is_detailed};
import package::render::light::volume::light_on_patch;
import package::render::mesh_vertex::WEARS_SPRITE;
import package::render::quad::SLIVER_PIXELS;

// It is packed, because a fragment pays for each word that it takes from its vertices.
struct Paint {
    // Its window's corner, size, and level with margin. Then a quad's size in pixels, or 0 if its edges are hard.
    basics: vec4u,
    // The next frame's corner, that frame's share with the cut-off, the softness, and the bits below with a seed.
    options: vec4u,
    // For a detailed material, its instance's place and the cell of its mesh's own texture. For any other, its patch of light.
    @if(details || volumes) extras: vec2u,
}

// These go above the `MATERIAL_` bits.
const PAINT_TILTED = 0x200000u; // It goes by its slopes.
const PAINT_WRAPS = vec2u(0x100000, 0x400000); // For u, and for v.
const PAINT_OWN_TEXTURE = 0x800000u; // A mesh's, and not its emitter's sprite.

fn has_option(paint: Paint, bits: u32) -> bool {
    return (paint.options.w & bits) != 0;
}

fn is_on_a_mesh(paint: Paint) -> bool {
    return has_option(paint, PAINT_WRAPS.x | PAINT_OWN_TEXTURE);
}

// Whether it leaves every pixel the particle's own colour.
fn is_blank(paint: Paint) -> bool {
    var effects = paint.basics.y | paint.basics.w | paint.options.z | (paint.options.w & MATERIAL_DETAILED);
    @if(volumes) { effects |= paint.extras.x; }
    return effects == 0;
}

fn paint_of_quad(instance: Instance, pixels: vec2f) -> Paint {
    let material = material_at(instance.material);
    let is_smooth = (material.options & MATERIAL_ANTIALIASED) != 0;
    let is_tilted = instance.has_axes || instance.scale.x != instance.scale.y;
    var paint = plain_paint(instance, material.options | select(0u, PAINT_TILTED, is_tilted));
    paint.basics.w = select(0u, pack_bfloats(clamp(pixels, vec2f(1e-4), vec2f(BRIGHTEST))), is_smooth);
    @if(textured)
    if material.sprite != 0 {
        let cell = cell_at(frames_shown(instance).x);
        let texels_a_pixel = cell.size / pixels;
        let level = clamp(log2(min(texels_a_pixel.x, texels_a_pixel.y)), 0.0, log2(min(cell.size.x, cell.size.y)));
        add_sprite(&paint, instance, select(level, 0.0, is_tilted));
    }
    return paint;
}

fn paint_of_mesh(instance: Instance, texture: u32) -> Paint {
    let material = material_at(instance.material);
    let wears_sprite = texture == WEARS_SPRITE;
    let options = select(material.options & ~MATERIAL_BLENDS_FRAMES, material.options, wears_sprite);
    var paint = plain_paint(instance, options | PAINT_TILTED | PAINT_WRAPS.x | PAINT_WRAPS.y | select(PAINT_OWN_TEXTURE, 0u, wears_sprite));
    @if(textured)
    if wears_sprite && material.sprite != 0 {
        add_sprite(&paint, instance, 0.0);
    } else if !wears_sprite && texture != 0 {
        let cell = cell_at(texture);
        add_texture(&paint, cell, 0.0);
        paint.options.w ^= dot(PAINT_WRAPS, vec2u(cell.is_clamped));
        @if(details) { paint.extras.y = texture; }
    }
    return paint;
}

fn plain_paint(instance: Instance, bits: u32) -> Paint {
    let material = material_at(instance.material);
    let next_share = select(0.0, fract(instance.frame), (bits & MATERIAL_BLENDS_FRAMES) != 0);
    let shares = pack2x16unorm(vec2f(next_share, material.cutout));
    var paint: Paint;
    paint.options = vec4u(0, shares, bitcast<u32>(material.softness), bits | (instance.seed << 24));
    @if(details || volumes) { paint.extras.x = select(instance.light_patch, instance.place, is_detailed(instance)); }
    return paint;
}

// The cell of a sprite's frame, and of the one that it fades into.
fn frames_shown(instance: Instance) -> vec2u {
    let material = material_at(instance.material);
    let frame = u32(instance.frame);
    @if(blended_frames) let next = select(frame, (frame + 1) % material.frames, (material.options & MATERIAL_BLENDS_FRAMES) != 0);
    @if(!blended_frames) let next = frame;
    return material.sprite + vec2u(frame, next);
}

fn add_sprite(paint: ptr<function, Paint>, instance: Instance, level: f32) {
    let frames = frames_shown(instance);
    add_texture(paint, cell_at(frames.x), level);
    @if(blended_frames) {
        paint.options.x = cell_at(frames.y).corner;
    }
}

fn add_texture(paint: ptr<function, Paint>, cell: Cell, level: f32) {
    let rounded = eased_level(level);
    paint.basics.x = cell.corner;
    paint.basics.y = pack_bfloats(cell.size * cell.texel);
    paint.basics.z = pack_bfloats(vec2f(rounded, 0.5 * cell.texel * exp2(ceil(rounded))));
}

fn window_at(corner: u32, paint: Paint) -> Window {
    let detail = unpack_bfloats(paint.basics.z);
    return Window(corner_from_bits(corner), unpack_bfloats(paint.basics.y), detail.x, detail.y, vec2(false));
}

// One pixel of a particle.
struct PaintPoint {
    pixel: vec2i,
    distance: f32, // Along the view.
    uv: vec2f,
    slopes: mat2x2f, // The change in uv for a pixel across, and for a pixel down.
}

// `color` is premultiplied, and so is the result. Its alpha is negative where the pixel is cut out.
fn apply_paint(color: vec4f, paint: Paint, point: PaintPoint) -> vec4f {
    var painted = color;
    @if(textured)
    if paint.basics.y != 0 {
        let texel = texel_of(paint, point);
        @if(cutouts)
        if texel.a < cutoff_at(paint, point) {
            return vec4f(-1);
        }
        @if(opaque) { painted *= texel / max(texel.a, 1e-6); }
        @if(!opaque) { painted *= texel; }
    }
    @if(volumes && !casting)
    if paint.extras.x != 0 {
        painted = vec4f(min(painted.rgb * light_on_patch(paint.extras.x, point.uv), vec3f(BRIGHTEST)), painted.a);
    }
    return painted * share_shown(paint, point);
}

// What its smooth edges, and scenery close behind it, leave of a pixel.
fn share_shown(paint: Paint, point: PaintPoint) -> f32 {
    var share = 1.0;
    @if(antialiased)
    if paint.basics.w != 0 {
        share *= share_covered(paint, point);
    }
    @if(soft && has_depth) {
        let softness = bitcast<f32>(paint.options.z);
        if softness > 0.0 {
            share *= saturate((distance_at_depth(scene_depth_at(point.pixel)) - point.distance) / softness);
        }
    }
    return share;
}

// The share of the pixel's square that the quad covers. It sums to the quad's area wherever that lies.
fn share_covered(paint: Paint, point: PaintPoint) -> f32 {
    var pixels = unpack_bfloats(paint.basics.w);
    @if(slopes)
    if has_option(paint, PAINT_TILTED) {
        let here = inverseSqrt(max(point.slopes[0] * point.slopes[0] + point.slopes[1] * point.slopes[1], vec2f(1e-18)));
        // The edge must fade within the fringe that the quad was given.
        pixels = select(max(here, min(pixels, vec2f(SLIVER_PIXELS))), here, has_option(paint, MATERIAL_RIBBON));
    }
    let covered = saturate(min((0.5 - abs(point.uv - 0.5)) * pixels + 0.5, pixels));
    // A ribbon's segments meet end to end.
    @if(trails) return covered.x * select(covered.y, 1.0, has_option(paint, MATERIAL_RIBBON));
    @if(!trails) return covered.x * covered.y;
}

fn texel_of(paint: Paint, point: PaintPoint) -> vec4f {
    var texel = sample_window(window_at(paint.basics.x, paint), paint.options.w, point);
    @if(blended_frames) {
        let share = unpack2x16unorm(paint.options.y).x;
        if share > 0.0 {
            texel = mix(texel, sample_window(window_at(paint.options.x, paint), paint.options.w, point), share);
        }
    }
    return texel;
}

fn sample_window(window: Window, bits: u32, point: PaintPoint) -> vec4f {
    @if(tilted_textures)
    if (bits & PAINT_TILTED) != 0 {
        let laid = on_texture(bits, point);
        return sample_footprint(window, laid.uv, footprint_in(window, laid.slopes));
    }
    return sample_at(window, point.uv);
}

// The same point, as its texture has it.
fn on_texture(bits: u32, point: PaintPoint) -> PaintPoint {
    var laid = point;
    let wraps = (vec2u(bits) & PAINT_WRAPS) != vec2u();
    if any(wraps) {
        laid.uv = select(point.uv, fract(point.uv), wraps & (point.uv != saturate(point.uv)));
    }
    // A ribbon's sprite runs from left to right along it.
    if (bits & MATERIAL_RIBBON) != 0 {
        let kept = vec2f(f32((bits & MATERIAL_EVEN_ALONG) == 0), 1);
        laid.uv = mix(vec2f(0.5), point.uv.yx, kept);
        laid.slopes = mat2x2f(point.slopes[0].yx * kept, point.slopes[1].yx * kept);
    }
    return laid;
}

// Far away, one cut-off would keep all of a lawn or none. So an opaque pixel is kept by chance, as often as its texels pass.
fn cutoff_at(paint: Paint, point: PaintPoint) -> f32 {
    // Chance roughens an outline, so it takes over as the picture shrinks from the first of these widths to the second.
    const PIXELS = vec2f(128, 64);

    let cutoff = unpack2x16unorm(paint.options.y).y;
    @if(!opaque) return cutoff;
    @if(opaque) {
        let window = window_at(0, paint);
        var level = window.level;
        @if(tilted_textures)
        if has_option(paint, PAINT_TILTED) {
            level = footprint_in(window, point.slopes).level;
        }
        let texels = max(window.size.x, window.size.y) * 0.5 / window.margin * exp2(ceil(window.level));
        let distant = saturate((PIXELS.x - texels * exp2(-level)) / (PIXELS.x - PIXELS.y));

        // Steps by powers of the plastic number spread any share evenly over any patch of pixels.
        let steps = vec2u(point.pixel) * vec2u(0xc13fa9a9, 0x91e10da5);
        let chance = 0.002 + 0.996 * f32((steps.x + steps.y + (paint.options.w & 0xff000000)) >> 8) / 16777216.0;
        // A sprite's mip levels hold the share that passes. A mesh's hold alpha, because its emitters may differ.
        let minified = mix(select(0.5, cutoff, has_option(paint, PAINT_OWN_TEXTURE)), chance, distant);
        return select(0.0, mix(cutoff, minified, saturate(level)), cutoff > 0.0);
    }
}
