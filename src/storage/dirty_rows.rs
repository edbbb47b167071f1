//! Which rows of a table the GPU has yet to be sent.

use std::ops::Range;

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
