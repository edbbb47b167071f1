//! The keys of an emitter that take one of a few words.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What a particle does when its emitter moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Space {
    /// It stays behind.
    World,
    /// It is carried along.
    Local,
}

/// How a particle combines with what is behind it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Blend {
    /// Hides it, and writes depth. Alpha is ignored.
    Opaque,
    /// Adds `rgb * a` to it.
    Add,
    /// Covers the share `a` of it. These particles are sorted from back to front.
    Alpha,
    /// Multiplies it by `rgb`, as strongly as `a` says.
    Multiply,
    /// Moves it, as strongly as `a` says. It has no colour of its own.
    Distort,
}

/// Whether the scene's light falls on a particle.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Shading {
    /// Its colour is that of its surface.
    Lit,
    /// Its colour is what the camera sees.
    Unlit,
}

/// Something that happens to a particle, and that a host can hear of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum EventKind {
    /// Its life ends, in any way.
    Death,
    /// It hits a collider. Resting and sliding do not count.
    Impact,
}
