//! Births that code asks for: bursts, and the rate by distance of an effect that it moves.
//!
//! They have rings of their own, so that they change nothing about an emitter's other particles. When one
//! is full, a ring of twice its size takes over, and it is let go once its particles have died.

use std::collections::{BTreeMap, VecDeque};

use glam::{Vec3, uvec2};

use crate::{
    scene::transform::Transform,
    storage::{rings::RingAllocator, rows::SpawnRequest},
};

#[derive(Clone, Copy)]
pub(super) enum SpawnKind {
    /// At the emitter, with its effect here.
    AtEmitter(Transform),
    /// With the emitter here.
    At(Transform),
    /// Along a move of the effect that ends at `end`. The others are shares of that move.
    Along { end: Transform, travel: Vec3, after_last: f32, spacing: f32 },
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct EmitterCopy {
    pub emitter: usize,
    pub copy: u32,
}

#[derive(Clone, Default)]
pub(super) struct SpawnQueue {
    families: BTreeMap<EmitterCopy, Vec<Family>>,
}

#[derive(Clone)]
struct Family {
    rows: Vec<u32>,
    room: u64,
    /// The births that may still matter, fired or not.
    taken: u64,
    fired: VecDeque<(u32, u64)>,
    waiting: Vec<(SpawnKind, u64)>,
    has_started: bool,
}

impl SpawnQueue {
    pub fn is_empty(&self) -> bool {
        self.families.is_empty()
    }

    /// The room for a new family, unless the latest can take `count` more. One with a capacity never grows.
    pub fn room_wanted(&self, copy: EmitterCopy, count: u64, capacity: Option<u64>) -> Option<u64> {
        const LEAST: u64 = 32;

        match self.families.get(&copy).and_then(|families| families.last()) {
            Some(latest) if capacity.is_some() || latest.taken.saturating_add(count) <= latest.room => None,
            latest => Some(capacity.unwrap_or(count.max(latest.map_or(LEAST, |latest| 2 * latest.room)))),
        }
    }

    pub fn add_family(&mut self, copy: EmitterCopy, rows: Vec<u32>, room: u64) {
        let family = Family { rows, room, taken: 0, fired: VecDeque::new(), waiting: Vec::new(), has_started: false };
        self.families.entry(copy).or_default().push(family);
    }

    pub fn push(&mut self, copy: EmitterCopy, kind: SpawnKind, count: u64) {
        let family =
            self.families.get_mut(&copy).and_then(|families| families.last_mut()).expect("room was made first");
        let count = count.min(family.room);
        family.taken += count;
        family.waiting.push((kind, count));
    }

    /// Forgets the births before the step `earliest`.
    pub fn expire(&mut self, earliest: u32, rings: &mut RingAllocator) {
        self.families.retain(|_, families| {
            families.retain_mut(|family| {
                while let Some((_, count)) = family.fired.pop_front_if(|(step, _)| *step < earliest) {
                    family.taken -= count;
                    // Its rings may have skipped steps with the rest of the effect.
                    if family.fired.is_empty() {
                        family.has_started = false;
                    }
                }
                if family.taken == 0 {
                    rings.release(&family.rows);
                }
                family.taken > 0
            });
            !families.is_empty()
        });
    }

    /// The frame ends in `step` and lasts `seconds`, in which the effect has had this velocity.
    pub fn fire(
        &mut self,
        step: u32,
        seconds: f32,
        velocity: Vec3,
        rings: &mut RingAllocator,
        requests: &mut Vec<SpawnRequest>,
    ) {
        for family in self.families.values_mut().flatten().filter(|family| !family.waiting.is_empty()) {
            if !family.has_started {
                family.has_started = true;
                rings.restart(&family.rows, step.wrapping_add(1), &[]);
            }
            rings.request_births(family.rows[0], uvec2(requests.len() as u32, family.waiting.len() as u32));
            let mut births = 0;
            for (kind, count) in family.waiting.drain(..) {
                births += count;
                requests.push(SpawnRequest { through: births as u32, ..kind.request(seconds, velocity) });
            }
            family.fired.push_back((step, births));
        }
    }

    pub fn shift(&mut self, offset: Vec3) {
        for (kind, _) in self.families.values_mut().flatten().flat_map(|family| &mut family.waiting) {
            let (SpawnKind::AtEmitter(pose) | SpawnKind::At(pose) | SpawnKind::Along { end: pose, .. }) = kind;
            pose.position += offset;
        }
    }

    pub fn cancel(&mut self, rings: &mut RingAllocator) {
        for family in self.families.values().flatten() {
            rings.release(&family.rows);
        }
        self.families.clear();
    }
}

impl SpawnKind {
    fn request(self, seconds: f32, velocity: Vec3) -> SpawnRequest {
        match self {
            Self::AtEmitter(pose) => SpawnRequest { pose, velocity, ..SpawnRequest::default() },
            Self::At(pose) => SpawnRequest { pose, stands_in: 1, ..SpawnRequest::default() },
            Self::Along { end, travel, after_last, spacing } => {
                let is_instant = (seconds == 0.0).into();
                // A move that takes no time is still spread along its length.
                let seconds = seconds.max(1e-6);
                SpawnRequest {
                    pose: end,
                    velocity: travel / seconds,
                    age: after_last * seconds,
                    interval: spacing * seconds,
                    is_instant,
                    ..SpawnRequest::default()
                }
            }
        }
    }
}
