//! Seconds as steps of the simulation.

/// Snapped, so that a time that is meant to fall on a step does.
pub(crate) fn in_steps(seconds: f64, step_rate: f64) -> f64 {
    snap(seconds * step_rate, 1e-5)
}

pub(crate) fn snap(steps: f64, tolerance: f64) -> f64 {
    let nearest = (steps + 0.5) as i64 as f64;
    if (steps - nearest).abs() <= tolerance { nearest } else { steps }
}
