//! Hands out runs of a buffer whose size is fixed.

use std::ops::Range;

use range_alloc::RangeAllocator;

/// Runs that are freed merge with their neighbours. A run may be empty.
pub(crate) struct Arena {
    ranges: RangeAllocator<u64>,
    used: u64,
}

impl Arena {
    pub fn new(capacity: u64) -> Self {
        Self { ranges: RangeAllocator::new(0..capacity), used: 0 }
    }

    pub fn capacity(&self) -> u64 {
        self.ranges.initial_range().end
    }

    pub fn used(&self) -> u64 {
        self.used
    }

    /// The start of a run. In a new arena, runs follow one another from 0.
    pub fn take(&mut self, length: u64) -> Option<u32> {
        if length == 0 {
            return Some(0);
        }
        let Range { start, .. } = self.ranges.allocate_range(length).ok()?;
        self.used += length;
        Some(start as u32)
    }

    pub fn give_back(&mut self, start: u32, length: u64) {
        if length > 0 {
            self.ranges.free_range(start.into()..u64::from(start) + length);
            self.used -= length;
        }
    }
}

#[test]
fn freed_runs_merge() {
    let mut arena = Arena::new(96);
    assert_eq!([32, 32, 32, 1].map(|length| arena.take(length)), [Some(0), Some(32), Some(64), None]);
    arena.give_back(0, 32);
    arena.give_back(32, 32);
    assert_eq!(arena.take(64), Some(0));
}
