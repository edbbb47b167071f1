//! Liquids and glass, as light sees them.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::assets::color::Color;

/// Draws a liquid as one body, or a collider as glass. It refracts, reflects and absorbs.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Surface {
    /// The index of refraction, from 1 to 4. Without it, 1.33 for a liquid and 1.5 for glass.
    pub ior: Option<f32>,
    /// What white looks like through 1 m of it. If it is opaque, its own colour. Its particles' colour multiplies this.
    pub color: Color,
    /// From 0 to 1, for highlights and reflections.
    pub roughness: f32,
    /// How cloudy it is: the light that it scatters, per metre.
    pub turbidity: f32,
    /// Whether nothing shows through it, as with milk, paint or lava.
    pub opaque: bool,
}

impl Default for Surface {
    fn default() -> Self {
        Self { ior: None, color: Color::WHITE, roughness: 0.12, turbidity: 0.0, opaque: false }
    }
}
