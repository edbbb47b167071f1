// When an emitter's own particles are born.

import package::compile::schedule::Train;
import package::compile::tables::{all_tables, tables};
import package::compile::tracks::step_in_lap;
import package::storage::host_rows::factor_at;
import package::storage::rings::rings;

const WHOLE = 4294967296.0;

struct Firings {
    count: u32,
    youngest_age: f32, // At the end of the step.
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

// Of trains that lie in order and take turns, those that fire in this step.
fn trains_due(rows: vec2u, step: u32) -> vec2u {
    let first = trains_before(rows, step, false);
    return vec2u(first, trains_before(rows, step + 1, true) - first);
}

// The row after those that end, or start, before a step.
fn trains_before(all_rows: vec2u, step: u32, by_start: bool) -> u32 {
    var rows = all_rows;
    while rows.y > 0 {
        let half = rows.y / 2;
        let train = &all_tables.trains[rows.x + half];
        let is_before = select(train.last_step, train.first_step, by_start) < step;
        rows = select(vec2u(rows.x, half), vec2u(rows.x + half + 1, rows.y - half - 1), is_before);
    }
    return rows.x;
}

fn train_count(ring: u32) -> u32 {
    return tables.emitters[rings[ring].plan.emitter].repeating_trains.y + rings[ring].due_on_path.y + rings[ring].due_trains.y;
}

// A step's births are numbered train by train: those that repeat, those along a path, and single ones. A flow's come last.
fn train_at(ring: u32, index: u32) -> Train {
    let repeating = tables.emitters[rings[ring].plan.emitter].repeating_trains;
    let on_path = rings[ring].due_on_path;
    var row = repeating.x + index;
    row = select(row, on_path.x + index - repeating.y, index >= repeating.y);
    row = select(row, rings[ring].due_trains.x + index - repeating.y - on_path.y, index >= repeating.y + on_path.y);
    return all_tables.trains[row];
}

// The births of an emitter's flow in one step. `Flow::count_after` in `src/scene/flow.rs` does the same.
fn flow_in(emitter: u32, step: u32, first_parameter: u32) -> f32 {
    const MOST_IN_A_STEP = 1e9;

    let rows = tables.emitters[emitter].flow;
    var piece = rows.x;
    for (var count = rows.y; count > 1; count -= count / 2) {
        if all_tables.flows[piece + count / 2 - 1].last_step < step {
            piece += count / 2;
        }
    }
    let factor = factor_at(tables.emitters[emitter].rate_factor, 0, first_parameter).x;
    return clamp(all_tables.flows[piece].each_step * factor, 0.0, MOST_IN_A_STEP);
}
