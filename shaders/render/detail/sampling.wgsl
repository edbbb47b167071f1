// The functions through which a scene's own `shade` reads its textures. `src/scene/program/translate.rs` has stand-ins.

import package::compile::details::details_at;
import package::render::detail::lookup::sample_cell;

var<private> shaded_material: u32;
var<private> shaded_slopes: mat2x2f;

fn prepare_sampling(material: u32, slopes: mat2x2f) {
    shaded_material = material;
    shaded_slopes = slopes;
}

fn sample(texture: u32, uv: vec2f) -> vec4f {
    return sample_named(texture, uv, true);
}

fn sample_clamped(texture: u32, uv: vec2f) -> vec4f {
    return sample_named(texture, uv, false);
}

// With straight alpha. It is filtered as if it lay once across the particle.
fn sample_named(texture: u32, uv: vec2f, repeats: bool) -> vec4f {
    @if(!textured) return vec4f();
    @if(textured) {
        let cell = details_at(shaded_material).textures[min(texture, 3)];
        return straightened(sample_cell(cell, uv, shaded_slopes, vec2(repeats)));
    }
}

// Light that is only added keeps a trace of alpha, so that multiplying by that brings it back.
fn straightened(color: vec4f) -> vec4f {
    let alpha = max(color.a, 1e-6);
    return vec4f(color.rgb / alpha, select(color.a, alpha, any(color.rgb > vec3f())));
}
