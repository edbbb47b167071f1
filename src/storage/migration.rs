//! Copies particles from one storage into the one that replaces it.

use std::sync::Arc;

use super::{Pool, Storage, layout::RingLocation};
use crate::simulate::overruns::COUNTER_BYTES;

/// A run of slots, and where it goes.
#[derive(Clone, Copy)]
pub(super) struct Move {
    pub from: RingLocation,
    pub to: RingLocation,
    pub slots: u32,
}

pub(super) fn copy(old: &Storage, new: &Storage, mut moves: Vec<Move>, encoder: &mut wgpu::CommandEncoder) {
    encoder.copy_buffer_to_buffer(&old.rings, 0, &new.rings, 0, old.rings.size().min(new.rings.size()));
    // The counters name rows of the catalog's table of emitters.
    if Arc::ptr_eq(&old.library, &new.library) {
        encoder.copy_buffer_to_buffer(&old.events, 0, &new.events, 0, COUNTER_BYTES);
    }

    // Neighbours mostly stay neighbours, and then one copy does for all of them.
    moves.sort_unstable_by_key(|it| (it.from.pool, it.from.first_slot));
    moves.dedup_by(|next, run| {
        let follows = |before: RingLocation, after: RingLocation| {
            (after.pool, after.first_slot) == (before.pool, before.first_slot + run.slots)
        };
        let joins = follows(run.from, next.from) && follows(run.to, next.to);
        run.slots += if joins { next.slots } else { 0 };
        joins
    });
    for Move { from, to, slots } in moves {
        copy_run(&old.pools[from.pool], &new.pools[to.pool], [from.first_slot, to.first_slot], slots, encoder);
    }
}

fn copy_run(old: &Pool, new: &Pool, mut firsts: [u32; 2], mut slots: u32, encoder: &mut wgpu::CommandEncoder) {
    let groups = old.kind.traits.columns().zip(new.kind.traits.columns());
    let columns: Vec<(u32, u32)> = groups.flat_map(|((_, from), (_, to))| from.zip(to)).collect();
    while slots > 0 {
        let [(from, from_row), (to, to_row)] = [(old, firsts[0]), (new, firsts[1])].map(|(pool, slot)| {
            let chunk = &pool.chunks[pool.chunks.partition_point(|chunk| chunk.layout.range().end <= slot)];
            (chunk, slot - chunk.layout.first_slot)
        });
        let length = slots.min(from.layout.slots - from_row).min(to.layout.slots - to_row);
        for &(from_column, to_column) in &columns {
            let (source, target) = (from.layout.offset(from_column, from_row), to.layout.offset(to_column, to_row));
            encoder.copy_buffer_to_buffer(&from.state, source, &to.state, target, 4 * u64::from(length));
        }
        (firsts, slots) = (firsts.map(|first| first + length), slots - length);
    }
}
