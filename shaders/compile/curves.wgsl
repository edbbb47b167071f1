// Read at a random place, a curve is a constant, a range or a palette. Read at an age, it is an animation.

import package::compile::tables::all_tables;

// Most curves are one straight line, which is kept here to save looking in `keyframes`.
struct Curve {
    start: f32,
    slope: f32,
    rows: vec2u,
}

struct ColorCurve {
    start: vec4f,
    slope: vec4f,
    rows: vec2u,
}

// The parts of a value that few emitters have.
struct ValueRows {
    pick: vec2u,
    over_life: vec2u,
    by_speed: vec2u,
    factor: vec2u,
}

// The start of one straight piece of a curve.
struct Keyframe {
    value: vec4f,
    slope: vec4f,
    at: f32,
}

// A bit for each curve of `Emitter`, in order, set if any emitter of the pool has more than a line for it.
override KEYED_CURVES: u32;

const CURVE_SPEED = 0u;
const CURVE_LIFETIME = 1u;
const CURVE_SIZE = 2u;
const CURVE_SIZE_OVER_LIFE = 3u;
const CURVE_SPIN = 4u;
const CURVE_MESH = 5u;
const CURVE_COLOR = 6u;
const CURVE_COLOR_OVER_LIFE = 7u;

fn number_at(curve: Curve, which: u32, place: f32) -> f32 {
    if ((KEYED_CURVES >> which) & 1) != 0 {
        return value_at(curve.rows, place).x;
    }
    return curve.start + curve.slope * place;
}

fn color_at(curve: ColorCurve, which: u32, place: f32) -> vec4f {
    if ((KEYED_CURVES >> which) & 1) != 0 {
        return value_at(curve.rows, place);
    }
    return curve.start + curve.slope * place;
}

fn keyframe_before(rows: vec2u, place: f32) -> Keyframe {
    var keyframe = rows.x;
    for (var count = rows.y; count > 1; count -= count / 2) {
        if all_tables.keyframes[keyframe + count / 2].at <= place {
            keyframe += count / 2;
        }
    }
    return all_tables.keyframes[keyframe];
}

fn value_at(rows: vec2u, place: f32) -> vec4f {
    let keyframe = keyframe_before(rows, place);
    return keyframe.value + keyframe.slope * (place - keyframe.at);
}

// Without its factor. Each lane of a range has a chance of its own.
fn value_of(rows: ValueRows, chances: vec4f, progress: f32, speed: f32) -> vec4f {
    let picked = keyframe_before(rows.pick, chances.x);
    return (picked.value + picked.slope * chances) * value_at(rows.over_life, progress) * value_at(rows.by_speed, speed);
}

// For a curve whose keys have the area up to them in y.
fn area_under(rows: vec2u, place: f32) -> f32 {
    let keyframe = keyframe_before(rows, place);
    return keyframe.value.y + (keyframe.value.x + 0.5 * keyframe.slope.x * (place - keyframe.at)) * (place - keyframe.at);
}
