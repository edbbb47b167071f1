// The point lights that reach a place. `src/render/light/points.rs` has the method.

import package::render::camera::camera;

const FULL_LIGHTS = 1024u;
const KEPT_LIGHTS = 1536u;
const CLUSTERS_ACROSS = 32u;
const CLUSTERS_DOWN = 18u;
const CLUSTERS_DEEP = 32u;
const CLUSTERS = vec3u(CLUSTERS_ACROSS, CLUSTERS_DOWN, CLUSTERS_DEEP);

struct PointLight {
    position: vec3f,
    radius: f32,
    color: vec3f, // Times its intensity.
    on_the_host: f32, // 0 for the host's own, which light its pixels already.
    cone: vec4f, // Its product with the way to the light, and 1, is 1 within a spot light's cone and 0 outside.
}

const EVERY_WAY = vec4f(0, 0, 0, 1);

// A column for each light: its position and radius, its colour, and its cone.
@group(0) @binding(78) var point_lights: texture_2d<f32>;
// A cluster's first word has a bit for each pair of its others that is not empty, and those have a bit for each light.
@group(0) @binding(79) var light_clusters: texture_2d<u32>;

// The clusters lie between two distances, which are in the last row as half floats.
const RANGE_TEXEL = vec2u(0, CLUSTERS_DOWN * CLUSTERS_DEEP);

fn first_texel_of(cluster: vec3u) -> vec2u {
    return vec2u(cluster.x * (1 + KEPT_LIGHTS / 32), cluster.z * CLUSTERS_DOWN + cluster.y);
}

// How far a search has got through a cluster's bits.
struct LightWalk {
    first_texel: vec2u,
    pairs: u32,
    word: u32,
    bits: u32,
    light: u32, // The last one found.
}

// The outermost clusters reach on for ever. Slices are thinner nearer the camera.
fn walk_lights(position: vec3f) -> LightWalk {
    let range = unpack2x16float(textureLoad(light_clusters, RANGE_TEXEL, 0).x);
    let clip = camera.light.cluster_from_world * vec4f(position, 1);
    let place = vec3f(0.5 + 0.5 * clip.xy / max(clip.w, 1e-6), sqrt(saturate((clip.z - range.x) / (range.y - range.x))));
    let first_texel = first_texel_of(min(vec3u(saturate(place) * vec3f(CLUSTERS)), CLUSTERS - 1));
    return LightWalk(first_texel, textureLoad(light_clusters, first_texel, 0).x, 1, 0, 0);
}

fn find_light(walk: ptr<function, LightWalk>) -> bool {
    while walk.bits == 0 {
        if walk.word % 2 == 0 {
            walk.word++;
        } else if walk.pairs != 0 {
            walk.word = 2 * firstTrailingBit(walk.pairs);
            walk.pairs &= walk.pairs - 1;
        } else {
            return false;
        }
        walk.bits = textureLoad(light_clusters, walk.first_texel + vec2u(1 + walk.word, 0), 0).x;
    }
    walk.light = 32 * walk.word + firstTrailingBit(walk.bits);
    walk.bits &= walk.bits - 1;
    return true;
}

// Its position and radius.
fn ball_of_light(light: u32) -> vec4f {
    return textureLoad(point_lights, vec2u(light, 0), 0);
}

fn color_of_light(walk: LightWalk) -> vec3f {
    return textureLoad(point_lights, vec2u(walk.light, 1), 0).rgb;
}

fn color_on_the_host(walk: LightWalk) -> vec3f {
    let texel = textureLoad(point_lights, vec2u(walk.light, 1), 0);
    return texel.rgb * texel.a;
}

struct Arriving {
    toward_light: vec3f,
    strength: f32,
}

// It falls with the square of the distance, and then smoothly to nothing at the radius. Within `nearest` it grows no
// more, and comes from all round.
fn light_arriving(walk: LightWalk, position: vec3f, nearest: f32) -> Arriving {
    const BULB_RADIUS = 0.05;

    let ball = ball_of_light(walk.light);
    let offset = ball.xyz - position;
    let squared = dot(offset, offset);
    let reached = squared / (ball.w * ball.w);
    let window = saturate(1.0 - reached * reached);
    let closeness = inverseSqrt(max(squared, max(nearest * nearest, BULB_RADIUS * BULB_RADIUS)));
    @if(host_light) let spot = saturate(dot(textureLoad(point_lights, vec2u(walk.light, 2), 0), vec4f(offset * closeness, 1)));
    @if(!host_light) let spot = 1.0;
    let root = window * spot * closeness;
    return Arriving(offset * closeness, root * root);
}
