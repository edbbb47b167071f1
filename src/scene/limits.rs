//! The most that a scene may ask for. Anything past these is refused before work starts.

pub(crate) use crate::assets::limits::are_modest;
pub use crate::assets::limits::{
    ASSET_BYTES, FIELD_CELLS, FILE_BYTES, IMAGE_SIDE, MAGNITUDE, POSED_VERTICES, TRIANGLES, VERTICES,
};

/// Emitters, counting copies.
pub const EMITTERS: u64 = 100_000;
/// Forces.
pub const FORCES: usize = 256;
/// Different meshes.
pub const MESHES: usize = 1024;
/// Different combinations of sprite and material.
pub const LOOKS: usize = 1024;
/// Frames in a flipbook.
pub const FRAMES: usize = 4096;
/// Segments of a trail.
pub const SEGMENTS: u32 = 256;
/// Bursts of one emitter.
pub const BURSTS: usize = 10_000;
/// Keys in a curve, entries in a palette, and one emitter's sub-emitters or repeating bursts.
pub const KEYS: usize = 256;
/// Simulation steps a second, and a liquid's substeps.
pub const STEP_RATE: f64 = 10_000.0;
/// Seconds of prewarm.
pub const PREWARM: f64 = 86_400.0;
/// Seconds of a loop, and of all that descends from one birth in it.
pub const LOOP: f64 = 3600.0;
/// A colour channel: about the most that a 16-bit float holds.
pub const BRIGHTNESS: f64 = 60_000.0;
/// Point lights in a scene, and all that shine at full strength in one view, particles included.
pub const LIGHTS: usize = 1024;
/// Colliders.
pub const COLLIDERS: usize = 256;
/// Solids that a host can move at one time.
pub const HOST_COLLIDERS: usize = 32;
/// Deaths and impacts that are kept from one reading to the next.
pub const EVENTS: usize = 4096;
/// Cells along the longest side of a mesh collider.
pub const RESOLUTION: u32 = 256;
/// Cells in all different mesh colliders together, taking each as a cube.
pub const COLLIDER_CELLS: usize = 1 << 25;
/// Waypoints in a path.
pub const WAYPOINTS: usize = 4096;
/// Sub-emitters in a row.
pub const NESTING: usize = 8;
/// One particle's impacts that can have children.
pub const IMPACTS: u32 = 1_000_000;
/// Groups of emitters that feel each other.
pub const GROUPS: usize = 1024;
/// Entries of `[parameters]`.
pub const PARAMETERS: usize = 64;
/// Pictures that one emitter's `shade` can read by name.
pub const TEXTURES: usize = 4;
/// Turns of all the loops of one `shade`, for each pixel.
pub const SHADE_TURNS: u32 = 256;
/// Different pieces of custom WGSL.
pub const PROGRAMS: usize = 64;
/// Turns of all the loops of one program, for each particle and step.
pub const LOOP_TURNS: u32 = 10_000;
/// Bytes in one program.
pub const WGSL_BYTES: u64 = 256 << 10;
