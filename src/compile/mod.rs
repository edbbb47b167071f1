//! From scenes to tables, features, packed geometry and textures.

pub(crate) mod atlas;
pub(crate) mod effect;
pub(crate) mod geometry;
pub(crate) mod library;
pub(crate) mod scenery;
pub(crate) mod schedule;
pub(crate) mod tables;
pub(crate) mod traits;
