//! Where an emitter's particles are born, and which way they set off.

use std::{borrow::Cow, fmt};

use glam::Vec3;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{
    Deserialize, Deserializer, Serialize, Serializer,
    de::{self, SeqAccess, Visitor, value::SeqAccessDeserializer},
};

use super::{MeshSource, Sprite, vector::Xyz};

/// The region in which an emitter's particles are born, uniformly.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all = "snake_case", deny_unknown_fields)]
#[non_exhaustive]
pub enum Shape {
    /// The emitter's position.
    Point {},
    /// Between two points.
    Line {
        /// From the emitter's position.
        #[serde(default = "left", with = "Xyz")]
        start: Vec3,
        /// From the emitter's position.
        #[serde(default = "right", with = "Xyz")]
        end: Vec3,
    },
    /// Inside a circle in the XZ plane.
    Disc {
        /// In metres.
        #[serde(default = "one")]
        radius: f32,
    },
    /// On a circle in the XZ plane.
    Ring {
        /// In metres.
        #[serde(default = "one")]
        radius: f32,
        /// Widens the circle to a flat band, half inside it and half outside.
        #[serde(default)]
        width: f32,
    },
    /// Inside a sphere.
    Ball {
        /// In metres.
        #[serde(default = "one")]
        radius: f32,
    },
    /// On a sphere.
    Sphere {
        /// In metres.
        #[serde(default = "one")]
        radius: f32,
    },
    /// Inside a box.
    Box {
        /// The whole length of each edge.
        #[serde(default = "ones", with = "Xyz")]
        size: Vec3,
    },
    /// Inside a cone whose tip is the emitter's position, and which opens along +Y.
    Cone {
        /// Of its open end.
        #[serde(default = "one")]
        radius: f32,
        /// From its tip to its open end.
        #[serde(default = "one")]
        height: f32,
    },
    /// On a mesh's triangles, by area, or on its points if it has none. Particles take its vertex colours.
    Mesh {
        /// A built-in mesh, or a file.
        #[serde(alias = "file")]
        mesh: MeshSource,
        /// Centres the mesh, and makes this the diameter of its bounding sphere. Without it, it keeps its coordinates.
        size: Option<f32>,
    },
    /// On a glTF file's mesh as it plays one of its animations, over and over. `inherit_velocity` takes on its motion.
    AnimatedMesh {
        /// A glTF or GLB file.
        #[serde(alias = "file")]
        mesh: MeshSource,
        /// The animation's name. Without it, the file's first.
        animation: Option<String>,
        /// Multiplies how fast it plays.
        #[serde(default = "one")]
        speed: f32,
        /// Centres the mesh, and makes this the diameter of its bounding sphere at rest. Without it, it keeps its coordinates.
        size: Option<f32>,
    },
    /// On the points of a cloud, or the vertices of a mesh. Particles take their colours.
    Points {
        /// A built-in mesh, or a file.
        #[serde(alias = "file")]
        mesh: MeshSource,
        /// Centres the points, and makes this the diameter of their bounding sphere.
        size: Option<f32>,
    },
    /// On a picture that stands in the XY plane, by its alpha. Particles take its colours.
    Image {
        /// A PNG, JPEG, WebP or TGA file, or a built-in sprite.
        file: Sprite,
        /// The length of its longer side.
        #[serde(default = "one")]
        size: f32,
    },
    /// On a mesh in the host's own buffers, by area. Until the host gives one, it is a point.
    Host {},
}

impl Shape {
    /// The point of the emitter's space that the shape is built out from.
    pub(crate) fn origin(&self) -> Vec3 {
        match *self {
            Self::Line { start, .. } => start,
            Self::Mesh { ref mesh, size }
            | Self::AnimatedMesh { ref mesh, size, .. }
            | Self::Points { ref mesh, size } => mesh.mesh().frame(size).0,
            _ => Vec3::ZERO,
        }
    }

    /// The mesh that it is on, if it is on one.
    pub fn mesh(&self) -> Option<&MeshSource> {
        match self {
            Self::Mesh { mesh, .. } | Self::AnimatedMesh { mesh, .. } | Self::Points { mesh, .. } => Some(mesh),
            _ => None,
        }
    }

    /// Whether its points are looked up, and not worked out.
    pub(crate) fn is_baked(&self) -> bool {
        self.mesh().is_some() || matches!(self, Self::Image { .. })
    }

    pub(crate) fn has_colors(&self) -> bool {
        self.mesh().map_or(self.is_baked(), |source| source.mesh().has_colors())
    }

    pub(super) fn mesh_mut(&mut self) -> Option<&mut MeshSource> {
        match self {
            Self::Mesh { mesh, .. } | Self::AnimatedMesh { mesh, .. } | Self::Points { mesh, .. } => Some(mesh),
            _ => None,
        }
    }
}

pub(super) fn one() -> f32 {
    1.0
}

pub(super) fn ones() -> Vec3 {
    Vec3::ONE
}

pub(super) fn left() -> Vec3 {
    Vec3::X * -0.5
}

pub(super) fn right() -> Vec3 {
    Vec3::X * 0.5
}

/// The way that a particle sets off, before `spread`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Direction {
    /// Away from the emitter's centre, along a mesh's normal, or any way at all where neither gives one.
    Outward,
    /// Along this vector, of any length but zero. It turns with the emitter.
    Along(Vec3),
}

impl<'de> Deserialize<'de> for Direction {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct WordOrVector;

        impl<'de> Visitor<'de> for WordOrVector {
            type Value = Direction;

            fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
                formatter.write_str("\"outward\" or [x, y, z]")
            }

            fn visit_str<E: de::Error>(self, word: &str) -> Result<Direction, E> {
                match word {
                    "outward" => Ok(Direction::Outward),
                    _ => Err(E::invalid_value(de::Unexpected::Str(word), &self)),
                }
            }

            fn visit_seq<A: SeqAccess<'de>>(self, numbers: A) -> Result<Direction, A::Error> {
                Xyz::deserialize(SeqAccessDeserializer::new(numbers)).map(Direction::Along)
            }
        }

        deserializer.deserialize_any(WordOrVector)
    }
}

impl Serialize for Direction {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Outward => serializer.serialize_str("outward"),
            Self::Along(vector) => vector.serialize(serializer),
        }
    }
}

impl JsonSchema for Direction {
    fn schema_name() -> Cow<'static, str> {
        "Direction".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        json_schema!({ "anyOf": [{ "const": "outward" }, generator.subschema_for::<Xyz>()] })
    }
}
