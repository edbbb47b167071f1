//! Values that a scene's own WGSL reads, and that code can change.

use std::collections::BTreeMap;

use glam::{Vec2, Vec3, Vec4};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A value that custom WGSL reads as `params.name`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected a number, or a list of 2 to 4 numbers")]
#[non_exhaustive]
pub enum Parameter {
    /// An `f32`.
    Number(f32),
    /// A `vec2f`.
    Vec2(#[schemars(with = "[f32; 2]")] Vec2),
    /// A `vec3f`.
    Vec3(#[schemars(with = "[f32; 3]")] Vec3),
    /// A `vec4f`.
    Vec4(#[schemars(with = "[f32; 4]")] Vec4),
}

impl Parameter {
    /// Its WGSL type, the swizzle that takes that from a `vec4f`, and that vector.
    pub(crate) fn parts(self) -> (&'static str, &'static str, Vec4) {
        match self {
            Self::Number(number) => ("f32", "x", Vec4::splat(number)),
            Self::Vec2(vector) => ("vec2f", "xy", vector.extend(0.0).extend(0.0)),
            Self::Vec3(vector) => ("vec3f", "xyz", vector.extend(0.0)),
            Self::Vec4(vector) => ("vec4f", "xyzw", vector),
        }
    }
}

pub(super) type Parameters = BTreeMap<String, Parameter>;

macro_rules! parameter_from {
    ($($variant:ident($kind:ty)),*) => {$(
        impl From<$kind> for Parameter {
            fn from(value: $kind) -> Self {
                Self::$variant(value)
            }
        }
    )*};
}

parameter_from!(Number(f32), Vec2(Vec2), Vec3(Vec3), Vec4(Vec4));
