//! A rate that follows a curve or a parameter, or that loops.
//!
//! A train knows each of its births from the step's number alone. A flow is the births of each step, whose fractions a ring
//! adds up as it goes, so code can change the rate at any time. A seek adds them up here, with the very same arithmetic.

use super::{Curve, Emitter, path::Tempo, steps::in_steps};

/// A run of steps that each have the same births, before the parameter. The first starts at step 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct FlowPiece {
    pub last_step: u32,
    pub each_step: f32,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Flow {
    pub pieces: Vec<FlowPiece>,
    /// The parameter's value, for the estimates here.
    factor: f64,
    step_rate: f64,
    loop_steps: u32,
}

/// A count in 32.32 fixed point. It starts at one half, so that rounding never decides a count.
pub(crate) const HALF_A_BIRTH: u128 = 1 << 31;

impl Flow {
    pub fn new(emitter: &Emitter, rate: f64, factor: f64, tempo: Tempo) -> Self {
        let steady = Curve { keys: vec![1.0], at: Vec::new() };
        let curve = emitter.rate_factor.as_ref().and_then(|factor| factor.over_time.as_ref()).unwrap_or(&steady);
        let last_step = if tempo.loop_steps > 0 { tempo.loop_steps } else { u32::MAX };
        let in_steps = |seconds: f64| in_steps(seconds, tempo.step_rate).min(last_step.into());
        let keys: Vec<(f64, f64)> = (0..curve.keys.len())
            .map(|key| (f64::from(curve.place_of(key)) * tempo.step_rate, curve.keys[key]))
            .collect();
        let opens = in_steps(emitter.start);
        let closes = emitter.duration.map_or(last_step.into(), |duration| in_steps(emitter.start + duration));
        let born_by = |step: u32| area_under(&keys, f64::from(step).clamp(opens, closes)) * rate / tempo.step_rate;

        let mut scale = 1.0;
        let total = born_by(last_step) - born_by(0);
        if tempo.loop_steps > 0 && total > 0.0 && emitter.rate_factor.as_ref().is_none_or(|it| it.parameter.is_none()) {
            scale = total.round().max(1.0) / total;
        }
        let mut pieces = Vec::new();
        let mut first = 0;
        for last_step in ends_of_pieces(&keys, [opens, closes], last_step) {
            let each_step = (born_by(last_step) - born_by(first)) * scale / f64::from(last_step - first);
            pieces.push(FlowPiece { last_step, each_step: each_step as f32 });
            first = last_step;
        }
        Self { pieces, factor, step_rate: tempo.step_rate, loop_steps: tempo.loop_steps }
    }

    /// Each piece with the step before its first.
    fn spans(&self) -> impl Iterator<Item = (u32, FlowPiece)> {
        [0].into_iter().chain(self.pieces.iter().map(|piece| piece.last_step)).zip(self.pieces.iter().copied())
    }

    /// The fixed-point count after `steps` of them, as `shaders/simulate/schedule.wgsl` comes to it.
    pub fn count_after(&self, steps: u32, factor: f32) -> u128 {
        const MOST_IN_A_STEP: f32 = 1e9;

        let count = |(before, piece): (u32, FlowPiece)| {
            let each_step = (piece.each_step * factor).clamp(0.0, MOST_IN_A_STEP);
            u128::from(steps.min(piece.last_step).saturating_sub(before))
                * (f64::from(each_step) * 2f64.powi(32)) as u128
        };
        HALF_A_BIRTH + self.spans().map(count).sum::<u128>()
    }

    /// About how many are born up to a time within its first loop.
    pub fn until(&self, time: f64) -> f64 {
        let born = |(before, piece): (u32, FlowPiece)| {
            let steps = (time * self.step_rate).clamp(before.into(), piece.last_step.into()) - f64::from(before);
            steps * f64::from(piece.each_step)
        };
        self.spans().map(born).sum::<f64>() * self.factor
    }

    pub fn most_within(&self, seconds: f64) -> f64 {
        let steps = (seconds * self.step_rate).ceil();
        let fastest = self.pieces.iter().map(|piece| piece.each_step).fold(0.0, f32::max);
        let laps = if self.loop_steps > 0 { (steps / f64::from(self.loop_steps)).ceil() + 1.0 } else { 1.0 };
        // A loop's seam can round up once each time.
        (f64::from(fastest) * self.factor * steps).min(self.until(f64::INFINITY) * laps) * (1.0 + 1e-6) + laps
    }

    /// The seconds at which each piece that has births ends.
    pub fn ends(&self) -> impl Iterator<Item = f64> {
        let end = |piece: &FlowPiece| match piece.last_step {
            u32::MAX => f64::INFINITY,
            step => f64::from(step) / self.step_rate,
        };
        self.pieces.iter().filter(|piece| piece.each_step > 0.0).map(end)
    }
}

/// In rising order. A piece holds no corner of the curve unless it is one step, and little of a slope.
fn ends_of_pieces(keys: &[(f64, f64)], window: [f64; 2], last_step: u32) -> Vec<u32> {
    const PIECES_OF_A_SLOPE: u32 = 256;

    let mut ends = vec![last_step];
    for corner in keys.iter().map(|(step, _)| *step).chain(window) {
        ends.extend([corner.floor() as u32, corner.ceil() as u32]);
    }
    for [(from, _), (to, _)] in keys.array_windows().filter(|[(_, one), (_, next)]| one != next) {
        ends.extend(
            (1..PIECES_OF_A_SLOPE).map(|it| (from + (to - from) * f64::from(it) / f64::from(PIECES_OF_A_SLOPE)) as u32),
        );
    }
    ends.retain(|end| (1..=last_step).contains(end));
    ends.sort_unstable();
    ends.dedup();
    ends
}

/// From 0 to `end`, for straight lines between `keys` that are level beyond them.
fn area_under(keys: &[(f64, f64)], end: f64) -> f64 {
    let (first, first_height) = keys[0];
    let (last, last_height) = keys[keys.len() - 1];
    let mut area = first_height * end.min(first) + last_height * (end - last).max(0.0);
    for &[(from, height), (to, next_height)] in
        keys.array_windows().filter(|[(from, _), (to, _)]| from < to && *from < end)
    {
        let width = end.min(to) - from;
        area += width * (height + (next_height - height) * width / (to - from) / 2.0);
    }
    area
}
