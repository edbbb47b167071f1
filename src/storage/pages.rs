//! The CPU's copy of the table that gives each page of a pool's slots its ring.

use std::ops::Range;

use super::{buffers::Pool, chunk::PAGE};

/// The least range that takes in every row that has changed since the last upload.
#[derive(Default)]
pub(super) struct DirtyRows(Option<Range<usize>>);

impl DirtyRows {
    pub fn add(&mut self, rows: Range<usize>) {
        self.0 = Some(match self.0.take() {
            Some(old) => old.start.min(rows.start)..old.end.max(rows.end),
            None => rows,
        });
    }

    /// Those that are among the first `length`.
    pub fn take(&mut self, length: usize) -> Range<usize> {
        self.0.take().map_or(0..0, |rows| rows.start.min(length)..rows.end.min(length))
    }
}

pub(super) struct PageTable {
    /// Empty if the pool has only one ring.
    rings: Vec<u32>,
    dirty: DirtyRows,
}

impl PageTable {
    pub fn new(pool: &Pool, slots: u64) -> Self {
        let pages = if pool.compiled.features.is_paged() { slots / PAGE } else { 0 };
        Self { rings: vec![0; pages as usize], dirty: DirtyRows::default() }
    }

    /// Gives these slots, which are whole pages, to a ring.
    pub fn assign(&mut self, first_slot: u32, slots: u64, ring: u32) {
        let first = page_of(first_slot);
        let run = first..first + (slots / PAGE) as usize;
        if let Some(pages) = self.rings.get_mut(run.clone()) {
            pages.fill(ring);
            self.dirty.add(run);
        }
    }

    pub fn upload(&mut self, queue: &wgpu::Queue, pool: &Pool) {
        let dirty = self.dirty.take(self.rings.len());
        for chunk in &pool.chunks {
            let first = page_of(chunk.layout.range().start);
            let run = dirty.start.max(first)..dirty.end.min(page_of(chunk.layout.range().end));
            if !run.is_empty() {
                let after_columns = pool.compiled.features.traits.column_count();
                let offset = chunk.layout.offset(after_columns, (run.start - first) as u32);
                queue.write_buffer(&chunk.state, offset, bytemuck::cast_slice(&self.rings[run]));
            }
        }
    }
}

fn page_of(slot: u32) -> usize {
    slot as usize / PAGE as usize
}
