// Hands a particle to its emitter's own WGSL, and takes it back.

import package::compile::tables::tables;
import package::compile::traits::{HAS_CUSTOM, has};
import package::gpu::half_floats::is_modest;
import package::gpu::random::{FOR_PROGRAM, random, scramble};
import package::scene::pose::{pose_vector, undo};
import package::simulate::custom::helpers::{Moment, is_out_of_turns, prepare_helpers};
@if(searching) import package::simulate::custom::neighbors::prepare_neighbors;
import package::simulate::custom::particle::Particle;
import package::simulate::overruns::{CUT_LOOPS, count_overrun};
import package::storage::anchor::in_effect;
import package::storage::particle::{Identity, custom_state_of, lifetime_of};
import package::storage::rings::rings;
import package::storage::state::{CUSTOM, DEATH, Motion, SCALE, TINT, load_color, load_number, store_color, store_number};
import package::generated::programs::{run_birth, run_update};

// `start` and `age` are from the start of the `seconds` that the particle is about to move for.
fn run_program(particle: Identity, start: Motion, age: f32, seconds: f32, is_new: bool) -> Motion {
    let emitter = &tables.emitters[particle.emitter];
    if emitter.program == 0 {
        return start;
    }
    let ring = &rings[particle.ring];
    let slot = particle.slot;
    let now = Moment(ring.loop_step, emitter.step_seconds, seconds);
    prepare_helpers(now, scramble(particle.hash + scramble(ring.loop_step)), ring.plan.first_parameter);
    @if(searching) prepare_neighbors(particle, start.position);

    let point = in_effect(particle.ring, particle.anchor, start.position);
    let given_position = point.base + point.offset;
    var p = Particle(
        given_position, pose_vector(undo(ring.effect), start.velocity),
        load_color(TINT, slot), load_number(SCALE, slot), true,
        age, lifetime_of(particle), particle.birth.x, random(particle.hash, FOR_PROGRAM), custom_state_of(particle),
    );
    if is_new {
        run_birth(emitter.program, &p, seconds);
    }
    if seconds > 0.0 {
        run_update(emitter.program, &p, seconds);
    }
    if is_out_of_turns() {
        count_overrun(CUT_LOOPS, particle.emitter, 1);
    }

    let is_sound = is_modest(vec4f(p.position, p.size)) && is_modest(vec4f(p.velocity, 0)) && is_modest(p.color);
    if !p.alive || !is_sound {
        store_number(DEATH, slot, age);
        return start;
    }
    store_color(TINT, slot, vec4f(p.color.rgb, saturate(p.color.a)));
    store_number(SCALE, slot, p.size);
    if has(particle.emitter, HAS_CUSTOM) {
        store_color(CUSTOM, slot, p.custom);
    }
    // A coordinate that the program has left alone keeps all of its precision.
    let offset = select(p.position - point.base, point.offset, p.position == given_position);
    return Motion(pose_vector(ring.effect, offset), pose_vector(ring.effect, p.velocity));
}
