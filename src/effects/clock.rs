//! Turns frame times into whole steps.
//!
//! The simulation runs ahead to the first step that ends at or after the picture's moment, and drawing
//! rewinds along the velocity. So the state depends on the step's number, and never on the frame rate.

use crate::{
    error::Error,
    scene::{
        Scene,
        steps::{in_steps, snap},
    },
};

#[derive(Clone, Copy)]
pub(crate) struct Clock {
    step_rate: f64,
    prewarm: f64,
    /// The picture's moment, in steps since the simulation started.
    position: f64,
    /// The last position at which the finest substeps can still be numbered.
    last_position: f64,
}

impl Clock {
    /// At time 0, which is the end of the prewarm.
    pub fn new(scene: &Scene, most_substeps: u32) -> Self {
        Self {
            step_rate: scene.step_rate,
            prewarm: scene.prewarm,
            position: in_steps(scene.prewarm, scene.step_rate),
            last_position: ((u32::MAX - 1) / most_substeps).into(),
        }
    }

    /// The same moment, counted in steps that are each cut into this many.
    pub fn in_substeps(self, substeps: u32) -> Self {
        if substeps == 1 {
            return self;
        }
        let factor = f64::from(substeps);
        Self { step_rate: self.step_rate * factor, position: snap(self.position * factor, 1e-5 * factor), ..self }
    }

    pub fn at(self, time: f64) -> Result<Self, Error> {
        let latest = self.last_position / self.step_rate - self.prewarm;
        if !(0.0..=latest).contains(&time) {
            return Err(Error::TimeOutOfRange { time, latest });
        }
        Ok(Self { position: in_steps(self.prewarm + time, self.step_rate), ..self })
    }

    pub fn after(self, seconds: f32) -> Self {
        let steps = if seconds.is_finite() { f64::from(seconds).max(0.0) * self.step_rate } else { 0.0 };
        // An `f32` cannot hold 1/60. Snapping keeps its error from ever adding up to an extra step.
        Self { position: snap(self.position + steps, 1e-4 * steps.min(1.0)).min(self.last_position), ..self }
    }

    pub fn time(&self) -> f64 {
        (self.seconds() - self.prewarm).max(0.0)
    }

    /// Since the start of the simulation, prewarm included.
    pub fn seconds(&self) -> f64 {
        self.position / self.step_rate
    }

    pub fn steps_since(&self, earlier: Self) -> f64 {
        self.position - earlier.position
    }

    pub fn seconds_since(&self, earlier: Self) -> f64 {
        self.steps_since(earlier) / self.step_rate
    }

    /// The number of the last step that the picture needs.
    pub fn step(&self) -> u32 {
        // Casts, because `ceil` is a call on plain x86-64, and this runs for every effect in every frame.
        let whole = self.position as u32;
        whole + u32::from(f64::from(whole) < self.position)
    }

    /// From the picture's moment to the end of that step.
    pub fn steps_ahead(&self) -> f64 {
        f64::from(self.step()) - self.position
    }

    /// The same in seconds.
    pub fn rewind(&self) -> f32 {
        (self.steps_ahead() / self.step_rate) as f32
    }
}
