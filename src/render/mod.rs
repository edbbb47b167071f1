//! Draws the particles for one camera.

pub(crate) mod camera;
pub(crate) mod compute_raster;
pub(crate) mod draw_list;
pub(crate) mod frame;
pub(crate) mod occlusion;
pub(crate) mod options;
pub(crate) mod shadows;
pub(crate) mod view;
