//! Draws one scene in both raster modes, for tests that check pixels against arithmetic.

use image::{ImageFormat, Rgba, RgbaImage};
use pavesa::{
    Raster,
    glam::{DVec2, DVec3},
};

use crate::{
    harness::{Gpu, Picture, linear, scene_with_files},
    sprites::encoded,
};

/// The pictures' side in pixels. They show 20 m, from so far along +Z that there is next to no perspective.
const SIDE: u32 = 100;
const CAMERA: &str = "camera = { position = [0, 0, 1000], fov = 1.145877 }\npost = { bloom = 0, tonemap = 'none' }\n";

/// A white wall that faces the camera, through the origin.
pub const WALL: &str =
    "[[collider]]\ntype = 'plane'\nnormal = [0, 0, 1]\ncolor = '#fff'\nroughness = 1\nemitters = []\n";

pub struct Proof(pub Picture);

/// The same scene by the indirect draws with no optional feature, and in compute with them all. The two must agree.
pub fn proof(text: &str, pictures: &[(&str, RgbaImage)], time: f32) -> Proof {
    let files: Vec<_> = pictures.iter().map(|(name, it)| (*name, encoded(it.clone(), ImageFormat::Png))).collect();
    let scene = scene_with_files(&format!("{CAMERA}{text}"), &files).unwrap_or_else(|error| panic!("{error}"));
    let ways = [(Gpu::baseline(), Raster::Hardware), (Gpu::fast(), Raster::Compute)];
    let [drawn, computed] = ways.map(|(gpu, raster)| {
        let mut stage = gpu.stage(&scene, [SIDE, SIDE], raster);
        let picture = stage.frame(time);
        stage.view.check().unwrap();
        picture
    });
    computed.assert_matches(&drawn);
    Proof(drawn)
}

/// A picture whose pixels are given from its top left, each as a share of its side.
pub fn texture(side: u32, color: impl Fn(f64, f64) -> [f64; 4]) -> RgbaImage {
    let share = |pixel: u32| (f64::from(pixel) + 0.5) / f64::from(side);
    RgbaImage::from_fn(side, side, |x, y| {
        Rgba(color(share(x), share(y)).map(|channel| (channel * 255.0).round() as u8))
    })
}

/// The middle of a pixel, in metres.
fn place_of(x: u32, y: u32) -> DVec2 {
    (DVec2::new(x.into(), y.into()) + 0.5 - f64::from(SIDE) / 2.0) * DVec2::new(0.2, -0.2)
}

impl Proof {
    /// Compares every pixel with the linear colour that `expected` gives its place, where that gives one.
    ///
    /// Pixels within a third of a pixel of a jump in what is expected are let off.
    #[track_caller]
    pub fn assert_is(&self, tolerance: f64, expected: impl Fn(DVec2) -> Option<DVec3>) {
        let mut compared = 0;
        for (pixel, index) in self.0.pixels().zip(0..) {
            let place = place_of(index % SIDE, index / SIDE);
            let Some(wanted) = expected(place).map(|color| color.min(DVec3::ONE)) else { continue };
            let is_alike = |offset: DVec2| {
                expected(place + offset * 0.07).is_none_or(|it| it.min(DVec3::ONE).abs_diff_eq(wanted, 0.05))
            };
            if ![DVec2::X, DVec2::Y, DVec2::NEG_X, DVec2::NEG_Y].into_iter().all(is_alike) {
                continue;
            }
            let found = DVec3::from(pixel.map(linear));
            assert!(found.abs_diff_eq(wanted, tolerance), "at {place:.1} it is {found:.3}, and not {wanted:.3}");
            compared += 1;
        }
        assert!(compared > 100, "only {compared} pixels were compared");
    }

    /// White where `is_inside` holds, and otherwise black.
    #[track_caller]
    pub fn assert_covers(&self, is_inside: impl Fn(DVec2) -> bool) {
        self.assert_is(0.0, |place| Some(DVec3::splat(is_inside(place).into())));
    }

    /// The linear colour of the pixel at a place.
    pub fn at(&self, x: f64, y: f64) -> DVec3 {
        let pixel = (DVec2::new(x, -y) * 5.0 + f64::from(SIDE) / 2.0).as_uvec2();
        self.0.at(pixel.x, pixel.y).map(linear).into()
    }
}
