// Where each actor is in this step. `advance` works that out once for each ring, so that particles only read it.
//
// The states lie at the end of the host rows, because a stage may have only eight storage buffers.

import package::compile::tables::all_tables;
import package::scene::pose::{combine, rotate_back, rotation_about};
import package::storage::anchor::{SplitPoint, offset_from};
import package::storage::host_rows::{FIRST_COLLIDER_ROW, host_vector};
import package::storage::rings::rings;
import package::generated::table_lengths::ACTORS_EACH;

// In its effect's space. A force is as it is halfway through the step, and a body as it is at the end.
struct ActorState {
    rotation: vec4f,
    position: vec3f,
    is_acting: bool,
    velocity: vec3f, // A body's mean over the step.
    spin: vec3f, // In radians a second.
    factors: vec3f, // A force's, which has no velocity. They are zero while it does not act.
}

// That of the host's first collider. Their states are the same for all rings.
const FIRST_HOST_ACTOR = 0x10000u;

fn first_row_of_actor(ring: u32, actor: u32) -> u32 {
    @if(dynamic)
    if actor >= FIRST_HOST_ACTOR {
        return FIRST_COLLIDER_ROW + 4 * (actor - FIRST_HOST_ACTOR);
    }
    return arrayLength(&all_tables.host_rows) - 4 * (ring * ACTORS_EACH + actor);
}

// Each caller takes only a few fields, and the compiler drops the other loads.
fn actor_at(ring: u32, actor: u32) -> ActorState {
    let row = first_row_of_actor(ring, actor);
    let place = host_vector(row + 1);
    let rates = host_vector(row + 2).xyz;
    var present = ActorState(host_vector(row), place.xyz, place.w != 0.0, rates, host_vector(row + 3).xyz, rates);
    @if(dynamic)
    if actor >= FIRST_HOST_ACTOR && present.is_acting {
        // A replay has no record of where it was long ago.
        let seconds = max(rings[ring].past_picture, -0.25);
        let rate = length(present.spin);
        present.position += present.velocity * seconds;
        present.rotation = combine(rotation_about(present.spin / max(rate, 1e-20), rate * seconds), present.rotation);
    }
    return present;
}

fn store_actor(ring: u32, actor: u32, present: ActorState) {
    let row = first_row_of_actor(ring, actor);
    all_tables.host_rows[row] = bitcast<vec4u>(present.rotation);
    all_tables.host_rows[row + 1] = bitcast<vec4u>(vec4f(present.position, f32(present.is_acting)));
    all_tables.host_rows[row + 2] = bitcast<vec4u>(vec4f(present.velocity + present.factors, 0));
    all_tables.host_rows[row + 3] = bitcast<vec4u>(vec4f(present.spin, 0));
}

// From its centre, along its own axes.
fn seen_by(present: ActorState, point: SplitPoint) -> vec3f {
    return rotate_back(present.rotation, offset_from(present.position, point));
}

// How far it has moved a point that is fixed to it, in the last `seconds`. The point started at `offset` from where its
// centre is now.
fn travel_with(present: ActorState, offset: vec3f, seconds: f32) -> vec3f {
    let moved = present.velocity * seconds;
    let rate = length(present.spin);
    if rate == 0.0 {
        return moved;
    }
    let turn = rotation_about(present.spin / rate, rate * seconds);
    let arm = offset + moved;
    return moved + 2.0 * cross(turn.xyz, cross(turn.xyz, arm) + turn.w * arm);
}
