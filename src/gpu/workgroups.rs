//! How many workgroups a dispatch takes. `shaders/gpu/dispatch.wgsl` finds a thread's item among them.

use glam::{UVec2, UVec3, uvec3};

use super::Gpu;

/// The size of a one-dimensional workgroup.
pub(crate) const THREADS: u32 = 256;
/// The side of a square one.
pub(crate) const WORKGROUP_PIXELS: u32 = 16;

impl Gpu {
    /// For slots that each cover some rows of pixels. A few are likely to be large, so several threads share each, by z.
    pub fn threads_to_share_rows(&self, slots: u32) -> UVec3 {
        const ENOUGH_THREADS: u32 = 1 << 17;
        const MOST_THREADS_EACH: u32 = 16;

        let threads_each = if self.is_software() { 1 } else { (ENOUGH_THREADS / slots).clamp(1, MOST_THREADS_EACH) };
        self.thread_each(slots).with_z(threads_each)
    }

    /// One thread for each item, folded into two dimensions if one is too short.
    pub fn thread_each(&self, items: u32) -> UVec3 {
        let workgroups = items.div_ceil(THREADS).max(1);
        let rows = workgroups.div_ceil(self.limits.max_compute_workgroups_per_dimension);
        uvec3(workgroups.div_ceil(rows), rows, 1)
    }

    /// Enough to fill a large GPU, for a shader that loops over a count that only the GPU knows.
    /// An indirect dispatch would fit the count exactly, but wgpu adds a validation pass to each one.
    pub fn threads_to_share(&self, most_items: u32) -> UVec3 {
        // On a CPU even an idle workgroup is costly, and lavapipe ends a thread after 65,535 turns of its loops.
        let workgroups =
            if self.is_software() { most_items.div_ceil(8 * THREADS) } else { most_items.div_ceil(THREADS).min(2048) };
        uvec3(workgroups.clamp(1, self.limits.max_compute_workgroups_per_dimension), 1, 1)
    }
}

/// One for each square of `side` pixels.
pub(crate) fn squares(size: UVec2, side: u32) -> UVec3 {
    size.map(|pixels| pixels.div_ceil(side)).extend(1)
}

/// For a shader that has a thread for each pixel.
pub(crate) fn pixel_each(size: UVec2) -> UVec3 {
    squares(size, WORKGROUP_PIXELS)
}
