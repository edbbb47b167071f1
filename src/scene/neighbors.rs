//! Particles that feel each other: flocks, and the groups that they fall into.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Emitter, Scene};

/// Steering by the neighbours, after Reynolds's boids. The weights have no units, and 1 suits any scale.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Flock {
    /// How far each one sees the others, in metres.
    pub radius: f32,
    /// How hard it turns away from those within half of the radius.
    pub separation: f32,
    /// How fast it takes on their mean velocity.
    pub alignment: f32,
    /// How hard it turns towards their centre.
    pub cohesion: f32,
    /// In metres a second. Without it, half of `max_speed`.
    pub min_speed: Option<f32>,
    /// In metres a second.
    pub max_speed: f32,
    /// How hard it turns away from colliders.
    pub avoidance: f32,
    /// How far from a collider it starts to. Without it, three times the radius.
    pub avoid_distance: Option<f32>,
}

impl Default for Flock {
    fn default() -> Self {
        Self {
            radius: 1.0,
            separation: 1.0,
            alignment: 1.0,
            cohesion: 1.0,
            min_speed: None,
            max_speed: 4.0,
            avoidance: 1.0,
            avoid_distance: None,
        }
    }
}

impl Emitter {
    /// How far its particles feel others, if they do.
    pub(crate) fn search_radius(&self) -> Option<f32> {
        let of_liquid = self.liquid_spacing().map(|spacing| 2.0 * spacing);
        of_liquid.or(self.flock.map(|flock| flock.radius)).or(self.neighbor_radius)
    }

    /// Emitters with the same one feel each other. A liquid feels only liquids.
    pub(crate) fn neighbor_group(&self) -> Option<(&str, bool)> {
        self.search_radius().map(|_| (self.group.as_str(), self.liquid.is_some()))
    }
}

impl Scene {
    /// Whether any particles feel each other. Then there is no shortcut to a moment: every step before it matters.
    pub fn has_neighbors(&self) -> bool {
        self.emitters.iter().any(|emitter| emitter.search_radius().is_some())
    }
}
