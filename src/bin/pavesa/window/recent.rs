//! The files that were opened last, which all windows share.

use std::{
    fs,
    path::{Path, PathBuf},
};

use etcetera::BaseStrategy;

use crate::draft::Draft;

const MOST: usize = 10;

fn list_file() -> Option<PathBuf> {
    let folders = etcetera::choose_base_strategy().ok()?;
    Some(folders.state_dir().unwrap_or_else(|| folders.data_dir()).join("pavesa/recent.json"))
}

/// From the newest. Those that are gone are left out.
pub fn load() -> Vec<PathBuf> {
    let listed = list_file().and_then(|file| serde_json::from_slice::<Vec<PathBuf>>(&fs::read(file).ok()?).ok());
    listed.into_iter().flatten().filter(|path| path.is_file()).take(MOST).collect()
}

/// Returns the new list.
pub fn add(path: &Path) -> Vec<PathBuf> {
    let mut recent = load();
    let Ok(path) = path.canonicalize() else { return recent };
    recent.retain(|other| *other != path);
    recent.insert(0, path);
    let save = |file: PathBuf| Draft::new(&file)?.finish_quickly(&serde_json::to_vec_pretty(&recent)?);
    if let Some(Err(error)) = list_file().map(save) {
        log::warn!("the list of recent files cannot be saved: {error}");
    }
    recent
}
