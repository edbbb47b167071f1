// Works out where a ring's actors are in this step, and how strong.

import package::compile::actors::{Actor, PART_FORCE, PART_HOST_WIND, PART_OUTER_BODY};
import package::compile::tables::{all_tables, tables};
import package::compile::tracks::step_in_lap;
import package::scene::pose::{NO_POSE, Pose, change, rotate};
import package::simulate::path::{leg_on, pose_on};
import package::storage::actors::{ActorState, store_actor};
import package::storage::host_rows::{WIND_ROW, factor_at, host_vector};
import package::storage::rings::rings;

// A moment, as so many steps before the end of one.
struct StepsAgo {
    step: u32,
    ago: f32,
}

// `on_main_clock` is the end of the ring's step: one of the main scene's steps, and the seconds before its end.
fn direct_actors(index: u32, on_main_clock: StepsAgo) {
    let ring = &rings[index];
    let emitter = &tables.emitters[ring.plan.emitter];
    ring.acceleration = vec3f();
    ring.drag = 0.0;
    for (var number = 0u; number < emitter.actors.y; number++) {
        let actor = all_tables.actors[emitter.actors.x + number];
        var moment = StepsAgo(ring.step, 0);
        if actor.part == PART_OUTER_BODY {
            let ago = on_main_clock.ago / actor.track.step_seconds;
            let whole = i32(floor(ago + 1e-3));
            moment = StepsAgo(u32(max(i32(on_main_clock.step) - whole, 0)), ago - f32(whole));
        }
        moment.step = step_in_lap(moment.step, actor.track.loop_steps);

        var present: ActorState;
        if actor.part == PART_FORCE || actor.part == PART_HOST_WIND {
            present = force_in_step(actor, moment.step, ring.plan.first_parameter);
            let factors = present.factors;
            let of_wind = host_vector(WIND_ROW).xyz * (actor.drag / ring.effect.scale);
            ring.acceleration += select(rotate(present.rotation, actor.acceleration), of_wind, actor.part == PART_HOST_WIND) * (factors.x * factors.y);
            ring.drag += max(actor.drag * factors.y * factors.z, 0.0);
        } else {
            present = body_at(actor, moment, emitter.step_seconds);
        }
        store_actor(index, number + 1, present);
    }
}

fn acts_in(actor: Actor, step: u32) -> bool {
    return max(step, 1) >= actor.steps.x && max(step, 1) <= actor.steps.y;
}

fn force_in_step(actor: Actor, step: u32, first_parameter: u32) -> ActorState {
    let pose = pose_on(leg_on(actor.track, step, 0.5), NO_POSE, 0);
    let seconds = max(f32(step) - 0.5, 0.0) * actor.track.step_seconds;
    let factors = actor.scales * vec3f(
        factor_at(actor.factors[0], seconds, first_parameter).x,
        factor_at(actor.factors[1], seconds, first_parameter).x,
        factor_at(actor.factors[2], seconds, first_parameter).x,
    );
    let is_acting = acts_in(actor, step);
    return ActorState(pose.rotation, pose.position, is_acting, vec3f(), vec3f(), factors * f32(is_acting));
}

fn body_at(actor: Actor, moment: StepsAgo, seconds: f32) -> ActorState {
    let leg = leg_on(actor.track, moment.step, moment.ago);
    let leg_before = leg_on(actor.track, moment.step, moment.ago + seconds / actor.track.step_seconds);
    let after = pose_on(leg, NO_POSE, 0);
    var before = pose_on(leg_before, NO_POSE, 0);
    // Far from the origin, the difference of the two positions would be mostly rounding.
    var velocity = ((leg.waypoint - leg_before.waypoint) + (leg.travelled - leg_before.travelled)) / seconds;
    // A jump is not a speed.
    if leg.since_jump - leg_before.since_jump < 0.5 * seconds {
        before = pose_on(leg, NO_POSE, -seconds);
        velocity = leg.velocity;
    }

    let turn = change(Pose(before.rotation, vec3f(), 1), Pose(after.rotation, vec3f(), 1)).rotation;
    let sine = length(turn.xyz);
    let radians = 2.0 * atan2(sine, abs(turn.w)) * select(1.0, -1.0, turn.w < 0.0);
    let spin = turn.xyz * (radians / (max(sine, 1e-20) * seconds));
    return ActorState(after.rotation, after.position, acts_in(actor, moment.step), velocity, spin, vec3f());
}
