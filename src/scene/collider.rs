//! Solids that particles bounce off, slide along or die on.

use glam::Vec3;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    MeshSource,
    shape::{left, one, ones, right},
    vector::Xyz,
};
use crate::assets::color::Color;

/// A solid, and what it does to the particles that reach it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Collider {
    /// Its shape and place.
    #[serde(flatten)]
    pub solid: Solid,
    /// The share of the speed into the surface that comes back out, from 0 to 1.
    #[serde(default = "half")]
    pub restitution: f32,
    /// Coulomb's coefficient: a particle stays put on a slope whose tangent is less.
    #[serde(default)]
    pub friction: f32,
    /// Whether a particle dies where it hits.
    #[serde(default)]
    pub kill: bool,
    /// The names of the emitters that it acts on. Without it, all.
    pub emitters: Option<Vec<String>>,
    /// Draws it as solid, lit scenery of this colour. Without it, it is invisible.
    pub color: Option<Color>,
    /// Of that scenery, from 0 to 1.
    #[serde(default = "half")]
    pub roughness: f32,
    /// Of that scenery, from 0 to 1.
    #[serde(default)]
    pub metalness: f32,
}

impl Collider {
    /// The keys that every kind of solid has.
    pub(super) const SHARED_KEYS: &[&str] =
        &["restitution", "friction", "kill", "emitters", "color", "roughness", "metalness"];
}

impl From<Solid> for Collider {
    fn from(solid: Solid) -> Self {
        Self {
            solid,
            restitution: half(),
            friction: 0.0,
            kill: false,
            emitters: None,
            color: None,
            roughness: half(),
            metalness: 0.0,
        }
    }
}

/// A collider's shape and place.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all = "snake_case", deny_unknown_fields)]
#[non_exhaustive]
pub enum Solid {
    /// All of space behind a plane.
    Plane {
        /// Any point on it.
        #[serde(default, with = "Xyz")]
        point: Vec3,
        /// Points to the open side.
        #[serde(default = "up", with = "Xyz")]
        normal: Vec3,
    },
    /// A ball.
    Sphere {
        /// In metres.
        #[serde(default, with = "Xyz")]
        center: Vec3,
        /// In metres.
        #[serde(default = "one")]
        radius: f32,
        /// Keeps particles in, not out.
        #[serde(default)]
        inside: bool,
    },
    /// A box.
    Box {
        /// In metres.
        #[serde(default, with = "Xyz")]
        center: Vec3,
        /// The whole length of each edge.
        #[serde(default = "ones", with = "Xyz")]
        size: Vec3,
        /// Degrees about X, then Y, then Z.
        #[serde(default, with = "Xyz")]
        rotation: Vec3,
        /// Keeps particles in, not out.
        #[serde(default)]
        inside: bool,
    },
    /// Everything within a radius of a line between two points.
    Capsule {
        /// The centre of one end.
        #[serde(default = "left", with = "Xyz")]
        start: Vec3,
        /// The centre of the other.
        #[serde(default = "right", with = "Xyz")]
        end: Vec3,
        /// In metres.
        #[serde(default = "half")]
        radius: f32,
        /// Keeps particles in, not out.
        #[serde(default)]
        inside: bool,
    },
    /// A mesh's triangles, from either side. The mesh need not be closed.
    Mesh {
        /// A built-in mesh, or a file.
        #[serde(alias = "file")]
        mesh: MeshSource,
        /// Where the mesh's origin goes.
        #[serde(default, with = "Xyz")]
        position: Vec3,
        /// Degrees about X, then Y, then Z.
        #[serde(default, with = "Xyz")]
        rotation: Vec3,
        /// Centres the mesh, and makes this the diameter of its bounding sphere. Without it, it keeps its coordinates.
        size: Option<f32>,
        /// Cells along the mesh's longest side. A dense mesh loses detail that is under a tenth of a cell.
        #[serde(default = "resolution")]
        resolution: u32,
    },
    /// Whatever the host's depth buffer shows. It does nothing until the host gives the library one.
    Depth {
        /// How far behind a surface a particle is still inside it, and not just hidden by it.
        #[serde(default = "half")]
        thickness: f32,
    },
}

fn half() -> f32 {
    0.5
}

fn up() -> Vec3 {
    Vec3::Y
}

fn resolution() -> u32 {
    96
}
