//! Where a playing effect is in each of its steps. Most effects stand still, so the GPU hears only of those that move.

use glam::Vec3;

use crate::{scene::transform::Transform, storage::rows::EffectPoses};

/// Where an effect is, was and is expected to be.
#[derive(Clone, Copy)]
pub(super) struct Track {
    /// At the next picture.
    now: Transform,
    /// At the last one.
    shown: Transform,
    /// At the last one that took a step, and the steps since.
    earlier: Transform,
    elapsed: f64,
    /// At the end of that step.
    ahead: Transform,
    /// In the steps that it has yet to catch up with: those of its prewarm, of a seek, or of its sleep.
    past: Transform,
    /// Whether the last poses that it gave hold until it is moved.
    is_at_rest: bool,
}

impl Track {
    pub fn standing(at: Transform) -> Self {
        Self { now: at, shown: at, earlier: at, elapsed: 0.0, ahead: at, past: at, is_at_rest: false }
    }

    pub fn now(&self) -> Transform {
        self.now
    }

    /// Since the last picture.
    pub fn travel(&self) -> Vec3 {
        self.now.position - self.shown.position
    }

    pub fn move_to(&mut self, to: Transform) {
        self.is_at_rest &= to == self.now;
        self.now = to;
    }

    pub fn jump(&mut self, to: Transform) {
        *self = Self { past: self.past, ..Self::standing(to) };
    }

    pub fn shift(&mut self, offset: Vec3) {
        for transform in [&mut self.now, &mut self.shown, &mut self.earlier, &mut self.ahead, &mut self.past] {
            transform.position += offset;
        }
        self.is_at_rest = false;
    }

    /// Has the next frame give its poses, changed or not.
    pub fn repeat_poses(&mut self) {
        self.is_at_rest = false;
    }

    /// For a frame that lasts `elapsed` steps. If it takes any, the last ends `steps_ahead` of the picture.
    ///
    /// `None` if the poses are those of the last frame.
    pub fn advance(&mut self, elapsed: f64, steps_ahead: Option<f64>) -> Option<EffectPoses> {
        let since_a_step = self.elapsed + elapsed;
        self.elapsed = if steps_ahead.is_some() { 0.0 } else { since_a_step };
        if self.is_at_rest {
            return None;
        }
        let start = self.ahead;
        self.is_at_rest = start == self.now && self.earlier == self.now;
        self.shown = self.now;
        if let Some(steps_ahead) = steps_ahead {
            self.look_ahead(since_a_step, steps_ahead);
        }
        Some(EffectPoses { start, end: self.ahead, shown: self.now, past: self.past })
    }

    /// The simulation runs ahead of the picture, so the effect is taken to keep going. Each step starts where the
    /// last was expected to end, so a wrong guess leaves no gap.
    fn look_ahead(&mut self, since_a_step: f64, steps_ahead: f64) {
        const BOLDEST: f64 = 2.0;

        let share = if since_a_step > 0.0 { (steps_ahead / since_a_step).min(BOLDEST) } else { 0.0 };
        self.ahead = self.now.onward_from(self.earlier, share as f32);
        self.earlier = self.now;
    }
}
