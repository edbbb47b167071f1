//! Where each of a frame's samples lies in time, on the lens and in the pixel.
//!
//! They are the same in every frame, so a still scene does not shimmer, and a split render matches a whole one.

use std::f64::consts::TAU;

use pavesa::{glam::DVec2, scene::Viewpoint};

use crate::lens::{Crop, Lens};

const DEFAULT_SAMPLES: u32 = 32;

pub struct Sample {
    /// As a share of the frame, from its start.
    pub delay: f64,
    pub lens: Lens,
}

pub fn default_samples(camera: &Viewpoint) -> u32 {
    if camera.shutter > 0.0 || camera.aperture > 0.0 { DEFAULT_SAMPLES } else { 1 }
}

/// In order of time. Each of the three is covered evenly by itself, and they are dealt in orders that differ, or a
/// blurred streak would be bent.
pub fn samples(count: u32, camera: &Viewpoint, crop: Crop) -> Vec<Sample> {
    const GOLDEN_TURN: f64 = 0.381_966_011_250_105;

    let middle_of = |rank: u32| (f64::from(rank) + 0.5) / f64::from(count);
    let [on_lens, across, down] = [2f64, 3.0, 7.0].map(|number| ranks(count, number.sqrt()));
    let sample = |index: u32| {
        let [on_lens, across, down] = [&on_lens, &across, &down].map(|ranks| ranks[index as usize]);
        // Vogel's spiral.
        let offset = DVec2::from_angle(TAU * GOLDEN_TURN * f64::from(on_lens)) * middle_of(on_lens).sqrt();
        let jitter = DVec2::new(middle_of(across), middle_of(down)) - 0.5;
        let lens = Lens { offset: offset.as_vec2(), jitter: jitter.as_vec2(), crop };
        Sample { delay: middle_of(index) * f64::from(camera.shutter) / 360.0, lens }
    };
    (0..count).map(sample).collect()
}

/// The numbers below `count`, in an order that keeps neighbours far apart.
fn ranks(count: u32, irrational: f64) -> Vec<u32> {
    let place = |index: &u32| (f64::from(*index) * irrational).fract();
    let mut by_place: Vec<u32> = (0..count).collect();
    by_place.sort_by(|a, b| place(a).total_cmp(&place(b)));
    let mut ranks = vec![0; count as usize];
    for (rank, index) in (0..).zip(by_place) {
        ranks[index as usize] = rank;
    }
    ranks
}
