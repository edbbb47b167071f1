// What a scene's own WGSL can call. `src/scene/program/translate.rs` has a stand-in for each.

import package::storage::host_rows::host_vector;
import package::gpu::random::random as random_for;
import package::simulate::noise::curl_noise as drifting_curl_noise;

var<private> time: f32;
var<private> moment: Moment;
var<private> hash: u32;
var<private> draws: u32;
var<private> first_parameter: u32;
var<private> turns: u32;

// A time, in parts that lose nothing however late it is.
struct Moment {
    step: u32,
    step_seconds: f32,
    before_end: f32, // In seconds.
}

fn prepare_helpers(now: Moment, step_hash: u32, first: u32) {
    time = f32(now.step) * now.step_seconds - now.before_end;
    moment = now;
    hash = step_hash;
    first_parameter = first;
    draws = 0;
}

fn random() -> f32 {
    draws++;
    return random_for(hash, draws);
}

// fract(time / period), in 32-bit fixed point, which wraps exactly.
fn phase(period: f32) -> f32 {
    const WHOLE = 4294967296.0;

    let each_step = fract(moment.step_seconds / abs(period)) * WHOLE;
    let turned = f32(moment.step * u32(each_step)) + f32(moment.step) * fract(each_step);
    return fract(turned / WHOLE - moment.before_end / abs(period));
}

fn curl_noise(position: vec3f) -> vec3f {
    return drifting_curl_noise(position, vec3f());
}

fn pavesa_parameter(index: u32) -> vec4f {
    return host_vector(first_parameter + index);
}

const LOOP_TURNS = 10000u;

fn allow_turns(count: u32) {
    turns = LOOP_TURNS - count;
}

fn is_out_of_turns() -> bool {
    return turns > LOOP_TURNS;
}

// Whether the allowance is used up.
fn spend_turns(count: u32) -> bool {
    turns += count;
    return is_out_of_turns();
}

fn pavesa_out_of_turns() -> bool {
    return spend_turns(1);
}
