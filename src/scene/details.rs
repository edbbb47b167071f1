//! What can vary across a particle's surface: how pictures lie on it, and the maps and glows that it can have.

use glam::Vec2;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Blend, Curve, Emitter, Program, Sprite, Value};
use crate::{
    assets::{color::Color, sprites::BuiltinSprite},
    error::problem::KeyPath,
};

/// How a sprite is enlarged.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Filter {
    /// Smoothly.
    Linear,
    /// As square pixels.
    Nearest,
}

/// Eats a particle away, from where a mask is darkest.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Dissolve {
    /// Its red times its alpha is the level at which each point goes.
    #[schemars(extend("default" = "noise"))]
    pub mask: Sprite,
    /// The level from birth to death: 0 is whole, and 1 is gone.
    pub over_life: Vec<f32>,
    /// Where each of those keys stands, from 0 to 1. Without it, they are evenly spaced.
    pub at: Vec<f32>,
    /// How far above the level a point glows.
    pub edge: f32,
    /// The glow's colour, which light does not change.
    #[schemars(extend("default" = [8, 2, 0]))]
    pub edge_color: Color,
    /// How far above the level a translucent point starts to fade.
    pub fade: f32,
}

impl Default for Dissolve {
    fn default() -> Self {
        Self {
            mask: BuiltinSprite::Noise.into(),
            over_life: vec![0.0, 1.0],
            at: Vec::new(),
            edge: 0.0,
            edge_color: Color::rgb(8.0, 2.0, 0.0),
            fade: 0.0,
        }
    }
}

impl Dissolve {
    pub(crate) fn level(&self) -> Value<f32> {
        let curve = Curve { keys: self.over_life.clone(), at: self.at.clone() };
        Value { over_life: Some(curve), ..Value::default() }
    }
}

/// A glow where a surface turns away from the camera.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Rim {
    /// What it adds where the surface is edge on.
    #[schemars(extend("default" = "#fff"))]
    pub color: Color,
    /// The higher, the thinner it is.
    pub power: f32,
}

impl Default for Rim {
    fn default() -> Self {
        Self { color: Color::WHITE, power: 3.0 }
    }
}

/// Moves each frame of a flipbook towards the next while it fades into it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct MotionVectors {
    /// With the flipbook's frames. Red above one half is to the right, and green above it is down.
    pub map: Sprite,
    /// How far full red moves in one frame, as a share of the frame's side.
    pub strength: f32,
}

/// Six-way light maps: smoke as it looks when lit from each side. Both have the frames of the `flipbook`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct SixWay {
    /// Red, green and blue are lit from the right, from above and from behind. Alpha is its opacity.
    #[schemars(extend("default" = "billows"))]
    pub positive: Sprite,
    /// Red, green and blue are lit from the left, from below and from the front. Alpha is where it glows.
    #[schemars(extend("default" = "billows_negative"))]
    pub negative: Sprite,
    /// The light that it gives where it glows most.
    #[schemars(extend("default" = "#000"))]
    pub glow: Value<Color>,
}

impl Default for SixWay {
    fn default() -> Self {
        Self {
            positive: BuiltinSprite::Billows.into(),
            negative: BuiltinSprite::BillowsNegative.into(),
            glow: Color::BLACK.into(),
        }
    }
}

/// Lists an emitter's pictures with their keys, by reference or by mutable reference.
macro_rules! pictures_of {
    ($emitter:ident, $at:ident, $iter:ident, $($borrow:tt)+) => {{
        let mut all = Vec::new();
        all.extend($emitter.sprite.$iter().map(|it| ($at.key("sprite"), it)));
        all.extend($emitter.trail.$iter().flat_map(|it| it.sprite.$iter()).map(|it| ($at.key("trail").key("sprite"), it)));
        all.extend($emitter.dissolve.$iter().map(|it| ($at.key("dissolve").key("mask"), $($borrow)+ it.mask)));
        all.extend($emitter.normal_map.$iter().map(|it| ($at.key("normal_map"), it)));
        all.extend($emitter.motion_vectors.$iter().map(|it| ($at.key("motion_vectors").key("map"), $($borrow)+ it.map)));
        all.extend($emitter.textures.$iter().map(|(name, it)| ($at.key("textures").key(name), it)));
        for maps in $emitter.six_way.$iter() {
            all.push(($at.key("six_way").key("positive"), $($borrow)+ maps.positive));
            all.push(($at.key("six_way").key("negative"), $($borrow)+ maps.negative));
        }
        all
    }};
}

impl Emitter {
    /// Each with its key, under the emitter's own.
    pub(super) fn pictures(&self, at: &KeyPath) -> Vec<(KeyPath, &Sprite)> {
        pictures_of!(self, at, iter, &)
    }

    pub(super) fn pictures_mut(&mut self, at: &KeyPath) -> Vec<(KeyPath, &mut Sprite)> {
        pictures_of!(self, at, iter_mut, &mut)
    }

    /// Whether its WGSL has a `shade`.
    pub(crate) fn has_own_shading(&self) -> bool {
        self.wgsl.as_ref().is_some_and(Program::shades)
    }

    /// Whether its pixels take the long way, through `shaders/render/detail/`.
    pub(crate) fn has_details(&self) -> bool {
        self.tiling != Vec2::ONE
            || self.scroll != Vec2::ZERO
            || self.filter == Filter::Nearest
            || self.dissolve.is_some()
            || self.rim.is_some()
            || self.normal_map.is_some()
            || self.motion_vectors.is_some()
            || self.has_own_shading()
            || self.blend == Blend::Distort
            || self.decal
            || self.six_way.is_some()
    }
}
