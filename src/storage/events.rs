//! The buffer through which parents pass their deaths, impacts and ticks to their children.
//!
//! Each child ring has a place for each of its parent's slots, oldest first. In a step, a parent writes there how many
//! events it had, and the latest. A running sum over the counts numbers the events, and each newborn child finds its
//! own by a binary search. Places come in blocks, one for each workgroup of the sum:
//!
//! ```text
//! overrun counters │ sums within each block │ the sum before each block │ counts │ events
//! ```
//!
//! To append events with an atomic counter would take less memory, but their order, and so each child's slot and
//! random values, would then differ from run to run. `shaders/simulate/events.wgsl` has the passes.

use crate::{compile::library::EffectLibrary, gpu::workgroups::THREADS};

/// They share this buffer because the step has no other that it can write counts to.
pub(crate) const OVERRUN_BYTES: u64 = 24;

/// The words of one event.
pub(crate) const fn event_words(is_anchored: bool) -> u64 {
    if is_anchored { 17 } else { 14 }
}

fn block_bytes(library: &EffectLibrary) -> u64 {
    let words_for_a_place = 2 + event_words(library.is_anchored);
    4 * (1 + u64::from(THREADS) * words_for_a_place)
}

/// A running sum needs one place past the end, so there is always a block to spare.
pub(super) fn buffer_bytes(library: &EffectLibrary, places: u64) -> u64 {
    let blocks = places / u64::from(THREADS) + 1;
    blocks.saturating_mul(block_bytes(library)).saturating_add(OVERRUN_BYTES)
}

/// That one binding can hold.
pub(super) fn most_places(library: &EffectLibrary) -> u64 {
    let blocks = (library.gpu.binding_limit() - OVERRUN_BYTES) / block_bytes(library);
    (blocks * u64::from(THREADS)).saturating_sub(1)
}
