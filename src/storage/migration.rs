//! Copies particles from one storage into the one that replaces it.

use std::sync::Arc;

use super::{
    buffers::{Pool, Storage},
    chunk::Chunk,
    events::OVERRUN_BYTES,
    layout::RingLocation,
};

/// A run of slots, and where it goes.
#[derive(Clone, Copy)]
pub(super) struct Move {
    pub from: RingLocation,
    pub to: RingLocation,
    pub slots: u32,
}

pub(super) fn copy(old: &Storage, new: &Storage, moves: Vec<Move>, encoder: &mut wgpu::CommandEncoder) {
    encoder.copy_buffer_to_buffer(&old.rings, 0, &new.rings, 0, old.rings.size().min(new.rings.size()));
    // The counters name rows of the library's table of emitters.
    if Arc::ptr_eq(&old.library, &new.library) {
        encoder.copy_buffer_to_buffer(&old.events, 0, &new.events, 0, OVERRUN_BYTES);
    }
    for run in joined(moves) {
        copy_run(&old.pools[run.from.pool], &new.pools[run.to.pool], run, encoder);
    }
}

/// Neighbours mostly stay neighbours, and then one copy does for all of them.
fn joined(mut moves: Vec<Move>) -> Vec<Move> {
    moves.sort_unstable_by_key(|it| (it.from.pool, it.from.first_slot));
    let mut runs: Vec<Move> = Vec::new();
    for next in moves {
        match runs.last_mut() {
            Some(run) if run.is_followed_by(&next) => run.slots += next.slots,
            _ => runs.push(next),
        }
    }
    runs
}

impl Move {
    fn is_followed_by(&self, next: &Self) -> bool {
        let follows = |before: RingLocation, after: RingLocation| {
            after.pool == before.pool && after.first_slot == before.first_slot + self.slots
        };
        follows(self.from, next.from) && follows(self.to, next.to)
    }
}

/// Column by column, and in pieces where the run passes from one chunk to the next.
fn copy_run(old: &Pool, new: &Pool, run: Move, encoder: &mut wgpu::CommandEncoder) {
    let groups = old.compiled.features.traits.columns().zip(new.compiled.features.traits.columns());
    let columns: Vec<(u32, u32)> = groups.flat_map(|((_, from), (_, to))| from.zip(to)).collect();
    let mut done = 0;
    while done < run.slots {
        let (from, from_row) = find_slot(old, run.from.first_slot + done);
        let (to, to_row) = find_slot(new, run.to.first_slot + done);
        let length = (run.slots - done).min(from.layout.slots - from_row).min(to.layout.slots - to_row);
        for &(from_column, to_column) in &columns {
            let source = from.layout.offset(from_column, from_row);
            let target = to.layout.offset(to_column, to_row);
            encoder.copy_buffer_to_buffer(&from.state, source, &to.state, target, 4 * u64::from(length));
        }
        done += length;
    }
}

/// Its chunk, and its row there.
fn find_slot(pool: &Pool, slot: u32) -> (&Chunk, u32) {
    let chunk = &pool.chunks[pool.chunks.partition_point(|chunk| chunk.layout.range().end <= slot)];
    (chunk, slot - chunk.layout.first_slot)
}
