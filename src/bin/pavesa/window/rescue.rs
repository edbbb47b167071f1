//! Keeps unsaved edits in a file beside the scene, so that they outlive the program however it ends.

use std::{
    convert::Infallible,
    ffi::OsString,
    fs,
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
    io,
    path::{Path, PathBuf},
};

use super::document::Document;
use crate::{draft::Draft, interrupt::OnInterrupt, tell};

#[derive(Default)]
pub struct Rescue {
    /// The unsaved text, as it was when last seen.
    text: Option<String>,
    /// The file that holds it, which an interruption points out.
    file: Option<(PathBuf, OnInterrupt)>,
}

impl Rescue {
    /// Writes the document's edits if they have changed, and removes the file once there are none.
    pub fn follow(&mut self, document: &Document) -> io::Result<()> {
        if !document.is_edited() {
            self.discard();
            return Ok(());
        }
        let text = &document.origin.text;
        if self.text.as_ref() == Some(text) {
            return Ok(());
        }
        self.text = Some(text.clone());
        if let Some((path, _)) = &self.file {
            return write(path, text);
        }

        let scene = scene_path(document);
        let start = |scene: &Path| {
            let is_usable = |path: &PathBuf| !path.exists() || Some(path) == document.restored_from.as_ref();
            let path = candidates(scene).find(is_usable).expect("the numbers never end");
            write(&path, text).map(|()| path)
        };
        // The scene's own folder may be read-only.
        let path = start(&scene).or_else(|_| start(&stand_in_for(&scene)))?;
        let announced = path.clone();
        let Ok(((), on_interrupt)) =
            OnInterrupt::guard(|| Ok::<_, Infallible>(((), Box::new(move || announce(&announced)) as _)));
        self.file = Some((path, on_interrupt));
        Ok(())
    }

    /// For when the user has saved the edits, or chosen to drop them.
    pub fn discard(&mut self) {
        self.text = None;
        if let Some((path, _)) = self.file.take() {
            let _ = fs::remove_file(path);
        }
    }

    /// For when the window closes without asking: the file stays.
    pub fn keep(&mut self) {
        if let Some((path, _)) = self.file.take() {
            announce(&path);
        }
    }
}

/// The newest file of edits that an earlier run left, if there is one.
pub fn left_behind(document: &Document) -> Option<PathBuf> {
    // One is taken only while all before it are there, but any of those may have gone since.
    const MOST_NUMBERS: usize = 100;

    let scene = scene_path(document);
    let stand_in = stand_in_for(&scene);
    let paths = [&scene, &stand_in].into_iter().flat_map(|scene| candidates(scene).take(MOST_NUMBERS));
    let dated = paths.filter_map(|path| Some((path.metadata().ok()?.modified().ok()?, path)));
    dated.max().map(|(_, path)| path)
}

/// A name in the temporary folder, which differs for scenes of one name in different folders.
fn stand_in_for(scene: &Path) -> PathBuf {
    let hash = BuildHasherDefault::<DefaultHasher>::default().hash_one(std::path::absolute(scene).ok());
    let mut name = OsString::from(format!("{hash:016x}-"));
    name.push(scene.file_name().unwrap_or_default());
    std::env::temp_dir().join(name)
}

fn scene_path(document: &Document) -> PathBuf {
    document.origin.path.clone().unwrap_or_else(|| document.origin.name.clone().into())
}

fn candidates(scene: &Path) -> impl Iterator<Item = PathBuf> {
    (1..).map(|number| scene.with_extension(format!("unsaved-{number}.toml")))
}

fn write(path: &Path, text: &str) -> io::Result<()> {
    Draft::new(path)?.finish_quickly(text.as_bytes())
}

fn announce(path: &Path) {
    tell(format_args!("Your unsaved edits are in {}", path.display()));
}
