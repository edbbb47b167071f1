// Starts a step: one thread for each ring moves its emitter, counts its births and moves its head.

import package::compile::emitters::{FROM_CODE, FROM_SCHEDULE};
import package::compile::tables::tables;
import package::compile::tracks::step_in_lap;
import package::compile::traits::{FOLLOWS, LOCAL, MOVES};
import package::gpu::dispatch::{THREADS, Thread, item_of};
import package::scene::pose::{Pose, blend_poses, change, compose};
import package::simulate::direct::{StepsAgo, direct_actors};
import package::simulate::events::{GENERATION, events_before};
import package::simulate::path::{anchor_for, leg_at, pose_on};
import package::simulate::schedule::{WHOLE, firings_in, flow_in, train_at, train_count, trains_due};
import package::storage::anchor::measured_from;
import package::storage::host_rows::request_at;
import package::storage::rings::{Presence, Ring, RingPlan, rings};

// What one playing effect does in this frame.
struct EffectFrame {
    start: Pose, // At the start of the first step that is no replay.
    end: Pose, // At the end of the last.
    shown: Pose, // At the moment of the picture.
    past: Pose, // In the steps that are replays.
    steps: u32,
    last_step: u32,
    births_stop_after: u32,
    rewind: f32,
    focus: vec3f, // From the scene's camera to what a host has set in its place.
    replays_until: u32, // The steps before this one only catch up with the past.
    presence: Presence,
    host_triangles: vec2u,
}

@group(0) @binding(53) var<storage> plans: array<RingPlan>;
@group(0) @binding(54) var<storage> effect_frames: array<EffectFrame>;

@compute @workgroup_size(THREADS)
fn advance(thread: Thread, @builtin(num_workgroups) groups: vec3u) {
    let index = item_of(thread, groups);
    if index >= arrayLength(&plans) {
        return;
    }
    let ring = &rings[index];
    let plan = &plans[index];
    let is_revised = ring.plan.revision != plan.revision;
    if is_revised {
        adopt_plan(index);
    }
    @if(dynamic) { ring.presence = effect_frames[plan.effect_frame].presence; }
    if plan.size == 0 || plan.trail_of != 0 {
        return;
    }

    let emitter = &tables.emitters[plan.emitter];
    let frame = effect_frames[plan.effect_frame];
    let stepping = ring.step != frame.last_step;
    let step = ring.step + u32(stepping);
    ring.stepping = u32(stepping);
    ring.step = step;
    ring.loop_step = step_in_lap(step, emitter.track.loop_steps);
    ring.rewind = frame.rewind;
    if (emitter.more_traits & FOLLOWS) != 0 {
        ring.plan.home.position = plan.home.position + frame.focus;
    }
    ring.is_replaying = u32(step < frame.replays_until);
    ring.past_picture = frame.rewind - f32(frame.last_step - step) * emitter.step_seconds;
    @if(dynamic) {
        ring.host_triangles = frame.host_triangles;
        follow_effect(index, frame);
    }
    @if(!dynamic)
    if is_revised || (emitter.traits & (MOVES | LOCAL)) != 0 {
        follow_effect(index, frame);
    }

    @if(actors) direct_actors(index, StepsAgo(effect_frames[0].last_step, effect_frames[0].rewind - ring.past_picture));

    // Whatever was born before the last trim is dead by now, so its slots need not be looked at.
    if stepping && step % emitter.life_steps == 0 {
        ring.filled = min(ring.filled, ring.recent);
        ring.recent = 0;
    }
    var births = 0u;
    if emitter.source == FROM_SCHEDULE && stepping && step <= min(frame.births_stop_after, plan.last_birth_step) {
        births = count_scheduled(index, step);
    }
    @if(dynamic)
    if emitter.source == FROM_CODE && step == frame.last_step && ring.requests_served != plan.requests_serial {
        ring.requests_served = plan.requests_serial;
        births = request_at(plan.requests.x + plan.requests.y - 1).through;
    }
    ring.youngest_age = fma(f32(step - ring.last_birth_step), emitter.step_seconds, ring.last_birth_age);
    make_room(index, births);
}

// Follows the parents' step, and the running sum of their events.
@compute @workgroup_size(THREADS)
fn advance_children(thread: Thread, @builtin(num_workgroups) groups: vec3u) {
    let index = item_of(thread, groups);
    if index >= arrayLength(&rings) || rings[index].plan.parent == 0 {
        return;
    }
    let plan = &rings[index].plan;
    let parent = &rings[plan.parent];
    if tables.emitters[plan.emitter].generation == GENERATION && (parent.stepping != 0 || parent.fresh > 0) {
        let events = events_before(plan.first_event + parent.plan.size) - events_before(plan.first_event);
        make_room(index, events * tables.emitters[plan.emitter].births_each);
    }
}

fn adopt_plan(index: u32) {
    let ring = &rings[index];
    if ring.plan.start_serial != plans[index].start_serial {
        *ring = Ring();
        ring.born = plans[index].born_at_start;
        ring.step = plans[index].step_at_start;
        ring.flow_phase = plans[index].flow_phase_at_start;
    }
    ring.plan = plans[index];
}

fn follow_effect(index: u32, frame: EffectFrame) {
    let ring = &rings[index];
    let emitter = ring.plan.emitter;
    let is_local = (tables.emitters[emitter].traits & LOCAL) != 0;
    let has_pose = ring.pose.scale != 0.0;
    // Between steps, local particles stay where the last step left them, and `shown` moves them.
    if ring.stepping != 0 || !has_pose || !is_local {
        let left = f32(frame.last_step - ring.step);
        ring.effect_before = frame.past;
        ring.effect = frame.past;
        if ring.is_replaying == 0 {
            let new_steps = f32(max(min(frame.steps, frame.last_step + 1 - frame.replays_until), 1));
            ring.effect_before = blend_poses(frame.end, frame.start, (left + 1.0) / new_steps);
            ring.effect = blend_poses(frame.end, frame.start, left / new_steps);
        }
        let leg = leg_at(emitter, ring.step, 0);
        ring.anchor = anchor_for(emitter, pose_on(leg, compose(ring.effect, ring.plan.home), 0));
        let pose = pose_on(leg, compose(measured_from(ring.anchor, ring.effect), ring.plan.home), 0);
        if has_pose && is_local {
            ring.carry = change(ring.pose, pose);
        }
        ring.pose = pose;
    }
    if is_local {
        let leg = leg_at(emitter, ring.step, frame.rewind / tables.emitters[emitter].step_seconds);
        let shown = pose_on(leg, compose(measured_from(ring.anchor, frame.shown), ring.plan.home), 0);
        ring.shown = change(ring.pose, shown);
    }
}

fn count_scheduled(index: u32, step: u32) -> u32 {
    let ring = &rings[index];
    let emitter = &tables.emitters[ring.plan.emitter];
    if emitter.track.loop_steps != 0 && ring.loop_step == 1 {
        ring.born = vec2u();
        ring.flow_phase = 1u << 31;
    }
    ring.due_trains = trains_due(emitter.single_trains, ring.loop_step);
    ring.due_on_path = trains_due(emitter.path_trains, step_in_lap(ring.loop_step, emitter.track.lap_steps));
    var births = count_flow(index);
    for (var place = 0u; place < train_count(index); place++) {
        let train = train_at(index, place);
        let firings = firings_in(train, ring.loop_step);
        if firings.count > 0 {
            births += firings.count * train.count;
            ring.last_birth_step = step;
            ring.last_birth_age = firings.youngest_age;
        }
    }
    return births;
}

fn count_flow(index: u32) -> u32 {
    let ring = &rings[index];
    let emitter = &tables.emitters[ring.plan.emitter];
    if emitter.flow.y == 0 || ring.step == 0 {
        return 0;
    }
    let births = flow_in(ring.plan.emitter, ring.loop_step, ring.plan.first_parameter);
    let fraction = u32(fract(births) * WHOLE);
    ring.flow_phase += fraction;
    ring.flow_births = u32(births) + u32(ring.flow_phase < fraction);
    ring.flow_interval = emitter.step_seconds / max(births, 1e-20);
    return ring.flow_births;
}

// Written so that nothing overflows in a ring of billions.
fn make_room(index: u32, births: u32) {
    let ring = &rings[index];
    let size = ring.plan.size;
    let head = ring.head;
    let low = ring.born.x + births;
    ring.fresh = births;
    ring.born = vec2u(low, ring.born.y + u32(low < births));
    ring.replacing = min(births, size) - min(births, size - ring.filled);
    ring.filled += min(births, size - ring.filled);
    ring.recent += min(births, size - ring.recent);
    let onward = births % size;
    ring.head = select(head + onward, onward - (size - head), onward >= size - head);
}
