//! The sun, point lights, the sky and fog.

use glam::Vec3;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Scene, Value, one_or_several::OneOrSeveral, vector::Xyz};
use crate::assets::color::Color;

/// A sun, ambient light that is brighter from above, and point lights.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Light {
    /// The way that sunlight travels. Any length but zero.
    #[serde(with = "Xyz")]
    pub direction: Vec3,
    /// The colour of a white surface that faces the sun, ambient light aside.
    #[schemars(extend("default" = [1, 0.96, 0.9]))]
    pub sun: Color,
    /// The colour of a white surface in shade that faces up.
    #[schemars(extend("default" = [0.16, 0.18, 0.22]))]
    pub ambient: Color,
    /// Whether opaque particles, scenery and lit smoke cast the sun's shadows on all that is lit.
    pub shadows: bool,
    /// How far in front of the camera they reach. Without it, twice as far as the camera's target.
    pub shadow_distance: Option<f32>,
    /// Lights that stand still. They cast no shadows.
    #[serde(deserialize_with = "OneOrSeveral::deserialize")]
    #[schemars(with = "OneOrSeveral<PointLight>")]
    pub point: Vec<PointLight>,
}

impl Default for Light {
    fn default() -> Self {
        Self {
            direction: Vec3::new(-0.4, -0.7, -0.6),
            sun: Color::rgb(1.0, 0.96, 0.9),
            ambient: Color::rgb(0.16, 0.18, 0.22),
            shadows: false,
            shadow_distance: None,
            point: Vec::new(),
        }
    }
}

/// A light that shines every way from one place.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct PointLight {
    /// What the editor calls it.
    pub name: String,
    /// Whether it shines.
    pub enabled: bool,
    /// In metres.
    #[serde(with = "Xyz")]
    pub position: Vec3,
    /// It multiplies the intensity.
    #[schemars(extend("default" = "#fff"))]
    pub color: Color,
    /// The colour of a white surface that faces it from 1 m.
    pub intensity: f32,
    /// The metres at which it has faded to nothing.
    pub radius: f32,
}

impl Default for PointLight {
    fn default() -> Self {
        Self {
            name: String::new(),
            enabled: true,
            position: Vec3::ZERO,
            color: Color::WHITE,
            intensity: 1.0,
            radius: 10.0,
        }
    }
}

/// Makes each particle a point light, of its own colour times its alpha.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ParticleLight {
    /// The colour of a white surface that faces a white particle from 1 m.
    #[schemars(extend("default" = 1))]
    pub intensity: Value<f32>,
    /// The metres at which it has faded to nothing.
    #[schemars(extend("default" = 10))]
    pub radius: Value<f32>,
}

impl Default for ParticleLight {
    fn default() -> Self {
        Self { intensity: 1.0.into(), radius: 10.0.into() }
    }
}

/// A gradient with the sun in it. It takes the background's place, and what is lit reflects it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Sky {
    /// Straight up.
    #[schemars(extend("default" = [0.09, 0.22, 0.55]))]
    pub zenith: Color,
    /// Level.
    #[schemars(extend("default" = [0.55, 0.65, 0.78]))]
    pub horizon: Color,
    /// Straight down.
    #[schemars(extend("default" = [0.14, 0.13, 0.12]))]
    pub ground: Color,
}

impl Default for Sky {
    fn default() -> Self {
        Self {
            zenith: Color::rgb(0.09, 0.22, 0.55),
            horizon: Color::rgb(0.55, 0.65, 0.78),
            ground: Color::rgb(0.14, 0.13, 0.12),
        }
    }
}

/// Fog that thins with height.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Fog {
    /// Without it, the sky's at the horizon, or else the background's.
    pub color: Option<Color>,
    /// At `base`, it lets through exp(-density × metres).
    pub density: f32,
    /// The height at which it has that density.
    pub base: f32,
    /// The metres of height over which it thins to 1/e.
    pub height: f32,
}

impl Default for Fog {
    fn default() -> Self {
        Self { color: None, density: 0.02, base: 0.0, height: 20.0 }
    }
}

impl Scene {
    /// How far in front of the camera its shadows reach.
    pub(crate) fn shadow_distance(&self) -> f32 {
        self.light.shadow_distance.unwrap_or(2.0 * self.camera.position.distance(self.camera.target))
    }
}
