// Gives a newborn particle its moment of birth, its place and its velocity.

import package::common::particle::{Identity, age_in_stream};
import package::common::random::{
    FOR_DIRECTION, FOR_POSITION, FOR_SPEED, FOR_SPREAD, TAU, random, random_direction, random_on_cap,
};
import package::common::tables::{SPEED, emitters, number_at, rings};
import package::forces::Motion;

struct Burst {
    step: u32,
    age: f32, // At the end of that step.
    count: u32,
}

@group(0) @binding(6) var<storage> bursts: array<Burst>;

const SHAPE_BOX = 0u; // A point is a box of no size.
const SHAPE_ANNULUS = 1u; // Discs and rings.
const SHAPE_BALL = 2u;
const SHAPE_SPHERE = 3u;

// The age at the end of this step. Each birth has its own time inside it, so that streams do not clump.
fn age_of_newborn(particle: Identity) -> f32 {
    var younger = particle.younger;
    @if(timed_births) {
        // Within a step, the stream's births are numbered first, and then each burst's.
        let ring = &rings[particle.ring];
        let from_bursts = ring.fresh - ring.streamed;
        if younger < from_bursts {
            var burst = emitters[particle.emitter].first_burst + ring.bursts_fired - 1;
            for (; burst > 0 && younger >= bursts[burst].count; burst--) {
                younger -= bursts[burst].count;
            }
            return bursts[burst].age;
        }
        younger -= from_bursts;
    }
    return age_in_stream(particle, younger);
}

fn emit(particle: Identity) -> Motion {
    let emitter = &emitters[particle.emitter];
    let offset = point_in_shape(emitter.shape, emitter.shape_size, particle.key);

    var direction = emitter.direction;
    if all(direction == vec3f()) {
        direction = select(normalize(offset), random_direction(particle.key, FOR_DIRECTION), length(offset) < 1e-15);
    }
    if emitter.spread > 0.0 {
        direction = basis_around(direction) * random_on_cap(particle.key, FOR_SPREAD, emitter.spread);
    }
    let speed = number_at(emitter.speed, SPEED, random(particle.key, FOR_SPEED));
    return Motion(rings[particle.ring].origin + offset, direction * speed);
}

fn point_in_shape(shape: u32, size: vec3f, key: u32) -> vec3f {
    let chance = vec3f(random(key, FOR_POSITION), random(key, FOR_POSITION + 1), random(key, FOR_POSITION + 2));
    switch shape {
        case SHAPE_ANNULUS: {
            let radius = sqrt(mix(size.y * size.y, size.x * size.x, chance.x));
            let angle = TAU * (chance.y - 0.5);
            return radius * vec3f(cos(angle), 0, sin(angle));
        }
        case SHAPE_BALL: {
            return random_direction(key, FOR_POSITION) * size.x * pow(1.0 - chance.z, 1.0 / 3.0);
        }
        case SHAPE_SPHERE: {
            return random_direction(key, FOR_POSITION) * size.x;
        }
        case SHAPE_BOX, default: {
            return (chance - 0.5) * size;
        }
    }
}

// A rotation that takes +Z to the unit vector `axis`.
fn basis_around(axis: vec3f) -> mat3x3f {
    let side = normalize(cross(axis, select(vec3f(1, 0, 0), vec3f(0, 1, 0), abs(axis.x) > 0.7)));
    return mat3x3f(side, cross(axis, side), axis);
}
