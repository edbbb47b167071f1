//! Loads the files that a scene names while it is being read, so that a scene value is always whole.
//!
//! serde has no way to pass the scene's folder down to a field, so it waits in a thread-local.

use std::{
    any::{Any, TypeId},
    cell::RefCell,
    collections::HashMap,
    path::{Path, PathBuf},
    sync::Arc,
};

use crate::assets::resolver::{self, FileError};

type Loaded = HashMap<(TypeId, PathBuf), Box<dyn Any + Send + Sync>>;

/// The meshes, pictures and other files that a scene names, kept so that [`Scene::parse`](super::Scene::parse) can go
/// over an edited text without reading them again. A new one reads them afresh.
#[derive(Debug, Default)]
pub struct Assets {
    scene_file: PathBuf,
    loaded: Loaded,
    /// From the parse before this one. What is not named again is let go.
    earlier: Loaded,
}

thread_local! {
    static READING: RefCell<Option<Assets>> = const { RefCell::new(None) };
}

impl Assets {
    /// For names that are relative to this scene file.
    pub fn beside(scene_file: impl Into<PathBuf>) -> Self {
        Self { scene_file: scene_file.into(), ..Self::default() }
    }

    /// The files that the last parse asked for, those that it could not read included.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.loaded.keys().map(|(_, path)| path.as_path())
    }

    /// Runs `read`, whose calls of [`load`] come here.
    pub(super) fn serve<T>(&mut self, read: impl FnOnce() -> T) -> T {
        self.earlier = std::mem::take(&mut self.loaded);
        READING.set(Some(std::mem::take(self)));
        let result = read();
        *self = Self { earlier: Loaded::new(), ..READING.take().unwrap_or_default() };
        result
    }
}

/// Each file is read once, however often it is named.
pub(crate) fn load<T: Send + Sync + 'static, E: serde::de::Error>(
    name: &str,
    read: impl FnOnce(&Path) -> Result<T, FileError>,
) -> Result<Arc<T>, E> {
    READING.with_borrow_mut(|reading| {
        let mut on_its_own = Assets::default();
        let Assets { scene_file, loaded, earlier } = reading.as_mut().unwrap_or(&mut on_its_own);
        let path = resolver::beside(scene_file, name);
        let key = (TypeId::of::<T>(), path.clone());
        let found = loaded
            .entry(key)
            .or_insert_with_key(|key| earlier.remove(key).unwrap_or_else(|| Box::new(read(&path).map(Arc::new))));
        let found: &Result<Arc<T>, FileError> = found.downcast_ref().expect("the key has the type");
        found.clone().map_err(E::custom)
    })
}
