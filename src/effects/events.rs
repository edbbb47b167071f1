//! Deaths and impacts, as a host hears of them.

use glam::Vec3;

use super::{Effects, handles::Handle};
use crate::{
    error::Error,
    scene::EventKind,
    simulate::{
        announcements::{Announcement, take_later},
        step::Simulation,
    },
};

/// Something that happened to a particle whose emitter lists it under `events`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Event {
    /// What it was.
    pub kind: EventKind,
    /// The effect that the particle was part of, which may have finished since.
    pub effect: Handle,
    /// Its emitter's index in that effect's scene.
    pub emitter: usize,
    /// In metres.
    pub position: Vec3,
    /// Just afterwards, in metres a second.
    pub velocity: Vec3,
    /// Of the collider that it hit or died on, or else zero.
    pub normal: Vec3,
}

/// All that has happened since the last reading.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Events {
    /// Step by step, and in no set order within one.
    pub list: Vec<Event>,
    /// How many more there were than [`limits::EVENTS`](crate::scene::limits::EVENTS).
    pub left_out: u32,
}

impl Effects {
    pub fn read_events_later(
        &self,
        simulation: &Simulation,
        encoder: &mut wgpu::CommandEncoder,
        then: impl FnOnce(Result<Events, Error>) + Send + 'static,
    ) {
        let storage = self.storage_in_use();
        if !storage.pools.iter().flat_map(|pool| &pool.compiled.generations).any(|it| it.has_events) {
            return then(Ok(Events::default()));
        }
        let (issuer, spawned) = (self.issuer, self.spawned);
        let describe = move |announcement: Announcement| {
            let [index, low_word] = announcement.handle.to_array();
            let serial = spawned - u64::from((spawned as u32).wrapping_sub(low_word));
            Event {
                kind: announcement.kind(),
                effect: if index == 0 { Handle::SCENE } else { Handle { serial, index, issuer } },
                emitter: announcement.emitter as usize,
                position: announcement.position,
                velocity: announcement.velocity,
                normal: announcement.normal.as_vec4().truncate().normalize_or_zero(),
            }
        };
        let describe_all =
            move |(all, left_out): (Vec<_>, _)| Events { list: all.into_iter().map(describe).collect(), left_out };
        let list = &simulation.host_inputs().announcements;
        take_later(storage.gpu(), list, encoder, move |taken| then(taken.map(describe_all)));
    }
}
