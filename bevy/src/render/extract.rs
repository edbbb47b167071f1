//! Copies what has changed in the main world. An effect that stands still costs only Bevy's test for a change.

use bevy::{
    camera::{RenderTarget, visibility::RenderLayers},
    ecs::{entity_disabling::Disabled, query::QueryData, system::SystemParam},
    prelude::*,
    render::{Extract, sync_world::RenderEntity},
};

use super::{
    Runtime,
    assets::LoadedEffects,
    draw::Views,
    layers::LayerBits,
    players::{Order, Players, Wishes},
};
use crate::{
    convert::{ToPavesa, unmirrored},
    prelude::*,
};

pub(super) fn extract_assets(
    runtime: Res<Runtime>,
    mut effects: ResMut<LoadedEffects>,
    assets: Extract<Res<Assets<EffectAsset>>>,
    server: Extract<Res<AssetServer>>,
    mut events: Extract<MessageReader<AssetEvent<EffectAsset>>>,
) {
    let changed = |event: &AssetEvent<EffectAsset>| match *event {
        AssetEvent::Added { id } | AssetEvent::Modified { id } | AssetEvent::Removed { id } => Some(id),
        AssetEvent::Unused { .. } | AssetEvent::LoadedWithDependencies { .. } => None,
    };
    let mut ids: Vec<_> = events.read().filter_map(changed).collect();
    if runtime.frames == 0 {
        ids = assets.ids().collect();
    }
    for id in ids {
        let name = server.get_path(id).map_or("an effect that was made in code".to_owned(), |path| path.to_string());
        effects.changes.push((id, assets.get(id).map(|asset| (asset.0.clone(), name))));
    }
}

#[derive(QueryData)]
pub(super) struct EffectComponents {
    effect: &'static ParticleEffect,
    transform: &'static GlobalTransform,
    visibility: &'static InheritedVisibility,
    layers: Option<&'static RenderLayers>,
    parameters: Option<&'static EffectParameters>,
    tint: Option<&'static EffectTint>,
    speed: Option<&'static EffectSpeed>,
    despawns: Has<DespawnWhenFinished>,
    is_disabled: Has<Disabled>,
}

type AnyChange = Or<(
    Changed<ParticleEffect>,
    Changed<GlobalTransform>,
    Changed<InheritedVisibility>,
    Changed<RenderLayers>,
    Changed<EffectParameters>,
    Changed<EffectTint>,
    Changed<EffectSpeed>,
    Added<DespawnWhenFinished>,
    Added<Disabled>,
)>;

#[derive(SystemParam)]
pub(super) struct Changes<'w, 's> {
    all: Query<'w, 's, Entity, With<ParticleEffect>>,
    changed: Query<'w, 's, Entity, (With<ParticleEffect>, AnyChange, Allow<Disabled>)>,
    effects: RemovedComponents<'w, 's, ParticleEffect>,
    layers: RemovedComponents<'w, 's, RenderLayers>,
    parameters: RemovedComponents<'w, 's, EffectParameters>,
    tints: RemovedComponents<'w, 's, EffectTint>,
    speeds: RemovedComponents<'w, 's, EffectSpeed>,
    despawners: RemovedComponents<'w, 's, DespawnWhenFinished>,
    disablers: RemovedComponents<'w, 's, Disabled>,
}

impl Changes<'_, '_> {
    fn entities(&mut self, is_first_frame: bool) -> Vec<Entity> {
        let mut entities: Vec<Entity> =
            if is_first_frame { self.all.iter().collect() } else { self.changed.iter().collect() };
        entities.extend(self.effects.read().chain(self.layers.read()).chain(self.parameters.read()));
        entities.extend(self.tints.read().chain(self.speeds.read()));
        entities.extend(self.despawners.read().chain(self.disablers.read()));
        entities
    }
}

#[derive(SystemParam)]
pub(super) struct Orders<'w, 's> {
    teleports: Teleports<'w, 's>,
    restarts: MessageReader<'w, 's, Restart>,
    bursts: MessageReader<'w, 's, Burst>,
    clears: MessageReader<'w, 's, Clear>,
}

#[derive(SystemParam)]
pub(super) struct Teleports<'w, 's> {
    messages: MessageReader<'w, 's, Teleport>,
    children: Query<'w, 's, &'static Children>,
}

impl Teleports<'_, '_> {
    /// With all that they carry.
    pub fn entities(&mut self) -> impl Iterator<Item = Entity> {
        self.messages.read().flat_map(|&Teleport(entity)| self.children.iter_descendants(entity).chain([entity]))
    }
}

pub(super) fn extract_effects(
    mut runtime: ResMut<Runtime>,
    mut players: ResMut<Players>,
    mut layer_bits: ResMut<LayerBits>,
    components: Extract<Query<EffectComponents>>,
    (mut changes, mut orders): (Extract<Changes>, Extract<Orders>),
    globals: Extract<(Res<Time<Virtual>>, Res<ParticleSettings>)>,
) {
    let (time, settings) = &*globals;
    runtime.seconds = time.delta_secs();
    let wind = runtime.system.set_wind(settings.wind.to_pavesa());
    runtime.log(wind);

    let mut ended = Vec::new();
    for entity in changes.entities(runtime.frames == 0) {
        let wishes = components.get(entity).ok().map(|it| Wishes {
            asset: it.effect.0.id(),
            transform: unmirrored(it.transform).to_pavesa(),
            is_visible: it.visibility.get() && !it.is_disabled,
            layers: layer_bits.of_effect(it.layers.unwrap_or_default(), || players.layers_in_use()),
            parameters: it.parameters.cloned().unwrap_or_default(),
            tint: it.tint.map_or(LinearRgba::WHITE, |tint| tint.0.to_linear()).to_pavesa(),
            speed: if it.is_disabled { 0.0 } else { it.speed.map_or(1.0, |speed| speed.0) },
            despawns: it.despawns,
        });
        match wishes {
            Some(wishes) => players.wish(entity, wishes),
            None => ended.push(entity),
        }
    }
    for entity in orders.teleports.entities() {
        players.order(entity, Order::Teleport);
    }
    for &Restart(entity) in orders.restarts.read() {
        players.order(entity, Order::Restart);
    }
    for burst in orders.bursts.read() {
        players.order(burst.entity, Order::Burst(burst.clone()));
    }
    // Only now, so that an entity can have a last burst in the frame of its despawn.
    for entity in ended {
        players.end(entity);
    }
    players.is_clearing |= orders.clears.read().count() > 0;
}

#[derive(QueryData)]
pub(super) struct CameraComponents {
    entity: RenderEntity,
    camera: &'static Camera,
    target: &'static RenderTarget,
    options: Option<&'static ParticleView>,
    layers: Option<&'static RenderLayers>,
    is_3d: Has<Camera3d>,
    is_marked: Has<CollisionCamera>,
}

pub(super) fn extract_cameras(
    mut views: ResMut<Views>,
    cameras: Extract<Query<CameraComponents>>,
    settings: Extract<Res<ParticleSettings>>,
) {
    let active = || cameras.iter().filter(|it| it.camera.is_active);
    views.options = active().map(|it| (it.entity, it.options.copied().unwrap_or_default())).collect();
    let rank =
        |it: &CameraComponentsItem| (!it.is_marked, !matches!(it.target, RenderTarget::Window(_)), it.camera.order);
    views.for_collisions = active().filter(|it| it.is_3d).min_by_key(rank).map(|it| it.entity);
    let layers = active().filter(|it| it.is_3d).map(|it| it.layers.unwrap_or_default());
    views.layers_in_3d = layers.fold(RenderLayers::none(), |all, own| all.union(own));
    views.may_sleep = settings.sleep_out_of_sight;
}
