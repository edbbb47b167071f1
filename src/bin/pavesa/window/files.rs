//! New, Open, Save and dropped files, with the questions that keep anything from being lost.

use std::path::{Path, PathBuf};

use serde_json::{Value as Json, json};

use super::{
    dialogs::Answer,
    items::{Item, List},
    paths::{folder_of, name_from},
    player::Player,
    rescue,
    starters::Starter,
    workspace::{Request, Workspace},
};
use crate::source::{Origin, Overrides};

#[derive(Clone, Debug, PartialEq)]
pub enum Question {
    /// There are unsaved edits.
    Leave(Leaving),
    /// Quitting would stop an export.
    StopExport,
    /// The file has changed under unsaved edits.
    Reload,
    /// An earlier run left this file of edits.
    Restore(PathBuf),
    /// For the system's dialog.
    ChooseFile(FileWish),
    /// Where there is no such dialog.
    TypeFile(FileWish),
    Overwrite(PathBuf, &'static str, Option<Leaving>),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Leaving {
    New(Starter),
    Open(PathBuf),
    Quit,
}

#[derive(Clone, Debug, PartialEq)]
pub struct FileWish {
    pub purpose: Purpose,
    /// Where to start from.
    pub folder: PathBuf,
    pub name: String,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Purpose {
    Open,
    SaveAs(Option<Leaving>),
    /// For this control.
    Asset(AssetKind, egui::Id),
    /// With this extension.
    Export(&'static str),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AssetKind {
    Mesh,
    Sprite,
    VectorField,
}

impl AssetKind {
    pub fn extensions(self) -> &'static [&'static str] {
        match self {
            Self::Mesh => &["gltf", "glb", "obj", "ply", "stl"],
            Self::Sprite => &["png", "jpg", "jpeg", "webp", "tga"],
            Self::VectorField => &["fga"],
        }
    }

    pub fn of(path: &Path) -> Option<Self> {
        [Self::Mesh, Self::Sprite].into_iter().find(|kind| kind.extensions().iter().any(|it| has_extension(path, it)))
    }
}

impl Purpose {
    pub fn title(&self) -> &'static str {
        match self {
            Self::Open => "Open a scene",
            Self::SaveAs(_) => "Save as",
            Self::Asset(AssetKind::Mesh, _) => "Choose a mesh",
            Self::Asset(AssetKind::Sprite, _) => "Choose a picture",
            Self::Asset(AssetKind::VectorField, _) => "Choose a vector field",
            Self::Export(_) => "Export to",
        }
    }

    /// A kind of file, and its extensions.
    pub fn filter(&self) -> (&'static str, &[&'static str]) {
        match self {
            Self::Open | Self::SaveAs(_) => ("Scenes", &["toml"]),
            Self::Asset(kind @ AssetKind::Mesh, _) => ("Meshes", kind.extensions()),
            Self::Asset(kind @ AssetKind::Sprite, _) => ("Pictures", kind.extensions()),
            Self::Asset(kind @ AssetKind::VectorField, _) => ("Vector fields", kind.extensions()),
            Self::Export(extension) => (extension, std::slice::from_ref(extension)),
        }
    }
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension))
}

impl Workspace {
    /// That of the scene's file.
    pub fn folder(&self) -> PathBuf {
        folder_of(self.document.origin.path.as_deref())
    }

    /// The scene's name, without a folder or an extension.
    pub fn stem(&self) -> String {
        Path::new(&self.document.origin.name).file_stem().unwrap_or_default().to_string_lossy().into_owned()
    }

    pub fn choose_file(&mut self, purpose: Purpose) {
        let name = match purpose {
            Purpose::SaveAs(_) => format!("{}.toml", self.stem()),
            Purpose::Export(extension) => format!("{}.{extension}", self.stem()),
            Purpose::Open | Purpose::Asset(..) => String::new(),
        };
        self.question = Some(Question::ChooseFile(FileWish { purpose, folder: self.folder(), name }));
    }

    /// From the system's dialog.
    pub fn take_answer(&mut self, answer: Answer) {
        let Some(Question::ChooseFile(wish)) = self.question.take_if(|it| matches!(it, Question::ChooseFile(_))) else {
            return;
        };
        match answer {
            // It has asked about replacing that very file.
            Answer::Chosen(path) => self.take_path(wish.purpose, path, true),
            Answer::Cancelled => {}
            Answer::NotShown => self.question = Some(Question::TypeFile(wish)),
        }
    }

    pub fn take_path(&mut self, purpose: Purpose, path: PathBuf, may_replace: bool) {
        match purpose {
            Purpose::Open => self.ask_to_leave(Leaving::Open(path)),
            Purpose::SaveAs(then) if !has_extension(&path, "toml") => {
                self.ask_to_save_to(path.with_added_extension("toml"), then)
            }
            Purpose::SaveAs(then) if may_replace => self.save(path, then),
            Purpose::SaveAs(then) => self.ask_to_save_to(path, then),
            Purpose::Asset(_, control) => self.chosen_asset = Some((control, name_from(&self.folder(), &path))),
            Purpose::Export(extension) if has_extension(&path, extension) => self.export_path = Some(path),
            Purpose::Export(extension) => self.export_path = Some(path.with_added_extension(extension)),
        }
    }

    /// Asks first, if anything would be lost.
    pub fn ask_to_leave(&mut self, leaving: Leaving) {
        if leaving == Leaving::Quit && self.export.is_some() {
            self.question = Some(Question::StopExport);
        } else if self.document.is_edited() {
            self.question = Some(Question::Leave(leaving));
        } else {
            self.leave(leaving);
        }
    }

    pub fn leave(&mut self, leaving: Leaving) {
        let origin = match &leaving {
            Leaving::New(starter) => Ok(Origin::unsaved(None, starter.text())),
            Leaving::Open(path) => Origin::read(path),
            Leaving::Quit => return self.requests.push(Request::Quit),
        };
        let overrides = Overrides { seed: self.overrides.seed, ..Overrides::default() };
        // The inspector's switches start afresh, and what the command line chose stays.
        let mut options = pavesa::DrawOptions::default();
        options.raster = self.player.options.raster;
        options.half_resolution = self.player.options.half_resolution;
        let opened = match origin.and_then(|origin| Self::new(origin, overrides, options)) {
            Ok(opened) => opened,
            Err(error) => return self.report(&error),
        };
        let earlier = std::mem::replace(self, opened);
        let Player { viewpoint, looping, .. } = self.player;
        self.player = Player { viewpoint, looping, rides: true, frozen: None, ..earlier.player };
        self.requests = vec![Request::Load { from_start: true }];
        self.revision += earlier.revision;
        self.asset_revision = earlier.asset_revision + 1;
        self.affordable = earlier.affordable;
        self.export = earlier.export;
        self.recent = earlier.recent;
        self.gpu_options = earlier.gpu_options;
        self.wants_editor = matches!(leaving, Leaving::New(_));
        self.keep_affordable();
        // The file of the edits that were just saved or dropped is still there, until the next frame.
        if rescue::left_behind(&self.document) != rescue::left_behind(&earlier.document) {
            self.offer_to_restore();
        }
    }

    pub fn offer_to_restore(&mut self) {
        self.question = rescue::left_behind(&self.document).map(Question::Restore);
    }

    pub fn restore(&mut self, path: PathBuf) {
        match self.document.restore(path) {
            Ok(()) => self.refresh(),
            Err(error) => self.report(&error),
        }
    }

    pub fn ask_to_save(&mut self, then: Option<Leaving>) {
        match self.document.origin.path.clone() {
            Some(path) => self.ask_to_save_to(path, then),
            None => self.choose_file(Purpose::SaveAs(then)),
        }
    }

    fn ask_to_save_to(&mut self, path: PathBuf, then: Option<Leaving>) {
        match self.document.harm_in_saving(&path) {
            Some(harm) => self.question = Some(Question::Overwrite(path, harm, then)),
            None => self.save(path, then),
        }
    }

    pub fn save(&mut self, path: PathBuf, then: Option<Leaving>) {
        if let Err(error) = self.document.save(path.clone()) {
            self.report(&error);
            return;
        }
        self.notice = Some(format!("Saved {}", path.display()));
        if !self.files.contains(&path) || self.problem.is_some() {
            self.refresh();
        }
        if let Some(leaving) = then {
            self.leave(leaving);
        }
    }

    /// A scene is opened. A mesh or a sprite goes to the emitter that is shown, or else to all.
    pub fn take_dropped(&mut self, path: &Path, shown: Option<Item>) {
        /// These suit only the old mesh or picture.
        const REPLACED: [&str; 6] = ["mesh_weights", "sprite", "flipbook", "six_way", "motion_vectors", "normal_map"];

        let name = name_from(&self.folder(), path);
        let keys = match AssetKind::of(path) {
            Some(AssetKind::Mesh) => json!({ "mesh": name }),
            Some(AssetKind::Sprite) => json!({ "mesh": "quad", "sprite": name }),
            None if has_extension(path, "toml") => return self.ask_to_leave(Leaving::Open(path.to_owned())),
            _ => {
                let [meshes, sprites] = [AssetKind::Mesh, AssetKind::Sprite].map(|kind| kind.extensions().join(", "));
                self.problem = Some(format!("{name} is not a scene (toml), a mesh ({meshes}) or a sprite ({sprites})"));
                return;
            }
        };
        let only = shown.filter(|item| item.list == List::Emitter).map(|item| item.index);
        let emitters = self.document.values.iter_mut().flat_map(|values| List::Emitter.tables_mut(values));
        let chosen = emitters.enumerate().filter(|(index, _)| only.is_none_or(|only| only == *index));
        for table in chosen.filter_map(|(_, table)| Json::as_object_mut(table)) {
            let needs_a_quad = table.contains_key("ribbon") || table.get("decal") == Some(&json!(true));
            if needs_a_quad && keys["mesh"] != "quad" {
                continue;
            }
            table.retain(|key, _| !REPLACED.contains(&key.as_str()));
            table.extend(keys.as_object().cloned().unwrap_or_default());
        }
        self.overrides.meshes.clear();
        self.document.forget_assets();
        self.document.commit(false);
        self.refresh();
    }
}
