// What few materials have. A picture is its first frame's cell in the atlas.

struct Details {
    tiling: vec2f,
    scroll: vec2f,
    frame_texels: vec2f, // Of the sprite, before it was fitted to its cell.
    program: u32,
    normal_map: u32,
    edge_color: vec3f,
    edge: f32,
    mask: u32,
    fade: f32,
    motion_map: u32,
    motion_strength: f32,
    rim_color: vec3f,
    rim_power: f32,
    textures: vec4u,
    distortion: f32,
    positive_map: u32,
    negative_map: u32,
}

// A row for each material.
@group(0) @binding(71) var material_details: texture_2d<u32>;

fn detail_words(material: u32, place: u32) -> vec4u {
    return textureLoad(material_details, vec2u(place, material), 0);
}

// Each caller takes only a few fields, and the compiler drops the other loads.
fn details_at(material: u32) -> Details {
    let mapping = bitcast<vec4f>(detail_words(material, 0));
    let surface = detail_words(material, 1);
    let edge = bitcast<vec4f>(detail_words(material, 2));
    let maps = detail_words(material, 3);
    let rim = bitcast<vec4f>(detail_words(material, 4));
    let rest = detail_words(material, 6);
    return Details(
        mapping.xy, mapping.zw,
        bitcast<vec2f>(surface.xy), surface.z, surface.w,
        edge.xyz, edge.w,
        maps.x, bitcast<f32>(maps.y), maps.z, bitcast<f32>(maps.w),
        rim.xyz, rim.w,
        detail_words(material, 5),
        bitcast<f32>(rest.x), rest.y, rest.z,
    );
}
