// Gives each cluster of the view a bit for each point light that reaches it.

import package::gpu::dispatch::THREADS;
import package::render::camera::camera;
import package::render::light::gather::ranked;
import package::render::light::points::{CLUSTERS, KEPT_LIGHTS, RANGE_TEXEL, ball_of_light, first_texel_of};

@group(0) @binding(84) var clusters_output: texture_storage_2d<r32uint, write>;

// As the bits of floats that are not negative, which have the same order.
var<workgroup> nearest_reached: atomic<u32>;
var<workgroup> farthest_reached: atomic<u32>;

// The distances between which the lights shine, as two half floats. Each workgroup finds the same ones.
fn range_of_lights(count: u32, local: u32) -> u32 {
    const FARTHEST = 30000.0;

    if local == 0 {
        atomicStore(&nearest_reached, bitcast<u32>(f32(FARTHEST)));
        atomicStore(&farthest_reached, 0);
    }
    workgroupBarrier();
    for (var light = local; light < count; light += THREADS) {
        let ball = ball_of_light(light);
        let distance = (camera.light.cluster_from_world * vec4f(ball.xyz, 1)).z;
        atomicMin(&nearest_reached, bitcast<u32>(clamp(distance - ball.w, 1e-3, FARTHEST)));
        atomicMax(&farthest_reached, bitcast<u32>(clamp(distance + ball.w, 1e-3, FARTHEST)));
    }
    workgroupBarrier();
    let near = bitcast<f32>(atomicLoad(&nearest_reached));
    return pack2x16float(vec2f(near, max(bitcast<f32>(atomicLoad(&farthest_reached)), 1.01 * near)));
}

// A cluster's lower and upper side along one axis, each facing inward, from the planes that two shares of the way give.
fn sides_between(lower: vec4f, upper: vec4f, place: u32, count: u32) -> mat2x4f {
    const NO_SIDE = vec4f(0, 0, 0, 1);

    return mat2x4f(
        select(lower / length(lower.xyz), NO_SIDE, place == 0),
        select(-upper / length(upper.xyz), NO_SIDE, place == count - 1),
    );
}

@compute @workgroup_size(THREADS)
fn bin_lights(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) local: u32) {
    let count = min(ranked.count, KEPT_LIGHTS);
    let packed_range = range_of_lights(count, local);
    if id.x == 0 {
        textureStore(clusters_output, RANGE_TEXEL, vec4u(packed_range));
    }

    let cluster = vec3u(id.x, id.x / CLUSTERS.x, id.x / (CLUSTERS.x * CLUSTERS.y)) % CLUSTERS;
    let low = vec3f(cluster) / vec3f(CLUSTERS);
    let high = vec3f(cluster + 1) / vec3f(CLUSTERS);
    let rows = transpose(camera.light.cluster_from_world);
    let range = unpack2x16float(packed_range);
    let distances = mix(range.xx, range.yy, vec2f(low.z * low.z, high.z * high.z));
    let across = sides_between(rows[0] - (2.0 * low.x - 1.0) * rows[3], rows[0] - (2.0 * high.x - 1.0) * rows[3], cluster.x, CLUSTERS.x);
    let down = sides_between(rows[1] - (2.0 * low.y - 1.0) * rows[3], rows[1] - (2.0 * high.y - 1.0) * rows[3], cluster.y, CLUSTERS.y);
    let deep = sides_between(rows[2] - vec4f(0, 0, 0, distances.x), rows[2] - vec4f(0, 0, 0, distances.y), cluster.z, CLUSTERS.z);

    var pairs = 0u;
    for (var word = 0u; word < 2 * ((count + 63) / 64); word++) {
        var bits = 0u;
        for (var light = 32 * word; light < min(32 * word + 32, count); light++) {
            let ball = ball_of_light(light);
            let center = vec4f(ball.xyz, 1);
            let inside = min(center * across, min(center * down, center * deep));
            bits |= u32(min(inside.x, inside.y) > -ball.w) << (light % 32);
        }
        textureStore(clusters_output, first_texel_of(cluster) + vec2u(1 + word, 0), vec4u(bits));
        pairs |= u32(bits != 0) << (word / 2);
    }
    textureStore(clusters_output, first_texel_of(cluster), vec4u(pairs));
}
