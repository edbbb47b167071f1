// The light on one pixel of smoke that has details, and perhaps maps of how it takes light from each side.

import package::compile::details::details_at;
import package::compile::materials::{MATERIAL_NORMAL_MAP, MATERIAL_PREMULTIPLIED, MATERIAL_SIX_WAY, material_at};
import package::render::detail::lookup::{Lookup, sample_frames};
import package::render::facing::direction_or;
import package::render::instance::Instance;
import package::render::light::volume::{light_in_volume, light_on_patch, packed_shares, share_reflected, wrapped};
import package::render::paint::{Paint, has_option};

fn lit_smoke(instance: Instance, paint: Paint, color: vec4f, uv: vec2f, lookup: Lookup) -> vec4f {
    var light = vec3f();
    var shares = instance.light_shares;
    if instance.light_patch != 0 {
        @if(!culling) { light = light_on_patch(instance.light_patch, uv); }
    } else {
        let at_center = light_in_volume(instance, vec2f());
        light = at_center.total;
        @if(light_maps) { shares = packed_shares(at_center); }
    }

    var glow = vec3f();
    @if(six_way)
    if has_option(paint, MATERIAL_SIX_WAY) {
        let details = details_at(instance.material);
        let positive = sample_frames(details.positive_map, lookup);
        let negative = sample_frames(details.negative_map, lookup);
        // Their blue is lit from behind in the positive one, as engines and the tools that export them have it.
        light *= share_reflected(shares, vec3f(positive.rg, negative.b), vec3f(negative.rg, positive.b));
        light /= select(1.0, max(positive.a, 1e-3), has_option(paint, MATERIAL_PREMULTIPLIED));
        glow = cooled(instance.glow, negative.a);
    }
    @if(light_maps && normal_maps)
    if has_option(paint, MATERIAL_NORMAL_MAP) {
        let normal = direction_or(2.0 * sample_frames(details_at(instance.material).normal_map, lookup).xyz - 1.0, vec3f(0, 0, 1));
        let positive = vec3f(wrapped(normal.x), wrapped(normal.y), wrapped(normal.z));
        light *= share_reflected(shares, positive, vec3f(wrapped(-normal.x), wrapped(-normal.y), wrapped(-normal.z)));
    }
    return vec4f(color.rgb * (light + material_at(instance.material).emission) + glow * color.a, color.a);
}

// As fire reddens where it is less hot, the weaker channels fade first.
fn cooled(glow: vec3f, heat: f32) -> vec3f {
    let shares = glow / max(max(glow.r, glow.g), max(glow.b, 1e-9));
    return glow * pow(vec3f(max(heat, 1e-4)), 4.0 - 2.0 * shares);
}
