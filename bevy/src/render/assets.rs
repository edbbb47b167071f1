//! Keeps the system's loaded effects in step with the assets. All loading is in the background.

use std::{collections::HashMap, sync::Arc};

use bevy::prelude::*;
use pavesa::{Effect, Scene};

use super::{Runtime, players::Players};
use crate::EffectAsset;

/// The name is for messages.
type NamedScene = (Arc<Scene>, String);

#[derive(Resource, Default)]
pub(super) struct LoadedEffects {
    by_asset: HashMap<AssetId<EffectAsset>, Loaded>,
    /// Since the last frame: a new scene, or `None` for an asset that has gone.
    pub changes: Vec<(AssetId<EffectAsset>, Option<NamedScene>)>,
    /// Their assets have gone, but their particles may live on.
    departed: Vec<Effect>,
}

pub(super) struct Loaded {
    pub effect: Effect,
    /// The one that is playing, once there is one.
    pub scene: Option<Arc<Scene>>,
    /// The one that is on its way, and its name.
    coming: Option<NamedScene>,
}

impl Loaded {
    pub fn has_failed(&self) -> bool {
        self.scene.is_none() && self.coming.is_none()
    }
}

impl LoadedEffects {
    pub fn get(&self, asset: AssetId<EffectAsset>) -> Option<&Loaded> {
        self.by_asset.get(&asset)
    }
}

pub(super) fn load_assets(
    mut runtime: ResMut<Runtime>,
    mut effects: ResMut<LoadedEffects>,
    mut players: ResMut<Players>,
) {
    // The cameras go first, so that their pipelines are built in the background too.
    if runtime.frames == 0 {
        return;
    }
    let LoadedEffects { by_asset, changes, departed } = &mut *effects;
    for (asset, coming) in changes.drain(..) {
        let Some((scene, _)) = &coming else {
            departed.extend(by_asset.remove(&asset).map(|loaded| loaded.effect));
            continue;
        };
        if let Some(loaded) = by_asset.get_mut(&asset) {
            let started = runtime.system.start_editing(loaded.effect, scene.clone());
            runtime.log(started);
            loaded.coming = coming;
        } else {
            by_asset.insert(asset, Loaded { effect: runtime.system.start_loading(scene.clone()), scene: None, coming });
        }
    }
    for (&asset, loaded) in by_asset {
        let Some((scene, name)) = &loaded.coming else { continue };
        match runtime.system.is_ready(loaded.effect) {
            Ok(false) => continue,
            Ok(true) => loaded.scene = Some(scene.clone()),
            Err(error) => error!("cannot play {name}: {error}"),
        }
        loaded.coming = None;
        players.refresh_all_of(asset);
    }
    for effect in departed.extract_if(.., |effect| !runtime.system.is_playing(*effect)).collect::<Vec<_>>() {
        let unloaded = runtime.system.unload_effect(effect);
        runtime.log(unloaded);
    }
}
