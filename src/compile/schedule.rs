//! An emitter's births in whole steps. `shaders/compile/schedule.wgsl` describes the fields.

use bytemuck::{Pod, Zeroable};

use crate::{
    scene::births::{Births, Train},
    scene::steps::in_steps,
    scene::{
        flow::{Flow, FlowPiece},
        path::Tempo,
    },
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

#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub(crate) struct FlowRow {
    pub last_step: u32,
    pub each_step: f32,
    padding: [u32; 2],
}

impl From<&FlowPiece> for FlowRow {
    fn from(&FlowPiece { last_step, each_step }: &FlowPiece) -> Self {
        Self { last_step, each_step, padding: [0; 2] }
    }
}

/// How far an emitter's births have come.
#[derive(Default)]
pub(crate) struct Progress {
    pub born: u64,
    /// Its flow's share of the way to the next one, out of 2^32.
    pub flow_phase: u32,
}

#[derive(Clone, Default, PartialEq)]
pub(crate) struct Schedule {
    pub repeating: Vec<TrainRow>,
    pub single: Vec<TrainRow>,
    pub along_path: Vec<TrainRow>,
    pub flow: Option<Flow>,
    loop_steps: u32,
}

/// One firing, in 32.32 fixed point.
const WHOLE: f64 = (1u64 << 32) as f64;

impl Schedule {
    /// A firing gives at most `slots` births, since more would only replace one another.
    pub fn new(births: &Births, tempo: Tempo, slots: u64) -> Self {
        let Tempo { step_rate, loop_steps } = tempo;
        let step_of = |seconds| in_steps(seconds, step_rate).ceil() as u32;
        let row = |train| TrainRow::new(train, step_rate, slots);
        let lap_steps = births.lap.map_or(0, step_of);
        let opens = step_of(births.start).saturating_add(1);
        let closes = step_of(births.end);
        let on_path = births.along_path.iter().filter_map(row).map(|row| TrainRow { lap_steps, opens, closes, ..row });
        Self {
            repeating: births.repeating.iter().filter_map(row).collect(),
            along_path: on_path.collect(),
            single: births.single.iter().filter_map(row).collect(),
            flow: births.flow.clone(),
            loop_steps,
        }
    }

    /// In a loop, it counts from the loop's start. `rate_factor` is the value of the rate's parameter, or 1.
    pub fn progress_before(&self, step: u32, rate_factor: f32) -> Progress {
        let steps_done = step.saturating_sub(1);
        let step = steps_done.checked_rem(self.loop_steps).map_or(step, |in_loop| in_loop + 1);
        let flowed = self.flow.as_ref().map_or(0, |flow| flow.count_after(step.saturating_sub(1), rate_factor));
        let born = |train: &TrainRow| train.fired_before(step).wrapping_mul(train.count.into());
        let trains = self.repeating.iter().chain(&self.single).chain(&self.along_path);
        Progress { born: trains.map(born).fold((flowed >> 32) as u64, u64::wrapping_add), flow_phase: flowed as u32 }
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
