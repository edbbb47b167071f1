//! When a force or a collider acts, and how it moves.

use glam::Vec3;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Scene, is_default,
    path::{Ease, Path, Waypoint},
    vector::Xyz,
};
use crate::error::problem::KeyPath;

/// When a force or a collider acts, and how it moves. In a file, these keys stand among its own.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Animation {
    /// Whether it acts at all.
    pub enabled: bool,
    /// Seconds from the start of the simulation until it acts. It is rounded to whole steps.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(extend("default" = 0))]
    pub start: f64,
    /// Seconds for which it goes on. Without it, for ever.
    pub duration: Option<f64>,
    /// Places for its centre to pass through.
    pub path: Vec<Waypoint>,
    /// Whether the path starts again after its last waypoint.
    pub path_loop: bool,
    /// Whether the path curves through its waypoints.
    pub path_smooth: bool,
    /// How it speeds up and slows down along the path.
    #[schemars(extend("default" = "none"))]
    pub path_ease: Ease,
    /// Keeps it turning about this axis through its centre, by the vector's length in degrees a second.
    #[serde(with = "Xyz")]
    pub turn: Vec3,
}

impl Default for Animation {
    fn default() -> Self {
        Self {
            enabled: true,
            start: 0.0,
            duration: None,
            path: Vec::new(),
            path_loop: false,
            path_smooth: false,
            path_ease: Ease::None,
            turn: Vec3::ZERO,
        }
    }
}

impl Animation {
    pub(super) const KEYS: &[&str] =
        &["enabled", "start", "duration", "path", "path_loop", "path_smooth", "path_ease", "turn"];

    /// Where its path has it, at this many seconds from `scene`'s time 0. `None` if it has no path.
    pub fn waypoint_at(&self, scene: &Scene, time: f64) -> Option<Waypoint> {
        self.own_path().at(scene.prewarm + time, scene.tempo(1))
    }

    pub(crate) fn own_path(&self) -> Path<'_> {
        Path { waypoints: &self.path, loops: self.path_loop, is_smooth: self.path_smooth, ease: self.path_ease }
    }

    /// Whether it always acts, from one place.
    pub(crate) fn is_still(&self) -> bool {
        self.start == 0.0 && self.duration.is_none() && self.path.is_empty() && self.turn == Vec3::ZERO
    }

    /// The first step in which it acts, and the last. Step 1 is the first that takes any time.
    pub(crate) fn steps(&self, step_rate: f64) -> [u32; 2] {
        let end = self.duration.map_or(f64::INFINITY, |duration| self.start + duration);
        [(self.start * step_rate).round() + 1.0, (end * step_rate).round()].map(|step| step as u32)
    }
}

impl Scene {
    /// Of its forces and its colliders.
    pub(super) fn animations(&self) -> impl Iterator<Item = (KeyPath, &Animation)> {
        let of_forces = self.forces.iter().enumerate().map(|(index, it)| ("force", index, &it.animation));
        let of_colliders = self.colliders.iter().enumerate().map(|(index, it)| ("collider", index, &it.animation));
        of_forces.chain(of_colliders).map(|(key, index, animation)| (KeyPath::of(key).index(index), animation))
    }
}
