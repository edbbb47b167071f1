// When an emitter's own particles are born.

import package::compile::schedule::Train;
import package::compile::tables::{all_tables, tables};

const WHOLE = 4294967296.0;

struct Firings {
    count: u32,
    youngest_age: f32, // At the end of the step.
}

fn step_in_lap(step: u32, lap_steps: u32) -> u32 {
    return select(step, (step - 1) % max(lap_steps, 1) + 1, lap_steps != 0 && step != 0);
}

fn firings_in(train: Train, step: u32) -> Firings {
    let now = step_in_lap(step, train.lap_steps);
    if step < train.opens || step > train.closes || now < train.first_step || now > train.last_step {
        return Firings();
    }
    let phase = train.phase + (now - train.first_step) * train.fraction;
    let due = select(train.whole + u32(phase < train.fraction), train.first_firings, now == train.first_step);
    let dropped = select(0u, train.dropped, now == train.last_step);
    return Firings(due - dropped, (f32(dropped) + f32(phase) / WHOLE) * train.interval);
}

// The rows of the bursts that fire once, and in this step.
fn single_trains_in(emitter: u32, step: u32) -> vec2u {
    let first = single_trains_before(emitter, step);
    return vec2u(first, single_trains_before(emitter, step + 1) - first);
}

fn single_trains_before(emitter: u32, step: u32) -> u32 {
    var rows = tables.emitters[emitter].single_trains;
    while rows.y > 0 {
        let half = rows.y / 2;
        rows = select(vec2u(rows.x, half), vec2u(rows.x + half + 1, rows.y - half - 1), all_tables.trains[rows.x + half].first_step < step);
    }
    return rows.x;
}

// A step's births are numbered train by train: those that repeat, and then those that are `due`.
fn train_at(emitter: u32, due: vec2u, index: u32) -> Train {
    let repeating = tables.emitters[emitter].repeating_trains;
    return all_tables.trains[select(due.x + index - repeating.y, repeating.x + index, index < repeating.y)];
}
