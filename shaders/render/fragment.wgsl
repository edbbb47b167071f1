// What a texture, a smooth edge and nearby scenery make of one pixel of a particle.
// Fragment shaders and compute drawing both use it, which is why it is given its derivatives.

import package::compile::materials::{
    MATERIAL_ANTIALIASED, MATERIAL_BLENDS_FRAMES, MATERIAL_EVEN_ALONG, MATERIAL_RIBBON, Material,
};
import package::gpu::scene_depth::scene_depth_at;
import package::render::camera::distance_at_depth;

// Squares whose sides are powers of two, in Z order, so that no mip level mixes one with another. Premultiplied.
@group(0) @binding(59) var atlas: texture_2d<f32>;
@group(0) @binding(60) var trilinear: sampler;

struct FragmentInput {
    pixel: vec2i,
    distance: f32, // Along the view.
    uv: vec2f,
    uv_per_pixel: vec2f, // How fast each changes, whichever way on the screen that is.
    texture: u32,
    frame: f32,
    is_quad: bool,
}

// `color` is premultiplied, and so is the result. Its alpha is negative where the pixel is cut out.
fn apply_fragment_effects(color: vec4f, material: Material, input: FragmentInput) -> vec4f {
    var painted = color;
    let is_ribbon = (material.options & MATERIAL_RIBBON) != 0;
    @if(textured)
    if input.texture != 0 {
        let texel = texel_of(material, input, is_ribbon);
        if texel.a < material.cutout {
            return vec4f(-1);
        }
        @if(opaque) { painted *= texel / max(texel.a, 1e-6); }
        @if(!opaque) { painted *= texel; }
    }
    // The share of the pixel's square that the quad covers. It sums to the quad's area wherever that lies.
    if (material.options & MATERIAL_ANTIALIASED) != 0 && input.is_quad {
        let width = 1.0 / max(input.uv_per_pixel, vec2f(1e-9));
        let covered = saturate(min((0.5 - abs(input.uv - 0.5)) * width + 0.5, width));
        painted *= covered.x * select(covered.y, 1.0, is_ribbon);
    }
    @if(soft && has_depth)
    if material.softness > 0.0 {
        painted *= saturate((distance_at_depth(scene_depth_at(input.pixel)) - input.distance) / material.softness);
    }
    return painted;
}

fn texel_of(material: Material, input: FragmentInput, is_ribbon: bool) -> vec4f {
    let per_pixel = select(max(input.uv_per_pixel.x, input.uv_per_pixel.y), input.uv_per_pixel.x, is_ribbon);
    if !input.is_quad {
        return sample_square(input.texture, 0, select(fract(input.uv), input.uv, input.uv == saturate(input.uv)), per_pixel);
    }
    var uv = input.uv;
    if is_ribbon {
        uv = vec2f(select(uv.y, 0.5, (material.options & MATERIAL_EVEN_ALONG) != 0), uv.x);
    }
    let frame = u32(input.frame);
    var texel = sample_square(input.texture, frame, uv, per_pixel);
    if (material.options & MATERIAL_BLENDS_FRAMES) != 0 {
        texel = mix(texel, sample_square(input.texture, (frame + 1) % material.frames, uv, per_pixel), fract(input.frame));
    }
    return texel;
}

// A texture is its number of mip levels in four bits, below its place among squares of its size.
fn sample_square(texture: u32, frame: u32, uv: vec2f, per_pixel: f32) -> vec4f {
    let coarsest = f32((texture & 15) - 1);
    let side = exp2(coarsest);
    let level = clamp(log2(max(per_pixel * side, 1e-9)), 0.0, coarsest);
    let margin = vec2f(0.5 * exp2(ceil(level)));

    var corner = (vec2u((texture >> 4) + frame) >> vec2u(0, 1)) & vec2u(0x55555555);
    corner = (corner | (corner >> vec2u(1))) & vec2u(0x33333333);
    corner = (corner | (corner >> vec2u(2))) & vec2u(0x0f0f0f0f);
    corner = (corner | (corner >> vec2u(4))) & vec2u(0x00ff00ff);
    corner = (corner | (corner >> vec2u(8))) & vec2u(0x0000ffff);
    let texels = vec2f(corner) * side + clamp(uv * side, margin, side - margin);
    return textureSampleLevel(atlas, trilinear, texels / vec2f(textureDimensions(atlas)), level);
}
