//! Pictures, and what tests measure in them.

use std::path::Path;

use glam::UVec2;

#[derive(PartialEq)]
pub struct Picture {
    pub size: UVec2,
    pub rgba: Vec<u8>,
}

impl Picture {
    pub fn load(path: &Path) -> Self {
        let image = image::open(path).unwrap().into_rgba8();
        Self { size: image.dimensions().into(), rgba: image.into_raw() }
    }

    pub fn pixels(&self) -> impl Iterator<Item = [u8; 3]> {
        self.rgba.chunks(4).map(|pixel| [pixel[0], pixel[1], pixel[2]])
    }

    pub fn at(&self, x: u32, y: u32) -> [u8; 3] {
        self.pixels().nth((y * self.size.x + x) as usize).unwrap()
    }

    pub fn lit_pixels(&self) -> usize {
        self.pixels().filter(|&pixel| pixel != [0; 3]).count()
    }

    /// How many pixels are mostly red, mostly green and mostly blue.
    pub fn primary_areas(&self) -> [usize; 3] {
        let is_mostly =
            |pixel: &[u8; 3], channel: usize| pixel[channel] > 0 && pixel.iter().max() == Some(&pixel[channel]);
        [0, 1, 2].map(|channel| self.pixels().filter(|pixel| is_mostly(pixel, channel)).count())
    }

    /// The linear light in one channel, summed over the picture.
    pub fn light(&self, channel: usize) -> f64 {
        self.pixels().map(|pixel| linear(pixel[channel])).sum()
    }

    /// The tolerance between raster modes: at most 0.5% of pixels differ by more than 4 of 255.
    #[track_caller]
    pub fn assert_matches(&self, other: &Self) {
        let differ = |(a, b): &([u8; 3], [u8; 3])| a.iter().zip(b).any(|(a, b)| a.abs_diff(*b) > 4);
        let (differing, lit) = (self.pixels().zip(other.pixels()).filter(differ).count(), self.lit_pixels());
        assert!(lit > 0 && differing * 200 <= lit, "{differing} of {lit} lit pixels differ");
    }
}

pub fn linear(srgb: u8) -> f64 {
    let encoded = f64::from(srgb) / 255.0;
    if encoded <= 0.04045 { encoded / 12.92 } else { ((encoded + 0.055) / 1.055).powf(2.4) }
}

#[track_caller]
pub fn assert_near(found: impl Into<f64>, expected: impl Into<f64>, tolerance: f64) {
    let (found, expected) = (found.into(), expected.into());
    assert!((found - expected).abs() <= tolerance, "{found} is not within {tolerance} of {expected}");
}
