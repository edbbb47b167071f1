//! The rings that an effect needs each time that it plays. `storage/rings.rs` says what a ring is.
//!
//! A family is one copy of an emitter and all that descends from it. Each member has a ring, with parents before their
//! children, and after those each trail has one.

use std::collections::HashMap;

use super::{effect::CompiledEffect, role::Source};
use crate::scene::{
    lineage::Member,
    population::{ImpactBudget, Room},
};

/// Particles that code fires have ids from here up.
pub(crate) const FIRST_ID_FROM_CODE: u64 = 1 << 63;

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct RingSpec {
    pub role: usize,
    /// The emitter at the head of its family, and which of its copies.
    pub head: usize,
    pub copy: u32,
    pub room: Room,
    /// How far before it in the list its parent is, or 0.
    pub parent_back: usize,
    /// Whether it holds that ring's trails, and no particles.
    pub is_trail: bool,
    /// Its emitter's place in the file, counting copies.
    pub number: u32,
    /// A particle's id is its birth number times the step, plus the offset. So rings with one number share no id.
    pub id_step: u64,
    pub id_offset: u64,
}

impl CompiledEffect {
    /// The rings for up to `births` from code within [`StepGroup::memory`](super::step_groups::StepGroup::memory).
    pub fn rings_for_code(&self, head: usize, copy: u32, births: u64) -> Vec<RingSpec> {
        let family = self.census.lineage.family(head);
        let rooms = self.census.rooms(&self.sized, &self.outer_colliders, ImpactBudget::Small, &family, Some(births));
        self.family_rings(&family, &rooms, Source::Code, copy)
    }

    /// `source` is that of the head's births.
    pub(super) fn family_rings(&self, family: &[Member], rooms: &[Room], source: Source, copy: u32) -> Vec<RingSpec> {
        let mut specs = Vec::new();
        for (place, (member, room)) in family.iter().zip(rooms).enumerate() {
            let (parent, source) = member.from.map_or((place, source), |(parent, link)| (parent, Source::Link(link)));
            specs.push(RingSpec {
                role: self.role_index(member.emitter, source),
                head: family[0].emitter,
                copy,
                room: Room { slots: room.slots.max(1), ..*room },
                parent_back: place - parent,
                number: self.first_numbers[member.emitter] + copy % self.scene.emitters[member.emitter].copies,
                is_trail: false,
                id_step: 1,
                id_offset: 0,
            });
        }
        for (place, member) in family.iter().enumerate() {
            let Some(trail) = &self.scene.emitters[member.emitter].trail else { continue };
            let owner = specs[place];
            let (_, points) = trail.points(self.step_rate_of(member.emitter));
            let room = Room {
                slots: owner.room.slots.saturating_mul(points.into()),
                most_alive: owner.room.most_alive.saturating_mul(u64::from(points) - 1),
            };
            specs.push(RingSpec { room, parent_back: specs.len() - place, is_trail: true, ..owner });
        }
        specs
    }
}

/// Interleaves the ids of rings that show the same emitter, as a child of several parents does.
pub(super) fn share_out_ids(rings: &mut [RingSpec]) {
    let mut sharers: HashMap<u32, u64> = HashMap::new();
    for ring in rings.iter_mut().filter(|ring| !ring.is_trail) {
        let earlier = sharers.entry(ring.number).or_default();
        ring.id_offset = *earlier;
        *earlier += 1;
    }
    for ring in rings {
        ring.id_step = sharers[&ring.number];
    }
}
