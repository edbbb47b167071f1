//! Reads `[x, y, z]`. glam's own reader would ignore a fourth number, which is what `0,5` becomes.

use glam::{EulerRot, Quat, Vec2, Vec3};
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};

use crate::error::problem::wrong_length;

// For `#[serde(with)]`, which schemars takes as the type to describe.
#[derive(JsonSchema)]
#[schemars(inline)]
pub struct Xyz(#[expect(dead_code)] [f32; 3]);

impl Xyz {
    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec3, D::Error> {
        Self::from_numbers(&Vec::deserialize(deserializer)?)
    }

    fn from_numbers<E: Error>(numbers: &[f32]) -> Result<Vec3, E> {
        match *numbers {
            [x, y, z] => Ok(Vec3::new(x, y, z)),
            _ => Err(E::custom(wrong_length(numbers.len(), 3, "[x, y, z]"))),
        }
    }

    pub fn optional<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Vec3>, D::Error> {
        Option::<Vec<f32>>::deserialize(deserializer)?.map(|numbers| Self::from_numbers(&numbers)).transpose()
    }

    pub fn serialize<S: Serializer>(vector: &Vec3, serializer: S) -> Result<S::Ok, S::Error> {
        vector.serialize(serializer)
    }
}

/// For `#[serde(with)]`: `[x, y, z]`, or `[x, y]` with a z of 0.
#[derive(JsonSchema)]
#[schemars(inline)]
pub struct XyOrXyz(
    #[expect(dead_code)]
    #[schemars(length(min = 2, max = 3))]
    Vec<f32>,
);

impl XyOrXyz {
    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec3, D::Error> {
        with_default_z(&Vec::deserialize(deserializer)?, 0.0)
    }

    pub fn serialize<S: Serializer>(vector: &Vec3, serializer: S) -> Result<S::Ok, S::Error> {
        vector.serialize(serializer)
    }
}

fn with_default_z<E: Error>(numbers: &[f32], z: f32) -> Result<Vec3, E> {
    match *numbers {
        [x, y] => Ok(Vec3::new(x, y, z)),
        _ => Xyz::from_numbers(numbers),
    }
}

/// A factor along each of a particle's own axes. In a file, z may be left out.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(transparent)]
#[schemars(inline)]
pub struct Scale(#[serde(with = "XyOrXyz")] pub Vec3);

impl<'de> Deserialize<'de> for Scale {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        with_default_z(&Vec::deserialize(deserializer)?, 1.0).map(Self)
    }
}

/// For `#[serde(with)]`: `[x, y]`.
#[derive(JsonSchema)]
#[schemars(inline)]
pub struct Xy(#[expect(dead_code)] [f32; 2]);

impl Xy {
    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec2, D::Error> {
        match *Vec::deserialize(deserializer)? {
            [x, y] => Ok(Vec2::new(x, y)),
            ref numbers => Err(D::Error::custom(wrong_length(numbers.len(), 2, "[x, y]"))),
        }
    }

    pub fn serialize<S: Serializer>(vector: &Vec2, serializer: S) -> Result<S::Ok, S::Error> {
        vector.serialize(serializer)
    }
}

/// Degrees about X, then about Y, then about Z.
pub(crate) fn rotation_from_degrees(degrees: Vec3) -> Quat {
    Quat::from_euler(EulerRot::ZYX, degrees.z.to_radians(), degrees.y.to_radians(), degrees.x.to_radians())
}

/// Takes +Y along `axis`, or does nothing if that is zero.
pub(crate) fn upright(axis: Vec3) -> Quat {
    Quat::from_rotation_arc(Vec3::Y, axis.normalize_or(Vec3::Y))
}
