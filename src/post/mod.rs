//! An HDR picture to draw into, and what finishes it and reads it back.

pub(crate) mod bloom;
pub(crate) mod canvas;
pub(crate) mod download;
pub(crate) mod film;
pub(crate) mod textures;
