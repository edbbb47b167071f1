//! The most that a scene may ask for. Anything past these is refused before work starts.

/// Bytes in a scene file.
pub const FILE_BYTES: u64 = 4 << 20;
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
/// The size of any length, speed, time or strength. It keeps squares and sums finite in `f32`.
pub const MAGNITUDE: f64 = 1e9;
/// A colour channel: about the most that a 16-bit float holds.
pub const BRIGHTNESS: f64 = 60_000.0;
/// Colliders.
pub const COLLIDERS: usize = 256;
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
/// Parameters for custom WGSL.
pub const PARAMETERS: usize = 64;
/// Different pieces of custom WGSL.
pub const PROGRAMS: usize = 64;
/// Turns of all the loops of one program, for each particle and step.
pub const LOOP_TURNS: u32 = 10_000;
/// Bytes in one program.
pub const WGSL_BYTES: u64 = 256 << 10;
/// Bytes in a mesh, a picture or a vector field's file.
pub const ASSET_BYTES: u64 = 512 << 20;
/// Vertices in a mesh, or points in a cloud.
pub const VERTICES: usize = 10_000_000;
/// Triangles in a mesh.
pub const TRIANGLES: usize = 5_000_000;
/// Pixels along a side of a sprite or a texture.
pub const IMAGE_SIDE: u32 = 8192;
/// Cells in a vector field.
pub const FIELD_CELLS: usize = 1 << 24;

/// Whether each is within [`MAGNITUDE`] of zero, which NaN is not.
pub(crate) fn are_modest(numbers: &[f32]) -> bool {
    numbers.iter().all(|number| number.abs() <= MAGNITUDE as f32)
}
