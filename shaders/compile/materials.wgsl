// What an emitter's surface is like, apart from its colour.

struct Material {
    roughness: f32,
    metalness: f32,
    emission: f32,
    sprite: u32, // Its first frame's cell in the atlas, or 0.
    frames: u32,
    frame_rate: f32, // 0 plays them once over a life.
    cutout: f32,
    softness: f32,
    shape: vec2f, // The sides of a quad, as shares of its size.
    options: u32,
    padding: u32,
}

const MATERIAL_BLENDS_FRAMES = 1u;
const MATERIAL_STARTS_AT_RANDOM = 2u;
const MATERIAL_ANTIALIASED = 4u;
const MATERIAL_RIBBON = 8u;
const MATERIAL_EVEN_ALONG = 16u; // A ribbon shows only the middle of its sprite.
const MATERIAL_OUTLINED = 32u; // A large quad is drawn as the outline of its sprite.
const MATERIAL_DETAILED = 64u; // It has a row of `details.wgsl`. Those up to SIX_WAY are only for such a material.
const MATERIAL_ADDS = 128u;
const MATERIAL_MOVES_TEXTURES = 256u;
const MATERIAL_NEAREST = 512u;
const MATERIAL_DISSOLVES = 1024u;
const MATERIAL_RIM = 2048u;
const MATERIAL_NORMAL_MAP = 4096u;
const MATERIAL_MOTION_VECTORS = 8192u;
const MATERIAL_OWN_SHADING = 16384u;
const MATERIAL_DECAL = 32768u;
const MATERIAL_SIX_WAY = 65536u;
const MATERIAL_PREMULTIPLIED = 131072u;
const MATERIAL_VOLUME = 262144u; // Its quads are lit as volumes.
const MATERIAL_TURNS_TO_SUN = 524288u;

const MOST_MATERIALS = 1281;

@group(0) @binding(58) var<uniform> materials: array<Material, MOST_MATERIALS>;

fn material_at(index: u32) -> Material {
    @if(materials) return materials[index];
    @if(!materials) return Material(0.5, 0, 0, 0, 1, 0, 0, 0, vec2f(1), 0, 0);
}

// How far beyond its edges, in pixels, a quad is drawn so that its edges can fade.
fn fringe_of(material: Material) -> f32 {
    return select(0.0, 0.5, (material.options & MATERIAL_ANTIALIASED) != 0);
}
