//! Values that code can change while an effect plays. They multiply a scene's values, and its own WGSL reads them.

use std::collections::BTreeMap;

use glam::{Vec2, Vec3, Vec4};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Scene, Value};

/// A value that others name as their `parameter`, and that custom WGSL reads as `params.name`.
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

impl Scene {
    /// In order, as shaders read them.
    pub(crate) fn default_parameters(&self) -> Vec<Vec4> {
        self.parameters.values().map(|value| value.parts().2).collect()
    }

    /// A value's parameter, and its place among them all.
    pub(crate) fn parameter_of<T>(&self, value: &Value<T>) -> Option<(usize, Parameter)> {
        let name = value.parameter.as_ref()?;
        self.parameters.iter().enumerate().find(|(_, (known, _))| *known == name).map(|(index, (_, it))| (index, *it))
    }

    /// What its parameter multiplies a rate or a lifetime by.
    pub(crate) fn factor_of<T>(&self, value: &Value<T>) -> f32 {
        self.parameter_of(value).map_or(1.0, |(_, parameter)| parameter.parts().2.x.max(0.0))
    }

    /// For counting particles: each lifetime's numbers are multiplied by its parameter.
    pub(crate) fn with_lifetimes_scaled(&self) -> Self {
        let mut scene = self.clone();
        for emitter in scene.emitters.iter_mut().filter(|emitter| emitter.lifetime.parameter.is_some()) {
            emitter.lifetime.scale(self.factor_of(&emitter.lifetime));
        }
        scene
    }

    /// Whether any value has one that changes where particles go, or how many there are.
    pub(crate) fn has_steering_parameters(&self) -> bool {
        self.sizing_parameters().next().is_some()
            || self.emitters.iter().any(|emitter| emitter.speed.parameter.is_some())
            || self.forces.iter().flat_map(|force| force.factors.by_key()).any(|(_, it)| it.parameter.is_some())
    }

    /// The places of the parameters that decide how much room its particles need.
    pub(crate) fn sizing_parameters(&self) -> impl Iterator<Item = usize> {
        let of_rates = self.emitters.iter().filter_map(|emitter| self.parameter_of(emitter.rate_factor.as_ref()?));
        let of_lifetimes = self.emitters.iter().filter_map(|emitter| self.parameter_of(&emitter.lifetime));
        of_rates.chain(of_lifetimes).map(|(index, _)| index)
    }
}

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
