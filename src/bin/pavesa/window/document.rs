//! The scene's text as it is being edited, with its history, and its file.

use std::path::{Path, PathBuf};

use anyhow::Result;
use pavesa::{Scene, scene::Assets};
use serde_json::Value as Json;

use super::{
    patch::patch,
    paths::{folder_of, rebase},
};
use crate::{draft, source::Origin};

const MOST_UNDO_BYTES: usize = 64 << 20;

pub struct Document {
    pub origin: Origin,
    /// What the controls change. `None` while the text is not TOML.
    pub values: Option<Json>,
    committed: Option<Json>,
    /// As the file was when it was last read or written.
    saved: String,
    /// A new scene has a name before it has a file.
    has_had_a_file: bool,
    /// A change to the file that the user has chosen not to take.
    declined: Option<String>,
    undone: Vec<String>,
    earlier: Vec<String>,
    /// The file of unsaved edits that the text was restored from.
    pub restored_from: Option<PathBuf>,
    /// Whether the next change carries on the last, as a drag does.
    is_mid_gesture: bool,
}

#[derive(Debug, PartialEq)]
pub enum OnDisk {
    Same,
    Taken,
    /// It has changed, and so has the text here.
    Conflict,
}

/// With its keys in the text's own order, which a copy of a table then keeps.
pub fn values_of(text: &str) -> Option<Json> {
    toml_edit::de::from_str(text).ok()
}

impl Document {
    pub fn new(origin: Origin) -> Self {
        let saved = origin.text.clone();
        let values = values_of(&origin.text);
        let (undone, earlier) = Default::default();
        Self {
            has_had_a_file: origin.path.as_deref().is_some_and(Path::exists),
            origin,
            committed: values.clone(),
            values,
            saved,
            declined: None,
            restored_from: None,
            undone,
            earlier,
            is_mid_gesture: false,
        }
    }

    pub fn is_edited(&self) -> bool {
        self.origin.text != self.saved || self.declined.is_some()
    }

    /// Returns the text that it replaces.
    fn set_text(&mut self, text: String) -> String {
        self.committed = values_of(&text);
        self.values = self.committed.clone();
        std::mem::replace(&mut self.origin.text, text)
    }

    fn change_text(&mut self, text: String) {
        let before = self.set_text(text);
        self.undone.clear();
        self.earlier.extend((!self.is_mid_gesture).then_some(before));
        if self.earlier.iter().map(String::len).sum::<usize>() > MOST_UNDO_BYTES {
            self.earlier.remove(0);
        }
    }

    /// Writes any change to the values into the text, and says whether there was one. All changes in one gesture
    /// are undone together.
    pub fn commit(&mut self, gesture_goes_on: bool) -> bool {
        let changed = self.committed.as_ref().zip(self.values.as_ref()).filter(|(old, new)| old != new);
        let text = changed.and_then(|(old, new)| patch(&self.origin.text, old, new).ok());
        let is_changed = text.map(|text| self.change_text(text)).is_some();
        self.is_mid_gesture = gesture_goes_on && (is_changed || self.is_mid_gesture);
        is_changed
    }

    /// Takes the text of this file as an edit.
    pub fn restore(&mut self, path: PathBuf) -> Result<()> {
        self.change_text(Origin::read(&path)?.text);
        self.restored_from = Some(path);
        Ok(())
    }

    pub fn can_undo(&self) -> bool {
        !self.earlier.is_empty()
    }

    pub fn can_redo(&self) -> bool {
        !self.undone.is_empty()
    }

    pub fn undo(&mut self) {
        let now = self.earlier.pop().map(|text| self.set_text(text));
        self.undone.extend(now);
        self.is_mid_gesture = false;
    }

    pub fn redo(&mut self) {
        let now = self.undone.pop().map(|text| self.set_text(text));
        self.earlier.extend(now);
    }

    /// Has the next parse read every file that the scene names again.
    pub fn forget_assets(&mut self) {
        self.origin.assets = self.origin.path.as_ref().map(Assets::beside).unwrap_or_default();
    }

    /// Takes the file's text if it has changed, unless that would replace edits and `over_edits` is false.
    pub fn look_at_file(&mut self, over_edits: bool) -> Result<OnDisk> {
        self.has_had_a_file |= self.origin.path.as_deref().is_some_and(Path::exists);
        let Some(path) = self.origin.path.as_ref().filter(|_| self.has_had_a_file) else { return Ok(OnDisk::Same) };
        let text = Scene::read_text(path)?;
        let would_lose_edits = self.is_edited() && text != self.origin.text && !over_edits;
        self.declined.take_if(|_| text == self.saved);
        if text == self.saved || (would_lose_edits && self.declined.as_ref() == Some(&text)) {
            return Ok(OnDisk::Same);
        }
        if would_lose_edits {
            self.declined = Some(text);
            return Ok(OnDisk::Conflict);
        }
        (self.saved, self.declined, self.is_mid_gesture) = (text.clone(), None, false);
        self.change_text(text);
        Ok(OnDisk::Taken)
    }

    /// Why saving to `path` would destroy something, if it would.
    pub fn harm_in_saving(&self, path: &Path) -> Option<&'static str> {
        if !path.exists() {
            None
        } else if self.origin.path.as_deref() != Some(path) {
            Some("exists already")
        } else if Scene::read_text(path).ok().as_ref() != Some(&self.saved) {
            Some("has been changed by another program")
        } else {
            self.saved.contains(char::REPLACEMENT_CHARACTER).then_some("is not UTF-8, so some letters will be lost")
        }
    }

    /// In another folder, the names of its files change so that they still lead to them.
    pub fn save(&mut self, path: PathBuf) -> Result<()> {
        let [old_folder, new_folder] = [self.origin.path.as_deref(), Some(&path)].map(folder_of);
        let moved = |text: &String| match values_of(text) {
            Some(old) if old_folder != new_folder => {
                let mut new = old.clone();
                rebase(&mut new, &old_folder, &new_folder);
                patch(text, &old, &new).unwrap_or_else(|_| text.clone())
            }
            _ => text.clone(),
        };
        let text = moved(&self.origin.text);
        draft::replace(&path, |writer| writer.write_all(text.as_bytes()))?;

        for text in self.earlier.iter_mut().chain(&mut self.undone) {
            *text = moved(text);
        }
        if self.origin.path.as_ref() != Some(&path) {
            self.origin = Origin::unsaved(Some(path), String::new());
        }
        self.set_text(text.clone());
        self.has_had_a_file = true;
        (self.saved, self.declined) = (text, None);
        Ok(())
    }
}
