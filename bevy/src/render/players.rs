//! Each entity's playing effect. Entities here are the main world's.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex},
};

use bevy::{
    ecs::entity::{EntityHashMap, EntityHashSet},
    prelude::*,
};
use pavesa::{Control, Effect, Error, Events, ParticleSystem, Scene};

use super::{Runtime, assets::LoadedEffects};
use crate::{
    convert::{ToPavesa, from_pavesa},
    feedback::{Feedback, News},
    prelude::*,
};

/// What an entity's components ask for.
pub(super) struct Wishes {
    pub asset: AssetId<EffectAsset>,
    pub transform: pavesa::Transform,
    pub is_visible: bool,
    pub layers: u32,
    pub parameters: EffectParameters,
    pub tint: pavesa::scene::Color,
    pub speed: f32,
    pub despawns: bool,
}

pub(super) enum Order {
    Teleport,
    Restart,
    Burst(Burst),
}

struct Player {
    wishes: Wishes,
    orders: Vec<Order>,
    /// Once its asset has loaded.
    handle: Option<pavesa::Handle>,
    /// As they were last given to it.
    parameters: EffectParameters,
}

/// Who is to hear of one playing effect's events. It outlasts the entity, as the particles do.
struct Listener {
    entity: Entity,
    scene: Arc<Scene>,
}

#[derive(Resource, Default)]
pub(super) struct Players {
    all: EntityHashMap<Player>,
    changed: Vec<Entity>,
    /// With the entity that had each.
    abandoned: Vec<(Entity, pavesa::Handle)>,
    /// Those that are despawned when they finish.
    fleeting: EntityHashSet,
    listeners: HashMap<pavesa::Handle, Listener>,
    /// Filled when a readback arrives.
    pub heard: Arc<Mutex<Vec<Events>>>,
}

impl Players {
    /// `None` for an entity that has no effect.
    pub fn wish(&mut self, entity: Entity, wishes: Option<Wishes>) {
        let mut earlier = self.all.remove(&entity);
        let is_the_same = |player: &Player| wishes.as_ref().is_some_and(|it| it.asset == player.wishes.asset);
        if let Some(ended) = earlier.take_if(|player| !is_the_same(player)) {
            self.abandoned.extend(ended.handle.map(|handle| (entity, handle)));
            self.fleeting.remove(&entity);
        }
        let Some(wishes) = wishes else { return };
        let (orders, handle, parameters) = earlier.map(|it| (it.orders, it.handle, it.parameters)).unwrap_or_default();
        self.all.insert(entity, Player { wishes, orders, handle, parameters });
        self.changed.push(entity);
    }

    pub fn order(&mut self, entity: Entity, order: Order) {
        // An asset that never loads must not gather orders for ever.
        const MOST_WAITING: usize = 4096;

        let Some(player) = self.all.get_mut(&entity) else {
            // A collider can jump too.
            if !matches!(order, Order::Teleport) {
                warn_once!("a particle message is for {entity}, which has no `ParticleEffect`");
            }
            return;
        };
        if player.handle.is_some() || player.orders.len() < MOST_WAITING {
            player.orders.push(order);
            self.changed.push(entity);
        }
    }

    pub fn refresh_all_of(&mut self, asset: AssetId<EffectAsset>) {
        self.changed
            .extend(self.all.iter().filter(|(_, player)| player.wishes.asset == asset).map(|(entity, _)| entity));
    }

    pub fn handle_of(&self, entity: Entity) -> Option<pavesa::Handle> {
        self.all.get(&entity)?.handle
    }

    fn update(
        &mut self,
        entity: Entity,
        runtime: &mut Runtime,
        effects: &LoadedEffects,
        feedback: &Feedback,
    ) -> Option<()> {
        let player = self.all.get_mut(&entity)?;
        let loaded = effects.get(player.wishes.asset)?;
        let scene = loaded.scene.as_ref()?;
        if player.handle.is_none() {
            let spawned = player.wishes.spawn(&mut runtime.system, loaded.effect);
            player.handle = Some(runtime.log(spawned)?);
            self.fleeting.extend(player.wishes.despawns.then_some(entity));
            feedback.send(News::Playing(entity, true));
        }
        let handle = player.handle?;
        if scene.emitters.iter().any(|emitter| !emitter.events.is_empty()) {
            self.listeners.insert(handle, Listener { entity, scene: scene.clone() });
        }
        for error in player.apply(&mut runtime.system.effect(handle)?, scene) {
            runtime.log(Err::<(), _>(format!("the particle effect of {entity}: {error}")));
        }
        Some(())
    }

    fn pass_on_events(&mut self, system: &ParticleSystem, feedback: &Feedback) {
        const FEW_LISTENERS: usize = 4096;

        for events in std::mem::take(&mut *self.heard.lock().expect("no panic holds the lock")) {
            if events.left_out > 0 {
                warn_once!("particles had more events in one frame than can be kept, and some were left out");
            }
            for event in events.list {
                let Some(Listener { entity, scene, .. }) = self.listeners.get(&event.effect) else { continue };
                feedback.send(News::Event(ParticleEvent {
                    kind: event.kind,
                    entity: *entity,
                    emitter: scene.emitters.get(event.emitter).map(|it| it.name.clone()).unwrap_or_default(),
                    position: from_pavesa(event.position),
                    velocity: from_pavesa(event.velocity),
                    normal: from_pavesa(event.normal),
                }));
            }
        }
        if self.listeners.len() > FEW_LISTENERS + 2 * self.all.len() {
            self.listeners.retain(|&handle, _| system.is_unfinished(handle));
        }
    }
}

impl Wishes {
    fn spawn(&self, system: &mut ParticleSystem, effect: Effect) -> Result<pavesa::Handle, Error> {
        if self.despawns { system.spawn_once(effect, self.transform) } else { system.spawn(effect, self.transform) }
    }
}

impl Player {
    /// One mistake does not hold up the rest.
    fn apply(&mut self, control: &mut Control, scene: &Scene) -> Vec<Error> {
        let wishes = &self.wishes;
        let jumps = self.orders.iter().any(|order| matches!(order, Order::Teleport));
        let moved = if jumps { control.teleport(wishes.transform) } else { control.move_to(wishes.transform) };
        let settings = [
            moved,
            control.set_visible(wishes.is_visible),
            control.set_layers(wishes.layers),
            control.set_tint(wishes.tint),
            control.set_speed(wishes.speed),
        ];
        let mut errors: Vec<Error> = settings.into_iter().filter_map(Result::err).collect();
        let earlier = std::mem::replace(&mut self.parameters, wishes.parameters.clone());
        let withdrawn = earlier.0.keys().filter(|name| !wishes.parameters.0.contains_key(*name));
        let from_file = withdrawn.filter_map(|name| scene.parameters.get_key_value(name));
        for (name, &value) in from_file.chain(&wishes.parameters.0) {
            errors.extend(control.set_parameter(name, value).err());
        }
        for order in self.orders.drain(..) {
            match order {
                Order::Teleport => {}
                Order::Restart => control.restart(),
                Order::Burst(Burst { emitter, count, at: None, .. }) => {
                    errors.extend(control.burst(&emitter, count).err())
                }
                Order::Burst(Burst { emitter, count, at: Some(at), .. }) => {
                    errors.extend(control.burst_at(&emitter, count, at.to_pavesa()).err());
                }
            }
        }
        errors
    }
}

pub(super) fn update_players(
    mut runtime: ResMut<Runtime>,
    mut players: ResMut<Players>,
    effects: Res<LoadedEffects>,
    feedback: Res<Feedback>,
) {
    for (entity, handle) in players.abandoned.drain(..) {
        if let Some(control) = runtime.system.effect(handle) {
            control.remove();
        }
        feedback.send(News::Playing(entity, false));
    }
    for entity in std::mem::take(&mut players.changed) {
        players.update(entity, &mut runtime, &effects, &feedback);
    }
    let Players { all, fleeting, .. } = &mut *players;
    fleeting.retain(|entity| {
        let is_playing = all[entity].handle.is_some_and(|handle| runtime.system.is_unfinished(handle));
        if !is_playing {
            feedback.send(News::Finished(*entity));
        }
        is_playing
    });
    players.pass_on_events(&runtime.system, &feedback);
}
