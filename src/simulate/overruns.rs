//! The caps that can change a result, and how often each has. `shaders/simulate/overruns.wgsl` does the counting.

use std::fmt;

use bytemuck::{Pod, Zeroable};

use super::neighbors::Crowding;
use crate::{
    error::Error,
    gpu::readback::read_later,
    scene::limits,
    storage::{buffers::Storage, events::OVERRUN_BYTES},
};

/// A cap that has changed the particles.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Overrun {
    /// Which cap.
    pub kind: OverrunKind,
    /// Once for each particle and step. It stops at about a billion.
    pub count: u32,
    /// One of the emitters that it happened to, by its place in its scene.
    pub emitter: usize,
    /// That emitter's name, which may be empty.
    pub emitter_name: String,
}

/// The caps that keep a step's memory and time bounded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum OverrunKind {
    /// A sub-emitter had no room for a new child, which took the slot of a live one.
    ReplacedChildren,
    /// A particle was in a cell that held more than [`Crowding::EXACT_UP_TO`], where searches may take a sample.
    SampledNeighbors,
    /// A program's loops were ended after [`limits::LOOP_TURNS`].
    CutLoops,
}

/// In the order of the GPU's counters.
pub(crate) const KINDS: [OverrunKind; 3] =
    [OverrunKind::ReplacedChildren, OverrunKind::SampledNeighbors, OverrunKind::CutLoops];

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct Counter {
    pub count: u32,
    pub emitter: u32,
}

const _: () = assert!(size_of::<[Counter; KINDS.len()]>() as u64 == OVERRUN_BYTES);

pub(crate) fn read_overruns(
    storage: &Storage,
    encoder: &mut wgpu::CommandEncoder,
    then: impl FnOnce(Result<Vec<Overrun>, Error>) + Send + 'static,
) {
    // Only the scenes: the callback must not keep the device's own objects alive.
    let effects = storage.library.effects.clone();
    let emitters_by_row = storage.library.emitters_by_row.clone();
    let describe = move |(counter, kind): (Counter, OverrunKind)| {
        let (effect, emitter) = emitters_by_row[counter.emitter as usize];
        let emitter_name = effects[effect].scene.emitters[emitter].name.clone();
        Overrun { kind, count: counter.count, emitter, emitter_name }
    };
    let describe_all = move |counters: Vec<Counter>| {
        counters.into_iter().zip(KINDS).filter(|(counter, _)| counter.count > 0).map(describe).collect()
    };
    let counters = [(&storage.events, 0..OVERRUN_BYTES)];
    read_later(storage.gpu(), encoder, &counters, |counters| then(counters.map(describe_all)));
}

impl fmt::Display for Overrun {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "emitter[{}]", self.emitter)?;
        if !self.emitter_name.is_empty() {
            write!(f, " {:?}", self.emitter_name)?;
        }
        let count = self.count;
        match self.kind {
            OverrunKind::ReplacedChildren => {
                write!(f, ": {count} live children were replaced for want of room; give it a larger `capacity`")
            }
            OverrunKind::SampledNeighbors => write!(
                f,
                ": neighbours were sampled, because {count} times a particle was in a cell with over {}; use a \
                smaller radius or fewer particles",
                Crowding::EXACT_UP_TO,
            ),
            OverrunKind::CutLoops => write!(
                f,
                ": its wgsl was cut short {count} times, because its loops passed the allowance of {} turns for each \
                particle and step",
                limits::LOOP_TURNS,
            ),
        }
    }
}
