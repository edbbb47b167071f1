// Moves a particle under its emitter's forces.

import package::common::particle::Identity;
import package::common::random::scramble;
import package::common::tables::{FEW_ROWS, emitters, rings};

struct Motion {
    position: vec3f,
    velocity: vec3f,
}

// An attractor or a vortex.
struct Whirl {
    position: vec3f,
    radius: f32,
    axis: vec3f, // Zero for an attractor, which makes a vortex's line a point.
    falloff: f32,
    strength: vec3f, // Around, inward and along.
}

struct Noise {
    drift: vec3u, // Its travel in one step, out of 2^32 for a period, so that it wraps exactly.
    strength: f32,
    frequency: f32,
}

@if(few_whirls) @group(0) @binding(7) var<uniform> whirls: array<Whirl, FEW_ROWS>;
@if(!few_whirls) @group(0) @binding(7) var<storage> whirls: array<Whirl>;
@if(few_noises) @group(0) @binding(49) var<uniform> noises: array<Noise, FEW_ROWS>;
@if(!few_noises) @group(0) @binding(49) var<storage> noises: array<Noise>;

const NOISE_PERIOD = 1024u;

// Exact for constant forces and drag. The others are read halfway along, which makes it the leapfrog method.
fn travel(particle: Identity, start: Motion, seconds: f32) -> Motion {
    let emitter = &emitters[particle.emitter];
    // Of dv/dt = a - kv: v(t) = v e^-kt + a t f1, and x(t) = x + v t f1 + a t² f2.
    let kt = emitter.drag * seconds;
    var f2 = 1.0 / 2 - kt * (1.0 / 6 - kt * (1.0 / 24 - kt * (1.0 / 120 - kt / 720)));
    var f1 = 1.0 - kt * f2;
    var kept = 1.0 - kt * f1;
    // The closed form cancels badly where the series is good.
    if kt > 0.25 {
        kept = exp(-kt);
        f1 = (1.0 - kept) / kt;
        f2 = (1.0 - f1) / kt;
    }

    var acceleration = emitter.acceleration;
    let halfway = start.position + start.velocity * (0.5 * seconds * f1);
    @if(whirls)
    for (var index = 0u; index < emitter.whirl_count; index++) {
        acceleration += whirl_at(whirls[emitter.first_whirl + index], halfway);
    }
    @if(noise)
    for (var index = 0u; index < emitter.noise_count; index++) {
        let noise = noises[emitter.first_noise + index];
        let drifted = vec3f(noise.drift * rings[particle.ring].step) * (f32(NOISE_PERIOD) / 4294967296.0);
        acceleration += noise.strength * curl_noise(halfway * noise.frequency, drifted);
    }
    return Motion(
        start.position + (start.velocity * f1 + acceleration * (seconds * f2)) * seconds,
        start.velocity * kept + acceleration * (seconds * f1),
    );
}

fn whirl_at(whirl: Whirl, position: vec3f) -> vec3f {
    let offset = position - whirl.position;
    let outward = offset - whirl.axis * dot(offset, whirl.axis);
    let inverse_distance = inverseSqrt(dot(outward, outward) + whirl.radius * whirl.radius);
    let across = whirl.strength.x * cross(whirl.axis, outward) - whirl.strength.y * outward;
    return (across * inverse_distance + whirl.strength.z * whirl.axis) * pow(inverse_distance, whirl.falloff);
}

// The curl of a smooth random vector field, differentiated exactly, so its divergence is zero.
// Bridson, Hourihan and Nordenstam, "Curl-Noise for Procedural Fluid Flow", 2007.
//
// The field is a sum of round bumps on the corners of a lattice of tetrahedra, which shows no grid lines.
fn curl_noise(position: vec3f, drifted: vec3f) -> vec3f {
    // Measured, to give a root-mean-square length of 1.
    const GAIN = 6.29;

    let skewed = position + dot(position, vec3f(1.0 / 3)) - drifted;
    let corner = floor(skewed);
    let inside = skewed - corner;
    let order = vec3f(f32(inside.x >= inside.y), f32(inside.y >= inside.z), f32(inside.z > inside.x));
    let second = min(order, 1.0 - order.zxy);
    let third = max(order, 1.0 - order.zxy);
    return GAIN * (bump_curl(corner, inside, vec3f(0)) + bump_curl(corner, inside, second)
        + bump_curl(corner, inside, third) + bump_curl(corner, inside, vec3f(1)));
}

fn bump_curl(corner: vec3f, inside: vec3f, step: vec3f) -> vec3f {
    let offset = inside - step - dot(inside - step, vec3f(1.0 / 6));
    let height = max(0.5 - dot(offset, offset), 0.0);
    let cell = bitcast<vec3u>(vec3i(corner + step)) % NOISE_PERIOD;
    let potential = unpack4x8snorm(scramble(cell.x | (cell.y << 10) | (cell.z << 20) | (1u << 30))).xyz;
    return cross(potential, offset) * (4.0 * height * height);
}
