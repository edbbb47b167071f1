//! Draws the particles for one camera. Start at `frame.rs`, and then read `draw_list.rs`. The rest is optional.

pub(crate) mod camera;
pub(crate) mod compute_raster;
mod distortion;
pub(crate) mod draw_list;
pub(crate) mod draw_pipeline;
pub(crate) mod environment;
mod frame;
mod inputs;
pub(crate) mod light;
mod lists;
mod needed;
mod occlusion;
pub(crate) mod options;
pub(crate) mod records;
mod scene_color;
mod stages;
pub(crate) mod surfaces;
mod units;
pub(crate) mod view;
