//! Notices a window that stays slow, and says how many particles it could keep up with.

const SLOW_RATE: f32 = 30.0;
const GOAL_RATE: f32 = 50.0;
/// Below this the picture's size is the cost, and fewer particles would not help.
const FEWEST_PARTICLES: f64 = 10_000.0;

#[derive(Default)]
pub struct Governor {
    frame_seconds: Vec<f32>,
}

impl Governor {
    /// Takes one frame's time. Returns a smaller count, and the rate that calls for it, once enough were slow.
    pub fn observe(&mut self, seconds: f32, particles: f64) -> Option<(u64, f32)> {
        self.frame_seconds.push(seconds);
        if self.frame_seconds.len() < 5 || self.frame_seconds.iter().sum::<f32>() < 2.0 {
            return None;
        }
        // The median, so that a stall or a shader compiling counts for nothing.
        let mut seconds = std::mem::take(&mut self.frame_seconds);
        seconds.sort_by(f32::total_cmp);
        let rate = seconds[seconds.len() / 2].recip();
        let count = (particles * f64::from(rate / GOAL_RATE)).max(FEWEST_PARTICLES);
        // A display that refreshes at 30 Hz is not a slow GPU.
        (rate < SLOW_RATE * 0.95 && count < 0.9 * particles).then_some((count as u64, rate))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn verdict(frames: impl IntoIterator<Item = f32>, particles: f64) -> Option<u64> {
        let mut governor = Governor::default();
        frames.into_iter().find_map(|seconds| governor.observe(seconds, particles)).map(|(count, _)| count)
    }

    #[test]
    fn only_a_window_that_stays_slow_is_scaled_down() {
        assert_eq!(verdict([0.08; 100], 1e6), Some(250_000));
        assert_eq!(verdict([1.0 / 30.0; 200], 1e6), None);
        assert_eq!(verdict([5.0].into_iter().chain([0.016; 500]), 1e6), None);
        assert_eq!(verdict([0.08; 100], FEWEST_PARTICLES), None);
    }
}
