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
    playing: Option<(Effect, pavesa::Handle)>,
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
    /// Since the last frame.
    ended: Vec<(Entity, Player)>,
    /// Their entities have gone, and their particles have not. Each has the bits of its layers.
    lingering: Vec<(pavesa::Handle, u32)>,
    pub is_clearing: bool,
    /// Those that are despawned when they finish.
    fleeting: EntityHashSet,
    listeners: HashMap<pavesa::Handle, Listener>,
    /// Filled when a readback arrives.
    pub heard: Arc<Mutex<Vec<Events>>>,
}

impl Players {
    pub fn wish(&mut self, entity: Entity, wishes: Wishes) {
        match self.all.get_mut(&entity) {
            Some(player) if player.wishes.asset == wishes.asset => player.wishes = wishes,
            _ => {
                self.end(entity);
                self.all.insert(entity, Player { wishes, orders: Vec::new(), playing: None, parameters: default() });
            }
        }
        self.changed.push(entity);
    }

    pub fn end(&mut self, entity: Entity) {
        self.ended.extend(self.all.remove(&entity).map(|player| (entity, player)));
        self.fleeting.remove(&entity);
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
        if player.playing.is_some() || player.orders.len() < MOST_WAITING {
            player.orders.push(order);
            self.changed.push(entity);
        }
    }

    pub fn refresh_all_of(&mut self, asset: AssetId<EffectAsset>) {
        self.changed
            .extend(self.all.iter().filter(|(_, player)| player.wishes.asset == asset).map(|(entity, _)| entity));
    }

    pub fn layers_in_use(&self) -> u32 {
        let players = self.all.values().chain(self.ended.iter().map(|(_, player)| player));
        let lingering = self.lingering.iter().map(|&(_, layers)| layers);
        players.map(|player| player.wishes.layers).chain(lingering).fold(0, |all, layers| all | layers)
    }

    pub fn handle_of(&self, entity: Entity) -> Option<pavesa::Handle> {
        self.all.get(&entity)?.handle()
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
        let despawns = player.wishes.despawns;
        // An entity that waits to be despawned would otherwise wait for ever.
        let give_up = || despawns.then(|| feedback.send(News::Finished(entity)));
        if loaded.has_failed() {
            return give_up();
        }
        let scene = loaded.scene.as_ref()?;
        // An asset that has been removed and added again is another effect.
        if let Some((_, old)) = player.playing.take_if(|(effect, _)| *effect != loaded.effect) {
            runtime.system.discard(old);
        }
        if player.playing.is_none() {
            let spawned = runtime.system.spawn(loaded.effect, player.wishes.transform);
            let Some(handle) = runtime.log(spawned) else { return give_up() };
            player.playing = Some((loaded.effect, handle));
            player.parameters = default();
            feedback.send(News::Playing(entity, true));
        }
        let handle = player.handle()?;
        if despawns {
            self.fleeting.insert(entity);
        } else {
            self.fleeting.remove(&entity);
        }
        if scene.emitters.iter().any(|emitter| !emitter.events.is_empty()) {
            self.listeners.insert(handle, Listener { entity, scene: scene.clone() });
        }
        for error in player.apply(&mut runtime.system.effect(handle)?, Some(scene)) {
            if runtime.is_news(error.to_string()) {
                error!("the particle effect of {entity}: {error}");
            }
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

impl Player {
    fn handle(&self) -> Option<pavesa::Handle> {
        self.playing.map(|(_, handle)| handle)
    }

    /// One mistake does not hold up the rest. The scene has the values of parameters that are withdrawn.
    fn apply(&mut self, control: &mut Control, scene: Option<&Scene>) -> Vec<Error> {
        /// A rate by distance counts the effect's own metres, so one that is this small would flood its path.
        const LEAST_TRAVELLING_SCALE: f32 = 1e-3;

        let wishes = &self.wishes;
        let jumps = wishes.transform.scale < LEAST_TRAVELLING_SCALE
            || self.orders.iter().any(|order| matches!(order, Order::Teleport));
        let moved = if jumps { control.teleport(wishes.transform) } else { control.move_to(wishes.transform) };
        let settings = [
            moved,
            control.set_visible(wishes.is_visible),
            control.set_layers(wishes.layers),
            control.set_tint(wishes.tint),
            control.set_speed(wishes.speed),
        ];
        control.set_removes_itself(wishes.despawns);
        let mut errors: Vec<Error> = settings.into_iter().filter_map(Result::err).collect();
        let earlier = std::mem::replace(&mut self.parameters, wishes.parameters.clone());
        let withdrawn = earlier.0.keys().filter(|name| !wishes.parameters.0.contains_key(*name));
        let from_file = withdrawn.filter_map(|name| scene?.parameters.get_key_value(name));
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
    let Players { ended, lingering, is_clearing, .. } = &mut *players;
    for (entity, mut player) in ended.drain(..) {
        let Some(handle) = player.handle() else { continue };
        if let Some(mut control) = runtime.system.effect(handle) {
            let errors = player.apply(&mut control, None);
            control.remove();
            errors.into_iter().for_each(|error| _ = runtime.log(Err::<(), _>(error)));
        }
        lingering.push((handle, player.wishes.layers));
        feedback.send(News::Playing(entity, false));
    }
    if std::mem::take(is_clearing) {
        lingering.iter().for_each(|&(handle, _)| runtime.system.discard(handle));
    }
    lingering.retain(|&(handle, _)| runtime.system.is_unfinished(handle));

    for entity in std::mem::take(&mut players.changed) {
        players.update(entity, &mut runtime, &effects, &feedback);
    }
    let Players { all, fleeting, .. } = &mut *players;
    fleeting.retain(|entity| {
        let is_playing = all[entity].handle().is_some_and(|handle| runtime.system.is_unfinished(handle));
        if !is_playing {
            feedback.send(News::Finished(*entity));
        }
        is_playing
    });
    players.pass_on_events(&runtime.system, &feedback);
}
