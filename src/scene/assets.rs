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

use crate::{FileError, file};

#[derive(Default)]
struct Reading {
    scene_file: PathBuf,
    loaded: HashMap<(TypeId, PathBuf), Box<dyn Any>>,
}

thread_local! {
    static READING: RefCell<Option<Reading>> = const { RefCell::new(None) };
}

/// Runs `read` with names relative to `scene_file`. Also returns the files that it named.
pub(super) fn relative_to<T>(scene_file: &Path, read: impl FnOnce() -> T) -> (T, Vec<PathBuf>) {
    READING.set(Some(Reading { scene_file: scene_file.to_owned(), ..Reading::default() }));
    let result = read();
    (result, READING.take().into_iter().flat_map(|reading| reading.loaded.into_keys()).map(|(_, path)| path).collect())
}

/// Each file is read once, however often it is named.
pub(super) fn load<T: 'static, E: serde::de::Error>(
    name: &str,
    read: impl FnOnce(&Path) -> Result<T, FileError>,
) -> Result<Arc<T>, E> {
    READING.with_borrow_mut(|reading| {
        let mut on_its_own = Reading::default();
        let reading = reading.as_mut().unwrap_or(&mut on_its_own);
        let path = file::beside(&reading.scene_file, name);
        let key = (TypeId::of::<T>(), path.clone());
        let loaded = reading.loaded.entry(key).or_insert_with(|| Box::new(read(&path).map(Arc::new)));
        let loaded: &Result<Arc<T>, FileError> = loaded.downcast_ref().expect("the key has the type");
        loaded.clone().map_err(E::custom)
    })
}
