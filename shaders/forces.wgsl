// Moves a particle under its emitter's forces.

import package::common::particle::Identity;
import package::common::random::scramble;
import package::common::tables::{emitters, rings};

struct Motion {
    position: vec3f,
    velocity: vec3f,
}

// A force that depends on where the particle is.
struct Field {
    position: vec3f,
    kind: u32,
    axis: vec3f, // Zero for an attractor, which makes a vortex's line a point.
    radius: f32, // For noise, the scale.
    strength: vec3f, // Around, inward and along. For noise, only the first.
    falloff: f32,
    drift: vec3u, // The noise's travel in one step, out of 2^32 for a period, so that it wraps exactly.
}

@group(0) @binding(7) var<storage> fields: array<Field>;

const FIELD_WHIRL = 0u;
const FIELD_CURL_NOISE = 1u;
const NOISE_PERIOD = 1024u;

// Exact for constant forces and drag. Fields are read halfway along, which makes it the leapfrog method.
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
    @if(force_fields) {
        let halfway = start.position + start.velocity * (0.5 * seconds * f1);
        for (var index = 0u; index < emitter.field_count; index++) {
            acceleration += field_at(fields[emitter.first_field + index], halfway, rings[particle.ring].step);
        }
    }
    return Motion(
        start.position + (start.velocity * f1 + acceleration * (seconds * f2)) * seconds,
        start.velocity * kept + acceleration * (seconds * f1),
    );
}

fn field_at(field: Field, position: vec3f, step: u32) -> vec3f {
    if field.kind == FIELD_CURL_NOISE {
        let drifted = vec3f(field.drift * step) * (f32(NOISE_PERIOD) / 4294967296.0);
        return field.strength.x * curl_noise(position / field.radius, drifted);
    }
    let offset = position - field.position;
    let outward = offset - field.axis * dot(offset, field.axis);
    let inverse_distance = inverseSqrt(dot(outward, outward) + field.radius * field.radius);
    let across = field.strength.x * cross(field.axis, outward) - field.strength.y * outward;
    return (across * inverse_distance + field.strength.z * field.axis) * pow(inverse_distance, field.falloff);
}

// The curl of a smooth random vector field, differentiated exactly, so its divergence is zero.
// Bridson, Hourihan and Nordenstam, "Curl-Noise for Procedural Fluid Flow", 2007.
//
// The field is a sum of round bumps on the corners of a lattice of tetrahedra, which shows no grid lines.
fn curl_noise(position: vec3f, drifted: vec3f) -> vec3f {
    // Measured, to give a root-mean-square length of 1.
    const GAIN = 14.4;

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
