//! Solids that particles bounce off, slide along or die on.

use glam::Vec3;
use schemars::{JsonSchema, Schema};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};

use super::{
    Animation, MeshSource, Surface,
    shape::{left, one, ones, right},
    vector::Xyz,
};
use crate::assets::color::Color;

/// A solid, and what it does to the particles that reach it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(remote = "Self")]
#[schemars(rename = "Collider", transform = with_either_start)]
pub struct Collider {
    /// What the editor calls it.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub name: String,
    /// When it is there, and how it moves.
    #[serde(flatten)]
    pub animation: Animation,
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
    /// Draws it as glass, in place of `color`.
    pub surface: Option<Surface>,
    /// Has it hide what is behind it, and be transparent itself. It stands in for something in other footage.
    #[serde(default)]
    pub holdout: bool,
    /// Of that scenery, from 0 to 1.
    #[serde(default = "half")]
    pub roughness: f32,
    /// Of that scenery, from 0 to 1.
    #[serde(default)]
    pub metalness: f32,
    /// How much of its `color` that scenery gives off, besides what it reflects.
    #[serde(default)]
    pub emission: f32,
}

impl Collider {
    /// The keys that every kind of solid has.
    pub(super) const SHARED_KEYS: &[&str] = &[
        "name",
        "restitution",
        "friction",
        "kill",
        "emitters",
        "color",
        "surface",
        "holdout",
        "roughness",
        "metalness",
        "emission",
    ];

    pub(crate) fn is_drawn(&self) -> bool {
        self.color.is_some() || self.surface.is_some() || self.holdout
    }
}

impl From<Solid> for Collider {
    fn from(solid: Solid) -> Self {
        Self {
            name: String::new(),
            animation: Animation::default(),
            solid,
            restitution: half(),
            friction: 0.0,
            kill: false,
            emitters: None,
            color: None,
            surface: None,
            holdout: false,
            roughness: half(),
            metalness: 0.0,
            emission: 0.0,
        }
    }
}

// A capsule's `start` is a point if it is a list, and otherwise a time.
impl<'de> Deserialize<'de> for Collider {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        struct InFile {
            start: Option<toml::Value>,
            from: Option<toml::Value>,
            #[serde(flatten, deserialize_with = "Collider::deserialize")]
            collider: Collider,
        }

        let InFile { start: given, from, mut collider } = InFile::deserialize(deserializer)?;
        let plainly = |error: toml::de::Error| de::Error::custom(error.message());
        let is_capsule = matches!(collider.solid, Solid::Capsule { .. });
        let (point, time) =
            if is_capsule && given.as_ref().is_some_and(toml::Value::is_array) { (given, None) } else { (None, given) };
        if let Some(time) = time {
            collider.animation.start = f64::deserialize(time).map_err(plainly)?;
        }
        match (point, from, &mut collider.solid) {
            (None, None, _) => {}
            (Some(point), None, Solid::Capsule { start, .. }) | (None, Some(point), Solid::Capsule { start, .. }) => {
                *start = Xyz::deserialize(point).map_err(plainly)?;
            }
            _ if is_capsule => {
                return Err(de::Error::custom("`from` and a `start` that is a list are one point; keep one"));
            }
            _ => return Err(de::Error::custom("only a capsule has `from`")),
        }
        Ok(collider)
    }
}

impl Serialize for Collider {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Plain(#[serde(with = "Collider")] Collider);

        if !matches!(self.solid, Solid::Capsule { .. }) || self.animation.start == 0.0 {
            return Self::serialize(self, serializer);
        }
        let at_once = Self { animation: Animation { start: 0.0, ..self.animation.clone() }, ..self.clone() };
        let mut table = toml::Table::try_from(Plain(at_once)).map_err(ser::Error::custom)?;
        let point = table.insert("start".to_owned(), self.animation.start.into());
        table.extend(point.map(|point| ("from".to_owned(), point)));
        table.serialize(serializer)
    }
}

fn with_either_start(schema: &mut Schema) {
    let types = &mut schema.ensure_object()["properties"]["start"]["type"];
    *types = if types == "array" { ["array", "number"] } else { ["number", "array"] }.into();
}

fn with_from(schema: &mut Schema) {
    let properties = &mut schema.ensure_object()["properties"];
    properties["from"] = properties["start"].clone();
    properties["from"]["default"].take();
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
    #[schemars(transform = with_from, transform = with_either_start)]
    Capsule {
        /// The centre of one end. It may be spelt `from`, which leaves `start` for a time.
        #[serde(default = "left", with = "Xyz", alias = "from")]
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
    /// The solids that the host moves. It does nothing until the host gives the library some.
    Host {},
}

impl Solid {
    pub(crate) fn is_the_hosts(&self) -> bool {
        matches!(self, Self::Depth { .. } | Self::Host {})
    }

    /// The point that a path moves, and that it turns about.
    pub(crate) fn center(&self) -> Vec3 {
        match *self {
            Self::Plane { point, .. } => point,
            Self::Sphere { center, .. } | Self::Box { center, .. } => center,
            Self::Capsule { start, end, .. } => start.midpoint(end),
            Self::Mesh { position, .. } => position,
            Self::Depth { .. } | Self::Host {} => Vec3::ZERO,
        }
    }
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
