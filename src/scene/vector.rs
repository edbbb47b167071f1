//! Reads `[x, y, z]`. glam's own reader would ignore a fourth number, which is what `0,5` becomes.

use glam::{EulerRot, Quat, Vec3};
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};

pub const DECIMAL_HINT: &str = "; decimals take a point, as in 0.5";

// For `#[serde(with)]`, which schemars takes as the type to describe.
#[derive(JsonSchema)]
#[schemars(inline)]
pub struct Xyz(#[expect(dead_code)] [f32; 3]);

impl Xyz {
    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec3, D::Error> {
        match *Vec::<f32>::deserialize(deserializer)? {
            [x, y, z] => Ok(Vec3::new(x, y, z)),
            ref numbers => Err(D::Error::custom(wrong_length(numbers.len(), 3, "[x, y, z]"))),
        }
    }

    pub fn optional<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Vec3>, D::Error> {
        Self::deserialize(deserializer).map(Some)
    }

    pub fn serialize<S: Serializer>(vector: &Vec3, serializer: S) -> Result<S::Ok, S::Error> {
        vector.serialize(serializer)
    }
}

pub fn wrong_length(found: usize, most: usize, expected: &str) -> String {
    let hint = if found > most { DECIMAL_HINT } else { "" };
    format!("expected {expected}, but found {found} numbers{hint}")
}

/// Degrees about X, then about Y, then about Z.
pub(crate) fn rotation_from_degrees(degrees: Vec3) -> Quat {
    Quat::from_euler(EulerRot::ZYX, degrees.z.to_radians(), degrees.y.to_radians(), degrees.x.to_radians())
}

/// Takes +Y along `axis`, or does nothing if that is zero.
pub(crate) fn upright(axis: Vec3) -> Quat {
    Quat::from_rotation_arc(Vec3::Y, axis.normalize_or(Vec3::Y))
}
