// Starts a step: one thread for each ring moves its emitter, counts its births and moves its head.

import package::common::grid::{THREADS, Thread, item_of};
import package::common::pose::{Pose, blend_poses, change, compose};
import package::common::tables::{FROM_CODE, FROM_SCHEDULE, LOCAL, Ring, RingPlan, emitters, rings};
import package::simulate::events::{GENERATION, events_before};
import package::simulate::schedule::{emitter_pose, firings_in, single_trains_in, sites, train_at};

// What one playing effect does in this frame.
struct Cue {
    start: Pose, // At the start of the first step.
    end: Pose, // At the end of the last.
    shown: Pose, // At the moment of the picture.
    steps: u32,
    last_step: u32,
    births_stop_after: u32,
    rewind: f32,
}

@group(0) @binding(53) var<storage> plans: array<RingPlan>;
@group(0) @binding(54) var<storage> cues: array<Cue>;

@compute @workgroup_size(THREADS)
fn advance(thread: Thread) {
    let index = item_of(thread);
    if index >= arrayLength(&plans) || (plans[index].size == 0 && rings[index].plan.size == 0) {
        return;
    }
    let plan = plans[index];
    let emitter = &emitters[plan.emitter];
    let cue = cues[plan.cue];

    var ring = rings[index];
    let restarts = ring.plan.start_serial != plan.start_serial;
    if restarts {
        ring = Ring();
        ring.born = plan.born_at_start;
        ring.step = plan.step_at_start;
    }
    ring.plan = plan;
    ring.fresh = 0;
    if plan.trail_of != 0 {
        rings[index] = ring;
        return;
    }
    ring.stepping = u32(ring.step != cue.last_step);
    ring.step += ring.stepping;
    follow_cue(&ring, cue, restarts);

    // Whatever was born before the last trim is dead by now, so its slots need not be looked at.
    if ring.stepping != 0 && ring.step % emitter.life_steps == 0 {
        ring.filled = min(ring.filled, ring.recent);
        ring.recent = 0;
    }
    if emitter.source == FROM_SCHEDULE && ring.stepping != 0 && ring.step <= cue.births_stop_after {
        count_scheduled(&ring);
    }
    @if(live)
    if emitter.source == FROM_CODE && ring.step == cue.last_step && ring.sites_served != plan.sites_serial {
        ring.sites_served = plan.sites_serial;
        ring.fresh = sites[plan.sites.x + plan.sites.y - 1].through;
    }
    ring.youngest_age = fma(f32(ring.step - ring.last_birth_step), emitter.step_seconds, ring.last_birth_age);
    make_room(&ring);
    rings[index] = ring;
}

// Follows the parents' step, and the running sum of their events.
@compute @workgroup_size(THREADS)
fn advance_children(thread: Thread) {
    let index = item_of(thread);
    if index >= arrayLength(&rings) || rings[index].plan.parent == 0 {
        return;
    }
    let plan = rings[index].plan;
    let parent = &rings[plan.parent];
    if emitters[plan.emitter].generation == GENERATION && (parent.stepping != 0 || parent.fresh > 0) {
        var ring = rings[index];
        let events = events_before(plan.first_event + parent.plan.size) - events_before(plan.first_event);
        ring.fresh = events * emitters[plan.emitter].births_each;
        make_room(&ring);
        rings[index] = ring;
    }
}

fn follow_cue(ring: ptr<function, Ring>, cue: Cue, restarts: bool) {
    let plan = ring.plan;
    if ring.stepping != 0 || restarts {
        let left = f32(cue.last_step - ring.step);
        ring.effect_before = blend_poses(cue.end, cue.start, (left + 1.0) / f32(max(cue.steps, 1)));
        ring.effect = blend_poses(cue.end, cue.start, left / f32(max(cue.steps, 1)));
        let pose = compose(ring.effect, emitter_pose(plan.emitter, plan.home, ring.step, 0));
        if !restarts {
            ring.carry = change(ring.pose, pose);
        }
        ring.pose = pose;
    }
    ring.rewind = cue.rewind;
    if (emitters[plan.emitter].traits & LOCAL) != 0 {
        let ago = cue.rewind / emitters[plan.emitter].step_seconds;
        ring.shown = change(ring.pose, compose(cue.shown, emitter_pose(plan.emitter, plan.home, ring.step, ago)));
    }
}

fn count_scheduled(ring: ptr<function, Ring>) {
    let emitter = ring.plan.emitter;
    ring.due_trains = single_trains_in(emitter, ring.step);
    for (var index = 0u; index < emitters[emitter].repeating_trains.y + ring.due_trains.y; index++) {
        let train = train_at(emitter, ring.due_trains, index);
        let firings = firings_in(train, ring.step);
        if firings.count > 0 {
            ring.fresh += firings.count * train.count;
            ring.last_birth_step = ring.step;
            ring.last_birth_age = firings.youngest_age;
        }
    }
}

// Written so that nothing overflows in a ring of billions.
fn make_room(ring: ptr<function, Ring>) {
    let size = ring.plan.size;
    ring.born.x += ring.fresh;
    ring.born.y += u32(ring.born.x < ring.fresh);
    ring.filled += min(ring.fresh, size - ring.filled);
    ring.recent += min(ring.fresh, size - ring.recent);
    let onward = ring.fresh % max(size, 1);
    ring.head = select(ring.head + onward, onward - (size - ring.head), onward >= size - ring.head);
}
