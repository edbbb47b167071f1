// Moves a particle under its emitter's forces.

import package::compile::forces::{Field, Noise, RadialForce};
import package::compile::tables::{baked_at, tables};
import package::compile::traits::{SCENERY, has};
import package::gpu::random::TAU;
import package::scene::pose::{NO_ROTATION, pose_point, rotate, rotate_back};
@if(stirred) import package::simulate::host_inputs::stir_at;
import package::simulate::noise::{NOISE_PERIOD, curl_noise, skew};
import package::storage::actors::actor_at;
import package::storage::anchor::{SplitPoint, in_effect};
import package::storage::particle::Identity;
import package::storage::rings::rings;
import package::storage::state::Motion;

// dv/dt = acceleration - drag * v
struct NetForce {
    acceleration: vec3f,
    drag: f32,
}

// Solved exactly: v(t) = v e^-kt + a t f1, and x(t) = x + v t f1 + a t² f2.
fn drift(start: Motion, net: NetForce, seconds: f32) -> Motion {
    let kt = net.drag * seconds;
    var f2 = 1.0 / 2 - kt * (1.0 / 6 - kt * (1.0 / 24 - kt * (1.0 / 120 - kt / 720)));
    var f1 = 1.0 - kt * f2;
    var kept = 1.0 - kt * f1;
    // The closed form cancels badly where the series is good.
    if kt > 0.25 {
        kept = exp(-kt);
        f1 = (1.0 - kept) / kt;
        f2 = (1.0 - f1) / kt;
    }
    return Motion(
        start.position + (start.velocity * f1 + net.acceleration * (seconds * f2)) * seconds,
        start.velocity * kept + net.acceleration * (seconds * f1),
    );
}

// Forces that vary from place to place are read halfway along, which makes it the leapfrog method.
fn net_force_on(particle: Identity, start: Motion, seconds: f32) -> NetForce {
    let emitter = &tables.emitters[particle.emitter];
    let ring = &rings[particle.ring];
    var everywhere = NetForce(emitter.acceleration, emitter.drag);
    @if(changing_forces) {
        everywhere = NetForce(everywhere.acceleration + ring.acceleration, everywhere.drag + ring.drag);
    }
    let coasted = drift(start, NetForce(vec3f(), everywhere.drag), seconds).position;
    let halfway = in_effect(particle.ring, particle.anchor, 0.5 * (start.position + coasted));

    var net = NetForce(vec3f(), everywhere.drag);
    @if(radial_forces)
    for (var index = 0u; index < emitter.radial_forces.y; index++) {
        var radial = tables.radial_forces[emitter.radial_forces.x + index];
        let seen = as_felt(particle.ring, radial.actor, radial.position, halfway);
        radial.strength *= seen.factors;
        net.acceleration += turned_with(seen, radial_force_at(radial, seen.point.base + seen.point.offset));
    }
    @if(noises)
    for (var index = 0u; index < emitter.noises.y; index++) {
        let noise = tables.noises[emitter.noises.x + index];
        let seen = as_felt(particle.ring, noise.actor, vec3f(), halfway);
        net.acceleration += turned_with(seen, looping_noise_at(noise, seen.point, ring.loop_step) * seen.factors.x);
    }
    @if(fields)
    for (var index = 0u; index < emitter.fields.y; index++) {
        let field = tables.fields[emitter.fields.x + index];
        let seen = as_felt(particle.ring, field.actor, field.center, halfway);
        let felt = field_at(field, seen.point.base + seen.point.offset);
        net.acceleration += turned_with(seen, felt.acceleration * seen.factors.x);
        net.drag += felt.drag * seen.factors.y;
    }

    // Gravity and wind keep their direction when an effect is turned.
    @if(dynamic) {
        net.acceleration = (everywhere.acceleration + rotate(ring.effect.rotation, net.acceleration)) * ring.effect.scale;
    }
    @if(!dynamic) {
        net.acceleration += everywhere.acceleration;
    }
    @if(stirred)
    if !has(particle.emitter, SCENERY) {
        net.acceleration += stir_at(SplitPoint(particle.anchor, start.position), ring.step);
    }
    return net;
}

// A point, from a force's centre and along its own axes.
struct Felt {
    point: SplitPoint,
    rotation: vec4f,
    factors: vec3f,
}

fn as_felt(ring: u32, actor: u32, center: vec3f, point: SplitPoint) -> Felt {
    @if(changing_forces)
    if actor != 0 {
        let present = actor_at(ring, actor);
        let base = rotate_back(present.rotation, point.base - present.position);
        return Felt(SplitPoint(base, rotate_back(present.rotation, point.offset)), present.rotation, present.factors);
    }
    return Felt(SplitPoint(point.base - center, point.offset), NO_ROTATION, vec3f(1));
}

fn turned_with(felt: Felt, vector: vec3f) -> vec3f {
    @if(changing_forces) return rotate(felt.rotation, vector);
    @if(!changing_forces) return vector;
}

// Over a loop, the pattern fades into what it was one loop before. Two unrelated patterns keep their strength if the
// squares of their shares add up to 1.
fn looping_noise_at(noise: Noise, point: SplitPoint, step: u32) -> vec3f {
    let now = noise_at(noise, point, step);
    @if(looping_noises)
    if noise.loop_steps != 0 {
        let angle = TAU / 4 * smoothstep(0.0, 1.0, f32(step) / f32(noise.loop_steps));
        return now * cos(angle) + noise_at(noise, point, step - noise.loop_steps) * sin(angle);
    }
    return now;
}

fn noise_at(noise: Noise, point: SplitPoint, step: u32) -> vec3f {
    const PERIOD = f32(NOISE_PERIOD);

    var drifted = vec3f(noise.drift * step) * (PERIOD / 4294967296.0);
    // The pattern repeats, so whole periods of a large base can go.
    @if(anchored || changing_forces) {
        let base = skew(point.base * noise.frequency);
        drifted -= base - PERIOD * round(base / PERIOD);
    }
    return noise.strength * curl_noise(point.offset * noise.frequency, drifted);
}

fn radial_force_at(radial: RadialForce, offset: vec3f) -> vec3f {
    let outward = offset - radial.axis * dot(offset, radial.axis);
    let inverse_distance = inverseSqrt(dot(outward, outward) + radial.radius * radial.radius);
    let across = radial.strength.x * cross(radial.axis, outward) - radial.strength.y * outward;
    return (across * inverse_distance + radial.strength.z * radial.axis) * pow(inverse_distance, radial.falloff);
}

fn field_at(field: Field, offset: vec3f) -> NetForce {
    let place = (pose_point(field.from_center, offset) - field.least) * field.cells_a_metre;
    if any(place < vec3f()) || any(place > vec3f(field.cells)) {
        return NetForce();
    }
    let among_centers = max(place - 0.5, vec3f());
    var vector = vec3f();
    for (var corner = 0u; corner < 8; corner++) {
        let far = (vec3u(corner) & vec3u(1, 2, 4)) != vec3u();
        let cell = min(vec3u(among_centers) + vec3u(far), field.cells - 1);
        let weights = select(1.0 - fract(among_centers), fract(among_centers), far);
        let sample = baked_at(field.first_sample + cell.x + field.cells.x * (cell.y + field.cells.y * cell.z));
        vector += sample.xyz * (weights.x * weights.y * weights.z);
    }
    return NetForce(rotate_back(field.from_center.rotation, vector) * field.strength, field.drag);
}
