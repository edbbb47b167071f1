// Foam, spray and bubbles: where a liquid gives them off, and how it carries them.
//
// After Ihmsen, Akinci, Akinci and Teschner, "Unified spray, foam and air bubbles for particle-based fluids" (2012).
// They are one kind of particle, which behaves by how much liquid is round it. They do not push the liquid.

import package::compile::tables::tables;
import package::gpu::random::{FOR_FOAM, random, scramble};
import package::simulate::forces::NetForce;
import package::simulate::neighbors::grid::{find_more, grid_anchor, position_at, search_around, take_found, velocity_at};
import package::simulate::neighbors::kernel::weight_at;
import package::storage::particle::Identity;
import package::storage::rings::rings;
import package::storage::state::{AFLOAT, Motion, load_number, store_number};

// The liquid at a point.
struct Surroundings {
    density: f32, // About 1 within it, and a half at its surface.
    velocity: vec3f,
    closing_speed: f32, // How fast it runs into a particle that has this motion.
}

fn liquid_around(particle: Identity, motion: Motion) -> Surroundings {
    let center = motion.position + (particle.anchor - grid_anchor(particle.ring));
    var search = search_around(center, particle.ring, particle.birth.x);
    var around = Surroundings();
    while find_more(&search) {
        while search.found != 0 {
            let other = take_found(&search);
            let offset = (position_at(other) - center) * (2.0 / search.radius);
            let distance = length(offset);
            let relative = motion.velocity - velocity_at(other);
            around.density += weight_at(distance);
            around.velocity += velocity_at(other) * weight_at(distance);
            around.closing_speed += (length(relative) + dot(relative, offset) / max(distance, 1e-6)) * (1.0 - 0.5 * distance);
        }
    }
    around.velocity /= max(around.density, 1e-6);
    return around;
}

// Of a fall by half a spacing on Earth. It makes foam alike in a glass and in a flood.
fn typical_speed(emitter: u32) -> f32 {
    return sqrt(9.81 * 0.5 * tables.emitters[emitter].neighbors.radius);
}

// `chance` counts this particle's chances to.
fn gives_off_foam(particle: Identity, motion: Motion, chance: u32) -> bool {
    let unit = typical_speed(particle.emitter);
    let amount = tables.emitters[particle.emitter].neighbors.foam;
    let luck = random(scramble(particle.hash + chance), FOR_FOAM);
    let by_speed = amount * smoothstep(1.0, 6.0, length(motion.velocity) / unit);
    // That saves most of the searches.
    if luck >= by_speed {
        return false;
    }
    let around = liquid_around(particle, motion);
    let by_trapped_air = smoothstep(3.5, 12.0, around.closing_speed / unit);
    let by_exposure = mix(1.0, 0.04, smoothstep(0.85, 1.0, around.density));
    return luck < by_speed * by_trapped_air * by_exposure;
}

// A search costs far more than a step, so there is one for each of the scene's steps, and none for its substeps.
fn carry_foam(particle: Identity, is_new: bool, start: ptr<function, Motion>, net: ptr<function, NetForce>) {
    // It is spray below the first density, and floats at the second, which is just above the surface.
    const AIRBORNE = 0.06;
    const FLOATING = 0.25;
    const RISE = 0.8;

    var is_afloat = is_new || load_number(AFLOAT, particle.slot) != 0.0;
    if !is_new && rings[particle.ring].step % tables.emitters[particle.emitter].neighbors.substeps == 0 {
        let around = liquid_around(particle, *start);
        is_afloat = around.density > AIRBORNE;
        if is_afloat {
            let up = -net.acceleration / max(length(net.acceleration), 1e-6);
            start.velocity = around.velocity + up * (RISE * typical_speed(particle.emitter) * (around.density - FLOATING));
        }
    }
    store_number(AFLOAT, particle.slot, f32(is_afloat));
    if is_afloat {
        *net = NetForce();
    }
}
