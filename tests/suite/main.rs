//! Tests of the real shaders and the real binary, in one executable so that wgpu is linked once.
//! They fail if there is no adapter.

mod command_line;
mod draw_records;
mod frame_contract;
mod harness;
mod hosts;
mod meshes;
mod motion;
mod occlusion;
mod population;
mod raster_modes;
mod scale;
mod scene_files;
mod sorting;
#[cfg(target_os = "linux")]
mod window;
