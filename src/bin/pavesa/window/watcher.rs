//! Notices when the scene's files change.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
    sync::{Arc, Mutex},
};

use notify::{RecursiveMode, Watcher as _};

/// It watches folders, because an editor saves by renaming a new file over the old one.
pub struct Watcher {
    inner: notify::RecommendedWatcher,
    given: Vec<PathBuf>,
    folders: BTreeSet<PathBuf>,
    /// Each real path, and the name that it was given by.
    wanted: Arc<Mutex<Vec<(PathBuf, PathBuf)>>>,
}

impl Watcher {
    /// `changed` runs on another thread, with a path as it was given to [`watch`](Self::watch).
    pub fn new(changed: impl Fn(PathBuf) + Send + 'static) -> notify::Result<Self> {
        let wanted = Arc::<Mutex<Vec<(PathBuf, PathBuf)>>>::default();
        let files = wanted.clone();
        let inner = notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
            let (Ok(event), Ok(files)) = (event, files.lock()) else { return };
            let touched = files
                .iter()
                .filter(|(real, _)| !event.kind.is_access() && event.paths.iter().any(|it| real.starts_with(it)));
            touched.for_each(|(_, given)| changed(given.clone()));
        })?;
        Ok(Self { inner, given: Vec::new(), folders: BTreeSet::new(), wanted })
    }

    pub fn watch(&mut self, files: &[PathBuf]) {
        if self.given != files {
            self.given = files.to_vec();
            self.renew();
        }
    }

    /// Finds the files again, since a folder may have been made or replaced, or a link pointed elsewhere.
    pub fn renew(&mut self) {
        let wanted: Vec<_> =
            self.given.iter().flat_map(|file| real_paths(file).map(|real| (real, file.clone()))).collect();
        let folders: BTreeSet<_> = wanted
            .iter()
            .filter_map(|(real, _)| Some(real.ancestors().skip(1).find(|it| it.is_dir())?.to_owned()))
            .collect();
        for folder in &self.folders {
            let _ = self.inner.unwatch(folder);
        }
        for folder in &folders {
            if let Err(error) = self.inner.watch(folder, RecursiveMode::NonRecursive) {
                crate::tell(format_args!("warning: changes in {} will not be noticed: {error}", folder.display()));
            }
        }
        self.folders = folders;
        *self.wanted.lock().expect("no panic holds the lock") = wanted;
    }
}

/// Where the name is, even if nothing is there yet, and where it leads if it is a link.
fn real_paths(file: &Path) -> impl Iterator<Item = PathBuf> {
    let own = || {
        let absolute = std::path::absolute(file).ok()?;
        let folder = absolute.ancestors().skip(1).find(|it| it.is_dir())?;
        Some(folder.canonicalize().ok()?.join(absolute.strip_prefix(folder).ok()?))
    };
    own().into_iter().chain(file.canonicalize().ok())
}
