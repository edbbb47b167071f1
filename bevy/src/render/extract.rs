//! Copies what has changed in the main world. An effect that stands still costs only Bevy's test for a change.

use bevy::{
    camera::{RenderTarget, visibility::RenderLayers},
    ecs::{query::QueryData, system::SystemParam},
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
use crate::{convert::ToPavesa, prelude::*};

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
}

type AnyChange = Or<(
    Changed<ParticleEffect>,
    Changed<GlobalTransform>,
    Changed<InheritedVisibility>,
    Changed<RenderLayers>,
    Changed<EffectParameters>,
    Changed<EffectTint>,
    Changed<EffectSpeed>,
)>;

#[derive(SystemParam)]
pub(super) struct Changes<'w, 's> {
    all: Query<'w, 's, Entity, With<ParticleEffect>>,
    changed: Query<'w, 's, Entity, (With<ParticleEffect>, AnyChange)>,
    effects: RemovedComponents<'w, 's, ParticleEffect>,
    layers: RemovedComponents<'w, 's, RenderLayers>,
    parameters: RemovedComponents<'w, 's, EffectParameters>,
    tints: RemovedComponents<'w, 's, EffectTint>,
    speeds: RemovedComponents<'w, 's, EffectSpeed>,
    teleports: MessageReader<'w, 's, Teleport>,
    restarts: MessageReader<'w, 's, Restart>,
    bursts: MessageReader<'w, 's, Burst>,
}

pub(super) fn extract_effects(
    mut runtime: ResMut<Runtime>,
    mut players: ResMut<Players>,
    mut layer_bits: ResMut<LayerBits>,
    components: Extract<Query<EffectComponents>>,
    mut changes: Extract<Changes>,
    globals: Extract<(Res<Time<Virtual>>, Res<ParticleSettings>)>,
) {
    let (time, settings) = &*globals;
    runtime.seconds = time.delta_secs();
    let wind = runtime.system.set_wind(settings.wind.to_pavesa());
    runtime.log(wind);

    let Changes { all, changed, effects, layers, parameters, tints, speeds, teleports, restarts, bursts } =
        &mut *changes;
    let removed = effects.read().chain(layers.read()).chain(parameters.read()).chain(tints.read()).chain(speeds.read());
    let afresh = (runtime.frames == 0).then(|| all.iter()).into_iter().flatten();
    for entity in removed.chain(changed.iter()).chain(afresh) {
        let wishes = components.get(entity).ok().map(|it| Wishes {
            asset: it.effect.0.id(),
            transform: it.transform.compute_transform().to_pavesa(),
            is_visible: it.visibility.get(),
            layers: layer_bits.of_effect(it.layers.unwrap_or_default()),
            parameters: it.parameters.cloned().unwrap_or_default(),
            tint: it.tint.map_or(LinearRgba::WHITE, |tint| tint.0.to_linear()).to_pavesa(),
            speed: it.speed.map_or(1.0, |speed| speed.0),
            despawns: it.despawns,
        });
        players.wish(entity, wishes);
    }
    for &Teleport(entity) in teleports.read() {
        players.order(entity, Order::Teleport);
    }
    for &Restart(entity) in restarts.read() {
        players.order(entity, Order::Restart);
    }
    for burst in bursts.read() {
        players.order(burst.entity, Order::Burst(burst.clone()));
    }
}

#[derive(QueryData)]
pub(super) struct CameraComponents {
    entity: RenderEntity,
    camera: &'static Camera,
    target: &'static RenderTarget,
    options: Option<&'static ParticleView>,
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
    views.may_sleep = settings.sleep_out_of_sight;
}
