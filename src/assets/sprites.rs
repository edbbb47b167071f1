//! The sprites that come with pavesa.

use std::sync::{Arc, OnceLock};

use glam::{FloatExt, Vec2, Vec3, vec2};
use image::{Rgba, RgbaImage};
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    image::Image,
    logo::logo,
    noise::{fractal, repeating_fractal},
};
use crate::gpu::cores::on_spare_cores;

/// A sprite that a scene can name without a file. All but the light maps and the logo are white, with their shape in their alpha.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum BuiltinSprite {
    /// A round spot that fades to nothing at its edge.
    Soft,
    /// A flipbook of 4 by 4: a puff that thins and frays.
    Smoke,
    /// A flipbook of 4 by 4: a tongue of flame that licks upwards and breaks up.
    Flame,
    /// Clouds that repeat with no seam, in which each level of alpha is equally common.
    Noise,
    /// A flipbook of 4 by 4 different puffs, as the positive one of two six-way light maps.
    Billows,
    /// The other one.
    BillowsNegative,
    /// pavesa's name.
    Logo,
}

impl BuiltinSprite {
    pub(crate) fn image(self) -> Arc<Image> {
        static DRAWN: [OnceLock<Arc<Image>>; 7] = [const { OnceLock::new() }; 7];

        let draw = || match self {
            Self::Soft => sheet(1, |place, _| (1.0 - place.length_squared()).max(0.0).powi(3)),
            Self::Smoke => sheet(4, smoke),
            Self::Flame => sheet(4, flame),
            Self::Noise => noise(),
            Self::Logo => Arc::new(logo()),
            Self::Billows => embedded(include_bytes!("../../assets/textures/billows.png")),
            Self::BillowsNegative => embedded(include_bytes!("../../assets/textures/billows-negative.png")),
        };
        DRAWN[self as usize].get_or_init(draw).clone()
    }
}

/// `alpha` takes a place from -1 to 1 with y up, and how far through the frames it is.
fn sheet(frames_across: u32, alpha: impl Fn(Vec2, f32) -> f32 + Sync) -> Arc<Image> {
    const SIDE: u32 = 128;

    let pixel = |x: u32, y: u32| {
        let place = (vec2((x % SIDE) as f32, (y % SIDE) as f32) + 0.5) / SIDE as f32 * 2.0 - 1.0;
        let progress = (y / SIDE * frames_across + x / SIDE) as f32 / frames_across.pow(2) as f32;
        [255, 255, 255, (alpha(place * vec2(1.0, -1.0), progress) * 255.0).round() as u8]
    };
    let side = frames_across * SIDE;
    let pixels = (0..side * side).into_par_iter().map(|index| pixel(index % side, index / side));
    let bytes = on_spare_cores(|| pixels.collect::<Vec<_>>()).into_flattened();
    Arc::new(Image::new(RgbaImage::from_raw(side, side, bytes).expect("there are four bytes for each pixel")))
}

/// `scripts/billows.py` makes these, which takes too long to do at each start.
fn embedded(png: &[u8]) -> Arc<Image> {
    Arc::new(Image::decode("".as_ref(), png).expect("the built-in pictures are valid"))
}

fn noise() -> Arc<Image> {
    const SIDE: u32 = 256;

    let place = |pixel: u32| vec2((pixel % SIDE) as f32, (pixel / SIDE) as f32) / SIDE as f32;
    let heights = (0..SIDE * SIDE).into_par_iter().map(|pixel| (repeating_fractal(place(pixel)), pixel));
    let mut from_lowest: Vec<_> = on_spare_cores(|| heights.collect());
    from_lowest.sort_by(|(one, _), (other, _)| one.total_cmp(other));
    let mut pixels = RgbaImage::new(SIDE, SIDE);
    for ((_, pixel), rank) in from_lowest.into_iter().zip(0..) {
        pixels[(pixel % SIDE, pixel / SIDE)] = Rgba([255, 255, 255, (rank * 256 / (SIDE * SIDE)) as u8]);
    }
    Arc::new(Image::new(pixels))
}

fn ramp(from: f32, to: f32, value: f32) -> f32 {
    let share = f32::inverse_lerp(from, to, value).clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}

fn smoke(place: Vec2, progress: f32) -> f32 {
    let billows = fractal((place * 2.2).extend(progress * 1.5), 4);
    ramp(0.0, 0.9, 0.9 - place.length() + 1.1 * billows - 0.2 * progress) * ramp(1.0, 0.6, place.length())
}

fn flame(place: Vec2, progress: f32) -> f32 {
    let height = (place.y + 1.0) / 2.0;
    let rising = Vec3::new(place.x * 2.6, place.y * 1.5 - 2.0 * progress, progress);
    let across = place.x + 0.55 * height * fractal(rising * 0.7 + 9.0, 2);
    let width = 1.25 * height.sqrt() * (1.0 - height).powf(0.9);
    let body = (width - across.abs()) * 2.0 + (0.4 + height) * fractal(rising, 3) - 0.55 * progress;
    ramp(0.0, 0.55, body) * ramp(1.0, 0.8, place.abs().max_element()) * ramp(0.0, 0.35, height)
}
