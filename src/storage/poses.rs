//! The CPU's copy of the table of poses, so that a frame uploads only those that have changed.

use super::{buffers::Storage, dirty_rows::DirtyRows, rows::EffectPoses};

#[derive(Default)]
pub(crate) struct PoseTable {
    rows: Vec<EffectPoses>,
    /// A seat has one for each step group.
    rows_each: usize,
    dirty: DirtyRows,
}

impl PoseTable {
    /// Returns whether the seats' rows have moved, and so must all be set again.
    pub fn reshape(&mut self, seats: usize, rows_each: usize) -> bool {
        self.rows.resize(seats * rows_each, EffectPoses::default());
        std::mem::replace(&mut self.rows_each, rows_each) != rows_each
    }

    pub fn set(&mut self, seat: u32, step_group: usize, poses: EffectPoses) {
        let row = seat as usize * self.rows_each + step_group;
        self.rows[row] = poses;
        self.dirty.add(row..row + 1);
    }

    pub fn upload(&mut self, queue: &wgpu::Queue, storage: &Storage, is_new_storage: bool) {
        if is_new_storage {
            self.dirty.add(0..self.rows.len());
        }
        let rows = self.dirty.take(self.rows.len());
        if !rows.is_empty() {
            let offset = (rows.start * size_of::<EffectPoses>()) as u64;
            queue.write_buffer(&storage.effect_poses, offset, bytemuck::cast_slice(&self.rows[rows]));
        }
    }
}
