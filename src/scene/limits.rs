//! The most that a scene may ask for. Anything past these is refused before work starts.

/// Bytes in a scene file.
pub const FILE_BYTES: u64 = 16 << 20;
/// Emitters, counting copies.
pub const EMITTERS: u64 = 100_000;
/// Forces.
pub const FORCES: usize = 256;
/// Different meshes.
pub const MESHES: usize = 1024;
/// Bursts of one emitter.
pub const BURSTS: usize = 10_000;
/// Keys in a curve, or entries in a palette.
pub const KEYS: usize = 256;
/// Simulation steps a second.
pub const STEP_RATE: f64 = 10_000.0;
/// Seconds of prewarm.
pub const PREWARM: f64 = 86_400.0;
/// The size of any length, speed, time or strength. It keeps squares and sums finite in `f32`.
pub const MAGNITUDE: f64 = 1e9;
/// A colour channel: about the most that a 16-bit float holds.
pub const BRIGHTNESS: f64 = 60_000.0;
