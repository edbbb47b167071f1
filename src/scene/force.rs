//! Forces. Particles have no mass, so each force is an acceleration.

use std::sync::Arc;

use glam::Vec3;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Animation, ForceFactors, Value, force_factors::with_strength, shape::one, vector::Xyz};
use crate::assets::vector_grid::VectorGrid;

/// A force, and the emitters whose particles feel it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(remote = "Self")]
#[schemars(rename = "Force")]
pub struct Force {
    /// What the editor calls it.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub name: String,
    /// When it acts, and how it moves.
    #[serde(flatten)]
    pub animation: Animation,
    /// Which force it is.
    #[serde(flatten)]
    pub kind: ForceKind,
    /// What the time and parameters multiply its numbers by.
    #[serde(skip)]
    pub factors: ForceFactors,
    /// The names of the emitters that it acts on. Without it, all.
    pub emitters: Option<Vec<String>>,
}

impl From<ForceKind> for Force {
    fn from(kind: ForceKind) -> Self {
        Self {
            name: String::new(),
            animation: Animation::default(),
            kind,
            factors: ForceFactors::default(),
            emitters: None,
        }
    }
}

/// The kinds of force.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
#[non_exhaustive]
pub enum ForceKind {
    /// The same everywhere.
    Gravity(Gravity),
    /// Against the velocity.
    Drag(Drag),
    /// Towards the velocity of the air.
    Wind(Wind),
    /// The same, for the air that the host sets.
    HostWind(HostWind),
    /// Towards a point.
    Attractor(Attractor),
    /// Around an axis.
    Vortex(Vortex),
    /// Swirling turbulence.
    CurlNoise(CurlNoise),
    /// From a grid of vectors.
    VectorField(VectorField),
}

impl ForceKind {
    /// The point that a path moves, and that it turns about.
    pub(crate) fn center(&self) -> Vec3 {
        match *self {
            Self::Attractor(Attractor { position, .. })
            | Self::Vortex(Vortex { position, .. })
            | Self::VectorField(VectorField { position, .. }) => position,
            _ => Vec3::ZERO,
        }
    }
}

/// A constant acceleration.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(transform = with_strength)]
pub struct Gravity {
    /// In m/s².
    #[serde(with = "Xyz")]
    pub acceleration: Vec3,
}

impl Default for Gravity {
    fn default() -> Self {
        Self { acceleration: Vec3::new(0.0, -9.81, 0.0) }
    }
}

/// `dv/dt = -coefficient * v`, solved exactly, so it is stable at any strength.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Drag {
    /// Per second, not negative.
    #[schemars(with = "Value<f32>")]
    pub coefficient: f32,
}

impl Default for Drag {
    fn default() -> Self {
        Self { coefficient: 1.0 }
    }
}

/// Drag against moving air: `dv/dt = coefficient * (velocity - v)`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(transform = with_strength)]
pub struct Wind {
    /// The air's, in m/s.
    #[serde(with = "Xyz")]
    pub velocity: Vec3,
    /// Per second, not negative.
    #[schemars(with = "Value<f32>")]
    pub coefficient: f32,
}

impl Default for Wind {
    fn default() -> Self {
        Self { velocity: Vec3::X, coefficient: 1.0 }
    }
}

/// A [`Wind`] whose velocity the host sets for all effects. Until it does, the air is still.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(transform = with_strength)]
pub struct HostWind {
    /// Per second, not negative.
    #[schemars(with = "Value<f32>")]
    pub coefficient: f32,
}

impl Default for HostWind {
    fn default() -> Self {
        Self { coefficient: 1.0 }
    }
}

/// A pull of `strength / distance^falloff`, which fades to nothing inside `radius`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Attractor {
    /// The point that pulls.
    #[serde(with = "Xyz")]
    pub position: Vec3,
    /// In m/s² at one metre. A negative strength pushes.
    #[schemars(with = "Value<f32>")]
    pub strength: f32,
    /// The size of the soft core, above 0.
    pub radius: f32,
    /// From 0, the same at any distance, to 4. A planet's is 2.
    pub falloff: f32,
}

impl Default for Attractor {
    fn default() -> Self {
        Self { position: Vec3::ZERO, strength: 10.0, radius: 0.5, falloff: 2.0 }
    }
}

/// A whirl about a line. It fades with the distance from the line as an [`Attractor`] does.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Vortex {
    /// A point on the line.
    #[serde(with = "Xyz")]
    pub position: Vec3,
    /// The line's direction. Seen from its tip, a positive strength turns anticlockwise.
    #[serde(with = "Xyz")]
    pub axis: Vec3,
    /// Around the line, in m/s² at one metre.
    #[schemars(with = "Value<f32>")]
    pub strength: f32,
    /// Towards the line, in m/s² at one metre.
    #[schemars(with = "Value<f32>")]
    pub pull: f32,
    /// Along the line, in m/s² at one metre.
    #[schemars(with = "Value<f32>")]
    pub lift: f32,
    /// The size of the soft core, above 0.
    pub radius: f32,
    /// From 0 to 4.
    pub falloff: f32,
}

impl Default for Vortex {
    fn default() -> Self {
        Self { position: Vec3::ZERO, axis: Vec3::Y, strength: 10.0, pull: 0.0, lift: 0.0, radius: 0.5, falloff: 1.0 }
    }
}

/// Turbulence with no sources or sinks, so it stirs particles without bunching them.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct CurlNoise {
    /// The typical acceleration, in m/s².
    #[schemars(with = "Value<f32>")]
    pub strength: f32,
    /// The width of a swirl in metres, above 0.
    pub scale: f32,
    /// The velocity at which the pattern moves through space.
    #[serde(with = "Xyz")]
    pub drift: Vec3,
}

impl Default for CurlNoise {
    fn default() -> Self {
        Self { strength: 1.0, scale: 1.0, drift: Vec3::ZERO }
    }
}

/// Vectors on a grid, blended between its cells. It does nothing outside the grid's box.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct VectorField {
    /// A .fga file.
    #[serde(rename = "file", with = "grid_as_file_name")]
    #[schemars(with = "String")]
    pub grid: Arc<VectorGrid>,
    /// Multiplies the vectors.
    #[serde(default = "one")]
    #[schemars(with = "Value<f32>")]
    pub strength: f32,
    /// Where the grid's origin goes.
    #[serde(default, with = "Xyz")]
    pub position: Vec3,
    /// Degrees about X, then Y, then Z. `[-90, 0, 0]` stands up a grid whose up is Z.
    #[serde(default, with = "Xyz")]
    pub rotation: Vec3,
    /// Multiplies the grid's box, but not its vectors.
    #[serde(default = "one")]
    pub scale: f32,
    /// Makes the vectors a wind with this coefficient. Without it, they are accelerations.
    pub follow: Option<f32>,
}

impl From<VectorGrid> for VectorField {
    fn from(grid: VectorGrid) -> Self {
        Self {
            grid: Arc::new(grid),
            strength: 1.0,
            position: Vec3::ZERO,
            rotation: Vec3::ZERO,
            scale: 1.0,
            follow: None,
        }
    }
}

mod grid_as_file_name {
    use std::sync::Arc;

    use serde::{Deserialize, Deserializer, Serializer};

    use crate::{assets::vector_grid::VectorGrid, scene::assets::serialize_file_name};

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Arc<VectorGrid>, D::Error> {
        match String::deserialize(deserializer)? {
            name if name.is_empty() => Err(serde::de::Error::custom("`file` is empty; name a .fga file")),
            name => Ok(Arc::new(VectorGrid::unread(name))),
        }
    }

    pub fn serialize<S: Serializer>(grid: &VectorGrid, serializer: S) -> Result<S::Ok, S::Error> {
        serialize_file_name(grid.file_name.as_deref(), "grid", serializer)
    }
}
