//! How the scene is played and seen. None of it is saved.

use pavesa::{DrawOptions, scene::Viewpoint};

#[derive(Clone, Copy, PartialEq)]
pub struct Player {
    pub is_paused: bool,
    /// Seconds of the scene for each real one.
    pub speed: f32,
    pub looping: Looping,
    pub viewpoint: Viewpoint,
    /// Whether that follows the scene's camera, which it does until the user moves it.
    pub rides: bool,
    /// The camera that culls, while it is frozen.
    pub frozen: Option<Viewpoint>,
    pub options: DrawOptions,
    /// Whether dragging stirs the particles, and does not turn the camera.
    pub stirs: bool,
    pub vsync: bool,
    pub is_full_screen: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Looping {
    IfOneShot,
    Never,
    /// From one time to another.
    Over([f64; 2]),
}

impl Player {
    pub const SPEEDS: std::ops::RangeInclusive<f32> = 1.0 / 64.0..=2.0;

    pub fn new(viewpoint: Viewpoint, options: DrawOptions) -> Self {
        Self {
            is_paused: false,
            speed: 1.0,
            looping: Looping::IfOneShot,
            viewpoint,
            rides: true,
            frozen: None,
            options,
            stirs: false,
            vsync: true,
            is_full_screen: false,
        }
    }
}
