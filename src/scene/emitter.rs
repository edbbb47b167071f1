//! Emitters: when and where particles are born, and what they look like.

use std::fmt;

use glam::Vec3;
use serde::{
    Deserialize, Deserializer,
    de::{self, SeqAccess, Visitor, value::SeqAccessDeserializer},
};

use super::{Color, MeshSource, Value, meshes, vector};
use crate::mesh::BuiltinMesh;

/// A source of particles.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Emitter {
    /// What forces and messages call it.
    pub name: String,
    /// Births a second. `None` means 100, or 0 if there are bursts.
    pub rate: Option<f64>,
    /// Groups of particles that are born at one moment.
    pub bursts: Vec<Burst>,
    /// How many independent instances there are.
    pub copies: u32,
    /// Puts the copies on a centred grid, along each axis whose spacing is not zero.
    #[serde(with = "vector")]
    pub copy_spacing: Vec3,
    /// Turns each copy's position about the Y axis by this many degrees more than the last one's.
    pub copy_turn: f32,
    /// Keeps only the latest this-many births of each copy. `None` keeps all that can be alive.
    pub capacity: Option<u64>,
    /// The centre of the shape.
    #[serde(with = "vector")]
    pub position: Vec3,
    /// Where particles are born, uniformly.
    pub shape: Shape,
    /// Which way they set off.
    pub direction: Direction,
    /// The half-angle in degrees, up to 180, of the cone around the direction.
    pub spread: f32,
    /// Metres a second at birth.
    pub speed: Value<f32>,
    /// Seconds from birth to death.
    pub lifetime: Value<f32>,
    /// A quad's edge, or the diameter of a mesh's bounding sphere.
    pub size: Value<f32>,
    /// Degrees a second, from a random start. Quads roll, and meshes turn about a random axis.
    pub spin: Value<f32>,
    /// The colour before lighting.
    pub color: Value<Color>,
    /// Each particle takes one of these.
    #[serde(rename = "mesh", deserialize_with = "meshes::one_or_several")]
    pub meshes: Vec<MeshSource>,
    /// How a particle combines with what is behind it.
    pub blend: Blend,
    /// Whether the scene's light falls on it. `None` lights opaque meshes and nothing else.
    pub shading: Option<Shading>,
}

impl Default for Emitter {
    fn default() -> Self {
        Self {
            name: String::new(),
            rate: None,
            bursts: Vec::new(),
            copies: 1,
            copy_spacing: Vec3::ZERO,
            copy_turn: 0.0,
            capacity: None,
            position: Vec3::ZERO,
            shape: Shape::Point {},
            direction: Direction::Outward,
            spread: 0.0,
            speed: 1.0.into(),
            lifetime: 2.0.into(),
            size: 0.1.into(),
            spin: 0.0.into(),
            color: Color::WHITE.into(),
            meshes: vec![BuiltinMesh::Quad.into()],
            blend: Blend::Opaque,
            shading: None,
        }
    }
}

impl Emitter {
    /// Births a second, with the default filled in.
    pub fn births_per_second(&self) -> f64 {
        self.rate.unwrap_or(if self.bursts.is_empty() { 100.0 } else { 0.0 })
    }

    pub(crate) fn is_lit(&self) -> bool {
        self.shading.map_or(self.blend == Blend::Opaque && self.has_solid_meshes(), |shading| shading == Shading::Lit)
    }

    pub(crate) fn spins(&self) -> bool {
        self.spin.largest(|spin| spin.abs()) > 0.0
    }

    pub(crate) fn has_quads(&self) -> bool {
        self.meshes.iter().any(MeshSource::is_quad)
    }

    pub(crate) fn has_solid_meshes(&self) -> bool {
        !self.meshes.iter().all(MeshSource::is_quad)
    }

    /// The centre of copy number `copy`.
    pub(crate) fn copy_position(&self, copy: u32) -> Vec3 {
        let axes: Vec<usize> = (0..3).filter(|&axis| self.copy_spacing[axis] != 0.0).collect();
        let (mut position, mut index, mut cells) = (self.position, copy, self.copies);
        for (done, &axis) in axes.iter().enumerate() {
            let side = (f64::from(cells).powf(1.0 / (axes.len() - done) as f64) - 1e-9).ceil() as u32;
            position[axis] += ((index % side) as f32 - (side - 1) as f32 / 2.0) * self.copy_spacing[axis];
            (index, cells) = (index / side, cells.div_ceil(side));
        }
        let turn = (f64::from(self.copy_turn) * f64::from(copy) % 360.0).to_radians();
        position.rotate_y(turn as f32)
    }
}

/// Particles that are all born at one moment.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Burst {
    /// Seconds from the start of the simulation.
    pub time: f64,
    /// How many.
    pub count: u64,
}

impl Default for Burst {
    fn default() -> Self {
        Self { time: 0.0, count: 100 }
    }
}

/// The region in which an emitter's particles are born.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case", deny_unknown_fields)]
#[non_exhaustive]
pub enum Shape {
    /// The emitter's position.
    Point {},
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
        #[serde(default = "ones", with = "vector")]
        size: Vec3,
    },
}

fn one() -> f32 {
    1.0
}

fn ones() -> Vec3 {
    Vec3::ONE
}

/// The way that a particle sets off, before `spread`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Direction {
    /// Away from the emitter's centre, or any way at all for a particle born there.
    Outward,
    /// Along this vector, of any length but zero.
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
                vector::deserialize(SeqAccessDeserializer::new(numbers)).map(Direction::Along)
            }
        }

        deserializer.deserialize_any(WordOrVector)
    }
}

/// How a particle combines with what is behind it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Blend {
    /// Hides it, and writes depth. Alpha is ignored.
    Opaque,
    /// Adds `rgb * a` to it.
    Add,
    /// Covers the share `a` of it. These particles are sorted from back to front.
    Alpha,
}

/// Whether the scene's light falls on a particle.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Shading {
    /// Its colour is that of its surface.
    Lit,
    /// Its colour is what the camera sees.
    Unlit,
}
