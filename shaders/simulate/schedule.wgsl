// When an emitter's own particles are born.

import package::compile::tables::emitters;
import package::scene::pose::Pose;

// Evenly spaced firings. Their number so far is in 32.32 fixed point, so that no rate drifts, and it
// depends on the step's number alone, so that any step can be the first to be taken.
struct Train {
    first_step: u32,
    last_step: u32,
    first_firings: u32,
    dropped: u32, // Of those that fall in the last step, how many are past the end.
    whole: u32, // Firings a step.
    fraction: u32,
    phase: u32, // How far it is towards the next firing at the end of the first step.
    interval: f32,
    count: u32, // Births each time.
    lap_steps: u32, // If not 0, its steps count from the start of each lap.
    opens: u32, // It fires only from this step of the simulation,
    closes: u32, // through this one.
}

@group(0) @binding(6) var<storage> trains: array<Train>;

// Births from code. The last of them is at `pose`, and the others lead up to it.
struct SpawnRequest {
    pose: Pose,
    velocity: vec3f,
    interval: f32,
    age: f32, // Of the last, at the moment of the picture.
    through: u32, // Births in this request and the ring's earlier ones.
    stands_in: u32, // 1 if the pose is the emitter's, or 0 if it is the effect's.
}

@group(0) @binding(52) var<storage> requests: array<SpawnRequest>;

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
    var rows = emitters[emitter].single_trains;
    while rows.y > 0 {
        let half = rows.y / 2;
        rows = select(vec2u(rows.x, half), vec2u(rows.x + half + 1, rows.y - half - 1), trains[rows.x + half].first_step < step);
    }
    return rows.x;
}

// A step's births are numbered train by train: those that repeat, and then those that are `due`.
fn train_at(emitter: u32, due: vec2u, index: u32) -> Train {
    let repeating = emitters[emitter].repeating_trains;
    return trains[select(due.x + index - repeating.y, repeating.x + index, index < repeating.y)];
}
