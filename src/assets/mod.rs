//! Meshes, pictures and vector fields, from bytes. It knows nothing of scenes.

pub(crate) mod color;
pub(crate) mod image;
pub(crate) mod limits;
mod logo;
pub mod mesh;
pub(crate) mod noise;
pub(crate) mod resolver;
pub(crate) mod sprites;
pub(crate) mod vector_grid;
