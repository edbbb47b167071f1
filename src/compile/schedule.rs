//! An emitter's births in whole steps. `shaders/compile/schedule.wgsl` describes the fields.

use bytemuck::{Pod, Zeroable};

use crate::{
    scene::births::{Births, Train},
    scene::steps::in_steps,
};

#[repr(C)]
#[derive(Clone, Copy, Default, PartialEq, Pod, Zeroable)]
pub(crate) struct TrainRow {
    pub first_step: u32,
    pub last_step: u32,
    pub first_firings: u32,
    pub dropped: u32,
    pub whole: u32,
    pub fraction: u32,
    pub phase: u32,
    pub interval: f32,
    pub count: u32,
    pub lap_steps: u32,
    pub opens: u32,
    pub closes: u32,
}

#[derive(Clone, PartialEq)]
pub(crate) struct Schedule {
    pub repeating: Vec<TrainRow>,
    pub single: Vec<TrainRow>,
    pub lap_steps: u32,
}

/// One firing, in 32.32 fixed point.
const WHOLE: f64 = (1u64 << 32) as f64;

impl Schedule {
    /// A firing gives at most `slots` births, since more would only replace one another.
    pub fn new(births: &Births, step_rate: f64, slots: u64) -> Self {
        let step_of = |seconds| in_steps(seconds, step_rate).ceil() as u32;
        let row = |train| TrainRow::new(train, step_rate, slots);
        let lap_steps = births.lap.map_or(0, step_of);
        let opens = step_of(births.start).saturating_add(1);
        let closes = step_of(births.end);
        let on_path = births.along_path.iter().filter_map(row).map(|row| TrainRow { lap_steps, opens, closes, ..row });
        Self {
            repeating: births.repeating.iter().filter_map(row).chain(on_path).collect(),
            single: births.single.iter().filter_map(row).collect(),
            lap_steps,
        }
    }

    pub fn born_before(&self, step: u32) -> u64 {
        let born = |train: &TrainRow| train.fired_before(step).wrapping_mul(train.count.into());
        self.repeating.iter().chain(&self.single).map(born).fold(0, u64::wrapping_add)
    }
}

impl TrainRow {
    fn new(train: &Train, step_rate: f64, slots: u64) -> Option<Self> {
        let count = train.count.min(slots).clamp(1, i32::MAX as u64) as u32;
        let start = in_steps(train.first, step_rate);
        let first_step = u32::try_from(start.ceil() as u64).ok()?;
        // A train of one needs a rate only to measure its age in.
        let wanted = if train.firings == 1.0 { 1.0 } else { (train.interval * step_rate).recip() };
        // Rounded up, so that a firing that is meant to fall on a step does.
        let rate = (wanted.min((i32::MAX as u32 / count).into()) * WHOLE - 1e-3).ceil().max(1.0) as u64;
        let at_first = (1 << 32) + ((start.ceil() - start) * rate as f64).ceil() as u64;

        let mut row = Self {
            first_step,
            last_step: u32::MAX,
            first_firings: (at_first >> 32) as u32,
            dropped: 0,
            whole: (rate >> 32) as u32,
            fraction: rate as u32,
            phase: at_first as u32,
            interval: (WHOLE / rate as f64 / step_rate) as f32,
            count,
            lap_steps: 0,
            opens: 0,
            closes: u32::MAX,
        };
        let firings = train.firings as u64;
        let steps = (u128::from(firings) << 32).saturating_sub(at_first.into()).div_ceil(rate.into());
        if let Ok(last_step) = u32::try_from(steps + u128::from(first_step)) {
            row.dropped = (row.fired_in_lap(last_step) - firings) as u32;
            row.last_step = last_step;
        }
        Some(row)
    }

    /// Up to and including `step`.
    fn fired_in_lap(&self, step: u32) -> u64 {
        let Some(steps) = step.min(self.last_step).checked_sub(self.first_step) else { return 0 };
        let steps = u64::from(steps);
        let dropped = if step >= self.last_step { self.dropped } else { 0 };
        let carried = (u64::from(self.phase) + steps * u64::from(self.fraction)) >> 32;
        u64::from(self.first_firings) + steps * u64::from(self.whole) + carried - u64::from(dropped)
    }

    fn fired_before(&self, step: u32) -> u64 {
        let before = |step: u32| match (step.checked_sub(1), self.lap_steps) {
            (None, _) => 0,
            (Some(last), 0) => self.fired_in_lap(last),
            (Some(last), lap) => {
                u64::from(last / lap).wrapping_mul(self.fired_in_lap(lap)).wrapping_add(self.fired_in_lap(last % lap))
            }
        };
        before(step.min(self.closes.saturating_add(1)).max(self.opens)).wrapping_sub(before(self.opens))
    }
}
