//! What the render world tells the main world.

use std::sync::{Arc, Mutex};

use bevy::prelude::*;

use crate::{EffectPlaying, ParticleEvent};

pub(crate) enum News {
    /// Whether an entity's effect is playing.
    Playing(Entity, bool),
    Finished(Entity),
    Event(ParticleEvent),
}

/// Both worlds have one, and they share the list.
#[derive(Resource, Clone, Default)]
pub(crate) struct Feedback(Arc<Mutex<Vec<News>>>);

impl Feedback {
    pub fn send(&self, news: News) {
        self.0.lock().expect("no panic holds the lock").push(news);
    }
}

pub(crate) fn deliver(feedback: Res<Feedback>, mut commands: Commands, mut events: MessageWriter<ParticleEvent>) {
    for news in std::mem::take(&mut *feedback.0.lock().expect("no panic holds the lock")) {
        match news {
            News::Event(event) => _ = events.write(event),
            News::Playing(entity, true) => _ = commands.entity(entity).try_insert(EffectPlaying),
            News::Playing(entity, false) => _ = commands.entity(entity).try_remove::<EffectPlaying>(),
            News::Finished(entity) => commands.entity(entity).try_despawn(),
        }
    }
}
