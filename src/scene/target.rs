//! Where an emitter's particles gather.

use glam::Vec3;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Ease, Emitter, Shape, Value, Waypoint, path::Path, vector::Xyz};

/// A shape on which each particle has a place of its own. It arrives there at rest, holds, and may be let go.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Target {
    /// Its colours, if it has any, multiply the particles'.
    #[schemars(extend("default" = { "type": "point" }))]
    pub shape: Shape,
    /// The age in seconds at which a particle is there.
    #[schemars(extend("default" = 1))]
    pub arrive: Value<f32>,
    /// The age at which it is let go. Without it, never.
    pub release: Option<Value<f32>>,
    /// The centre of the shape, in the scene. Without it, the emitter's, even as that moves.
    #[serde(deserialize_with = "Xyz::optional")]
    #[schemars(with = "Option<Xyz>")]
    pub position: Option<Vec3>,
    /// Degrees about X, then Y, then Z.
    #[serde(with = "Xyz")]
    pub rotation: Vec3,
    /// Places to pass through, instead of standing at `position`.
    pub path: Vec<Waypoint>,
    /// Whether the path starts again after its last waypoint.
    pub path_loop: bool,
    /// Whether the path curves through its waypoints.
    pub path_smooth: bool,
    /// How it speeds up and slows down along the path.
    #[schemars(extend("default" = "none"))]
    pub path_ease: Ease,
    /// Keeps the shape turning about this axis, by the vector's length in degrees a second.
    #[serde(with = "Xyz")]
    pub turn: Vec3,
}

impl Default for Target {
    fn default() -> Self {
        Self {
            shape: Shape::Point {},
            arrive: 1.0.into(),
            release: None,
            position: None,
            rotation: Vec3::ZERO,
            path: Vec::new(),
            path_loop: false,
            path_smooth: false,
            path_ease: Ease::None,
            turn: Vec3::ZERO,
        }
    }
}

impl Target {
    /// Its own, or the emitter's if it is given no place.
    pub(crate) fn path_beside<'a>(&'a self, emitter: &'a Emitter) -> Path<'a> {
        if self.position.is_none() && self.path.is_empty() { emitter.own_path() } else { self.own_path() }
    }

    pub(crate) fn own_path(&self) -> Path<'_> {
        Path { waypoints: &self.path, loops: self.path_loop, is_smooth: self.path_smooth, ease: self.path_ease }
    }
}
