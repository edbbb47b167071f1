//! The most that a file may hold. `scene::limits` shows them to users with the rest.

/// The size of any length, speed, time or strength. It keeps squares and sums finite in `f32`.
pub const MAGNITUDE: f64 = 1e9;
/// Bytes in a scene file, or a file of materials.
pub const FILE_BYTES: u64 = 4 << 20;
/// Bytes in a mesh, a picture or a vector field's file.
pub const ASSET_BYTES: u64 = 512 << 20;
/// Vertices in a mesh, or points in a cloud.
pub const VERTICES: usize = 10_000_000;
/// Triangles in a mesh.
pub const TRIANGLES: usize = 5_000_000;
/// Vertices times poses, in an animated shape. Past it, the poses lie farther apart than a sixtieth of a second.
pub const POSED_VERTICES: usize = 8_000_000;
/// Pixels along a side of a sprite or a texture.
pub const IMAGE_SIDE: u32 = 8192;
/// Cells in a vector field.
pub const FIELD_CELLS: usize = 1 << 24;

/// Whether each is within [`MAGNITUDE`] of zero, which NaN is not.
pub(crate) fn are_modest(numbers: &[f32]) -> bool {
    numbers.iter().all(|number| number.abs() <= MAGNITUDE as f32)
}
