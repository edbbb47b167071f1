// Picks a point of an emitter's shape, uniformly.

import package::compile::emitters::{
    SHAPE_ANIMATED, SHAPE_ANNULUS, SHAPE_BALL, SHAPE_BOX, SHAPE_CONE, SHAPE_HOST, SHAPE_LINE, SHAPE_PICTURE, SHAPE_POINTS,
    SHAPE_SPHERE, SHAPE_TRIANGLES,
};
import package::compile::tables::{baked_at, tables};
import package::compile::traits::{LIQUID, has};
import package::gpu::random::{FOR_POSITION, TAU, point_on_cap, random, random_bits, random_direction, scramble};
import package::simulate::host_mesh::host_triangle_at;
import package::storage::particle::{Identity, time_of_birth};
import package::storage::rings::rings;

struct ShapePoint {
    offset: vec3f,
    outward: vec3f, // Of any length. Zero if no way is more outward than another.
    color: vec4f,
    velocity: vec3f, // Only on a mesh that moves.
}

// Points for successive births that never clump as random ones do, from the powers of the root of x⁴ = x + 1.
fn even_chance(birth: u32, seed: u32) -> vec3f {
    const STEPS = vec3u(0xd1b54a33, 0xabc98389, 0x8cb92ba7);

    return vec3f(((birth + seed) * STEPS) >> vec3u(8)) / 16777216.0;
}

struct Region {
    size: vec3f,
    kind: u32,
    center: vec3f,
    samples: vec2u,
}

fn chance_of_position(hash: u32) -> vec3f {
    return vec3f(random(hash, FOR_POSITION), random(hash, FOR_POSITION + 1), random(hash, FOR_POSITION + 2));
}

// With a `share` that is not negative, a line or a ring is taken in order. `age` is at the end of this step.
fn sample_shape(particle: Identity, share: f32, age: f32) -> ShapePoint {
    let emitter = &tables.emitters[particle.emitter];
    var chance = chance_of_position(particle.hash);
    if has(particle.emitter, LIQUID) {
        chance = even_chance(particle.birth.x, rings[particle.ring].plan.seed);
    }
    if share >= 0.0 && (emitter.shape == SHAPE_LINE || emitter.shape == SHAPE_ANNULUS) {
        chance = vec3f(select(0.5, share, emitter.shape == SHAPE_LINE), share, 0);
    }
    @if(host_shapes)
    if emitter.shape == SHAPE_HOST && rings[particle.ring].host_triangles.y > 0 {
        let triangle = host_triangle_at(rings[particle.ring].host_triangles, chance.z);
        let weights = weights_in_triangle(chance.xy);
        let velocity = triangle.velocities * weights;
        // The mesh is as the picture has it.
        let offset = triangle.corners * weights + velocity * max(rings[particle.ring].past_picture - age, -0.25);
        return ShapePoint(offset, normal_of_triangle(triangle.corners), vec4f(1), velocity);
    }
    let region = Region(emitter.shape_size, emitter.shape, emitter.shape_center, emitter.shape_samples);
    @if(baked_shapes)
    if region.kind == SHAPE_ANIMATED {
        return sample_animated(region, chance, time_of_birth(particle, rings[particle.ring].step, age));
    }
    return sample_region(region, chance, particle.hash);
}

fn sample_region(region: Region, chance: vec3f, hash: u32) -> ShapePoint {
    let size = region.size;
    let center = region.center;
    // These two are not cases of the switch, where a loop makes FXC fail.
    @if(baked_shapes)
    if region.kind == SHAPE_PICTURE {
        // Each square is a centre and a side, and then a colour.
        let first = weighted_pick(region.samples, 2, chance.z);
        let square = baked_at(first);
        return ShapePoint(size * vec3f(square.xy + (chance.xy - 0.5) * square.z, 0), vec3f(0, 0, 1), baked_at(first + 1), vec3f());
    }
    @if(baked_shapes)
    if region.kind == SHAPE_TRIANGLES {
        let sample = sample_triangles(region.samples, chance);
        return ShapePoint(center + size * sample.offset, sample.outward, sample.color, vec3f());
    }
    let angle = TAU * (chance.y - 0.5);
    var offset = (chance - 0.5) * size;
    var color = vec4f(1);
    switch region.kind {
        case SHAPE_ANNULUS: {
            offset = sqrt(mix(size.y * size.y, size.x * size.x, chance.x)) * vec3f(cos(angle), 0, sin(angle));
        }
        case SHAPE_BALL: {
            offset = point_on_cap(2.0 * chance.x, chance.y) * size.x * pow(1.0 - chance.z, 1.0 / 3.0);
        }
        case SHAPE_SPHERE: {
            offset = point_on_cap(2.0 * chance.x, chance.y) * size.x;
        }
        case SHAPE_LINE: {
            offset = center + size * chance.x;
        }
        case SHAPE_CONE: {
            let radius = size.x * sqrt(chance.x);
            offset = vec3f(radius * cos(angle), size.y, radius * sin(angle)) * pow(1.0 - chance.z, 1.0 / 3.0);
        }
        @if(baked_shapes)
        case SHAPE_POINTS: {
            // Each is a position and a colour.
            let points = region.samples;
            let point = points.x + 2 * (random_bits(hash, FOR_POSITION) % points.y);
            offset = center + size * baked_at(point).xyz;
            color = baked_at(point + 1);
        }
        case SHAPE_BOX, default: {}
    }
    return ShapePoint(offset, offset, color, vec3f());
}

// The first sample of one item of a list. The w of that has the share of the weight before it.
fn weighted_pick(items: vec2u, samples_each: u32, chance: f32) -> u32 {
    var first = items.x;
    for (var count = items.y; count > 1; count -= count / 2) {
        if baked_at(first + count / 2 * samples_each).w <= chance {
            first += count / 2 * samples_each;
        }
    }
    return first;
}

// Each is three corners, and then their colours.
fn sample_triangles(triangles: vec2u, chance: vec3f) -> ShapePoint {
    let first = weighted_pick(triangles, 6, chance.z);
    let weights = weights_in_triangle(chance.xy);
    let corners = corners_at(first + vec3u(0, 1, 2));
    let colors = mat3x4f(baked_at(first + 3), baked_at(first + 4), baked_at(first + 5));
    return ShapePoint(corners * weights, normal_of_triangle(corners), colors * weights, vec3f());
}

// Each triangle is its corners' numbers, and then their colours. After them come the counts of vertices and of intervals,
// and then each pose's vertices.
fn sample_animated(region: Region, chance: vec3f, seconds: f32) -> ShapePoint {
    let first = weighted_pick(region.samples, 4, chance.z);
    let after_triangles = region.samples.x + 4 * region.samples.y;
    let vertices = u32(baked_at(after_triangles).x);
    let intervals = baked_at(after_triangles).y;
    let place = fract(seconds * region.size.y) * intervals;
    let pose = min(floor(place), intervals - 1.0);

    let in_pose = after_triangles + 1 + u32(pose) * vertices + vec3u(baked_at(first).xyz);
    let earlier = corners_at(in_pose) * region.size.x;
    let change = corners_at(in_pose + vertices) * region.size.x - earlier;
    let corners = earlier + change * (place - pose);
    let weights = weights_in_triangle(chance.xy);
    let color = mat3x4f(baked_at(first + 1), baked_at(first + 2), baked_at(first + 3)) * weights;
    return ShapePoint(region.center + corners * weights, normal_of_triangle(corners), color, change * weights * (intervals * region.size.y));
}

fn corners_at(samples: vec3u) -> mat3x3f {
    return mat3x3f(baked_at(samples.x).xyz, baked_at(samples.y).xyz, baked_at(samples.z).xyz);
}

fn weights_in_triangle(chance: vec2f) -> vec3f {
    return vec3f(1.0 - sqrt(chance.x), sqrt(chance.x) * vec2f(1.0 - chance.y, chance.y));
}

fn normal_of_triangle(corners: mat3x3f) -> vec3f {
    return cross(corners[1] - corners[0], corners[2] - corners[0]);
}

// A jagged way from 0 to 1 that starts and ends at zero: the middle of each half is moved, by less each time.
fn wander_at(share: f32, seed: u32) -> vec3f {
    var sum = vec3f();
    var reach = 1.0;
    for (var pieces = 2u; pieces <= 128; pieces *= 2) {
        let middle = u32(share * f32(pieces)) | 1;
        let nearness = max(1.0 - abs(share * f32(pieces) - f32(middle)), 0.0);
        sum += random_direction(scramble(seed + pieces + middle), FOR_POSITION) * (reach * nearness);
        reach *= 0.6;
    }
    return sum;
}
