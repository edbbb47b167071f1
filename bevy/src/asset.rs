//! Scene files as assets.

use std::sync::Arc;

use bevy::{
    asset::{AssetLoader, AssetPath, LoadContext, io::Reader},
    prelude::*,
    tasks::block_on,
};
use pavesa::Scene;

/// A pavesa scene, with its meshes and sprites. Its camera, light, sky, fog and post-processing are not used.
#[derive(Asset, TypePath, Clone, Debug)]
pub struct EffectAsset(pub Arc<Scene>);

impl From<Scene> for EffectAsset {
    fn from(scene: Scene) -> Self {
        Self(Arc::new(scene))
    }
}

#[derive(TypePath)]
pub(crate) struct EffectLoader;

impl AssetLoader for EffectLoader {
    type Asset = EffectAsset;
    type Settings = ();
    type Error = BevyError;

    async fn load(&self, reader: &mut dyn Reader, (): &(), context: &mut LoadContext<'_>) -> Result<EffectAsset> {
        let path = context.path().clone();
        let mut own_bytes = Vec::new();
        reader.read_to_end(&mut own_bytes).await?;
        let mut read = |name: &str| {
            let file = AssetPath::from_path_buf(name.into()).with_source(path.source().clone_owned());
            // A file that is read through the context reloads the effect when it is saved, so the effect's own
            // would reload it for ever.
            if file == path {
                return Some(own_bytes.clone());
            }
            block_on(context.read_asset_bytes(file)).ok()
        };
        let loaded = Scene::load_with(path.path(), &mut read)?;
        for warning in loaded.warnings.iter().filter(|warning| !warning.is_mended_by_code()) {
            warn!("{warning}");
        }
        Ok(loaded.scene.into())
    }

    fn extensions(&self) -> &[&str] {
        &["toml"]
    }
}
