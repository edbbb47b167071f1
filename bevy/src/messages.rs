//! What a game tells an effect once, and what it hears back.

use bevy::prelude::*;
use pavesa::scene::EventKind;

/// Fires particles from one emitter of an entity's effect. If that has yet to load, they wait for it.
#[derive(Message, Clone, Debug, PartialEq)]
pub struct Burst {
    /// It has a [`ParticleEffect`](crate::ParticleEffect).
    pub entity: Entity,
    /// The emitter's name.
    pub emitter: String,
    /// How many.
    pub count: u32,
    /// A place in the world to fire from, in place of the emitter's own.
    pub at: Option<Transform>,
}

impl Burst {
    /// From where the emitter is.
    pub fn new(entity: Entity, emitter: &str, count: u32) -> Self {
        Self { entity, emitter: emitter.to_owned(), count, at: None }
    }

    /// From this point in the world.
    #[must_use]
    pub fn at(self, position: Vec3) -> Self {
        Self { at: Some(Transform::from_translation(position)), ..self }
    }
}

/// Takes an entity's effect back to its time 0.
#[derive(Message, Clone, Copy, Debug, PartialEq, Eq)]
pub struct Restart(pub Entity);

/// Makes this frame's change to an entity's transform a jump, for its descendants too, so that no particles are
/// born or swept along the way.
#[derive(Message, Clone, Copy, Debug, PartialEq, Eq)]
pub struct Teleport(pub Entity);

/// Removes at once the particles of all effects whose entities have gone, as at the end of a level.
#[derive(Message, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Clear;

/// A death or an impact, of a particle whose emitter lists that under `events`. It comes a few frames late.
#[derive(Message, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ParticleEvent {
    /// Which it was.
    pub kind: EventKind,
    /// That had the effect. It may have been despawned since.
    pub entity: Entity,
    /// The emitter's name.
    pub emitter: String,
    /// In the world.
    pub position: Vec3,
    /// Just afterwards.
    pub velocity: Vec3,
    /// Of the collider that it hit or died on, or else zero.
    pub normal: Vec3,
}
