//! All that the window's user has chosen or edited. It knows nothing of the GPU, so it outlives a lost one.

use std::path::{Path, PathBuf};

use anyhow::Result;
use pavesa::Scene;
use serde_json::{Value as Json, json};

use super::{
    document::{Document, OnDisk},
    player::Player,
};
use crate::source::{Origin, Overrides};

pub struct Workspace {
    pub document: Document,
    /// The last good one, with the overrides.
    pub scene: Scene,
    pub player: Player,
    /// Why what is running is not what the document says.
    pub problem: Option<String>,
    pub warnings: Vec<String>,
    /// Something to say for a few seconds.
    pub notice: Option<String>,
    pub question: Option<Question>,
    /// For whoever has the GPU.
    pub requests: Vec<Request>,
    /// The scene's file and those that it names.
    pub files: Vec<PathBuf>,
    /// How many particles the scene has as it runs, and as it is written.
    pub particles: f64,
    pub own_particles: f64,
    /// Whether the user has set the count, so that it must not be lowered to keep up.
    pub is_count_chosen: bool,
    /// The most particles that a built-in scene opens with.
    pub affordable: Option<u64>,
    overrides: Overrides,
    written: Scene,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Request {
    /// Have the live particles take on the scene.
    Edit,
    /// Load the scene afresh, at time 0 or at the time that is showing.
    Load {
        from_start: bool,
    },
    Seek(f64),
    Step,
    Screenshot,
    Quit,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Question {
    /// There are unsaved edits.
    Leave(Leaving),
    /// The file has changed under unsaved edits.
    Reload,
    /// With the name as typed so far.
    SaveAs(String, Option<Leaving>),
    Overwrite(PathBuf, &'static str, Option<Leaving>),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Leaving {
    Open(PathBuf),
    Quit,
}

impl Workspace {
    pub fn new(mut origin: Origin, overrides: Overrides, raster: pavesa::Raster) -> Result<Self> {
        let written = origin.parse()?.scene;
        let mut workspace = Self {
            document: Document::new(origin),
            player: Player::new(written.camera, raster),
            scene: written.clone(),
            problem: None,
            warnings: Vec::new(),
            notice: None,
            question: None,
            requests: Vec::new(),
            files: Vec::new(),
            particles: 0.0,
            own_particles: 0.0,
            is_count_chosen: overrides.particles.is_some(),
            affordable: None,
            overrides,
            written,
        };
        workspace.refresh();
        workspace.requests.clear();
        Ok(workspace)
    }

    pub fn title(&self) -> String {
        format!("{}{}", self.document.origin.name, if self.document.is_edited() { " (edited)" } else { "" })
    }

    /// Shows it, with its causes, as the problem.
    pub fn report(&mut self, error: &anyhow::Error) {
        self.problem = Some(format!("{error:#}"));
    }

    /// Takes on the document's text, if that is a good scene.
    pub fn refresh(&mut self) {
        let origin = &mut self.document.origin;
        match origin.parse() {
            Ok(loaded) => {
                self.warnings = loaded.warnings.iter().map(ToString::to_string).collect();
                (self.problem, self.files) = (None, loaded.files);
                if (loaded.scene.camera, &loaded.scene.camera_path) != (self.written.camera, &self.written.camera_path)
                {
                    (self.player.viewpoint, self.player.rides) = (loaded.scene.camera, true);
                }
                // A count that is set acts as a factor, or an edit to a rate would be scaled away.
                let before = std::mem::replace(&mut self.own_particles, loaded.scene.peak_particles());
                if let Some(count) = self.overrides.particles.as_mut().filter(|_| before * self.own_particles > 0.0) {
                    *count = (*count as f64 * (self.own_particles / before)).round().max(1.0) as u64;
                }
                self.written = loaded.scene;
                self.apply_overrides(Request::Edit);
            }
            Err(error) => self.problem = Some(error.to_string()),
        }
        let origin = &self.document.origin;
        self.files.extend(origin.assets.files().chain(origin.path.as_deref()).map(Path::to_owned));
        self.files.extend(self.overrides.meshes.iter().flat_map(|source| source.mesh().files().to_vec()));
        self.files.sort();
        self.files.dedup();
    }

    fn apply_overrides(&mut self, request: Request) {
        self.scene = self.overrides.apply(self.written.clone());
        self.particles =
            if self.overrides.particles.is_some() { self.scene.peak_particles() } else { self.own_particles };
        self.requests.push(request);
    }

    pub fn undo(&mut self) {
        self.document.undo();
        self.refresh();
    }

    pub fn redo(&mut self) {
        self.document.redo();
        self.refresh();
    }

    pub fn step(&mut self) {
        self.player.is_paused = true;
        self.requests.push(Request::Step);
    }

    /// `None` is the scene's own.
    pub fn count(&self) -> Option<u64> {
        self.overrides.particles
    }

    pub fn set_count(&mut self, count: Option<u64>) {
        self.overrides.particles = count;
        // Replaying a long history could take minutes.
        self.apply_overrides(Request::Load { from_start: self.written.has_neighbors() });
    }

    /// Lowers a built-in scene's count to what this machine has been seen to manage.
    pub fn keep_affordable(&mut self) {
        let is_governed = self.document.origin.path.is_none() && !self.is_count_chosen;
        if let Some(most) = self.affordable.filter(|&most| is_governed && (most as f64) < 0.9 * self.particles) {
            self.notice = Some(format!("Scaled down from {:.0} to {most} particles, to keep up.", self.particles));
            self.set_count(Some(most));
        }
    }

    pub fn files_changed(&mut self, named_files_too: bool) {
        if named_files_too {
            self.document.forget_assets();
            if let Err(error) = self.overrides.reload_meshes() {
                self.report(&error);
                return;
            }
        }
        match self.document.look_at_file(false) {
            Ok(OnDisk::Conflict) => {
                self.question = Some(Question::Reload);
                self.refresh();
            }
            Ok(OnDisk::Same) if !named_files_too && self.problem.is_none() => {}
            Ok(_) => self.refresh(),
            Err(error) => self.report(&error),
        }
    }

    pub fn take_file(&mut self) {
        match self.document.look_at_file(true) {
            Ok(_) => self.refresh(),
            Err(error) => self.report(&error),
        }
    }

    /// Asks first, if there are unsaved edits.
    pub fn ask_to_leave(&mut self, leaving: Leaving) {
        if self.document.is_edited() {
            self.question = Some(Question::Leave(leaving));
        } else {
            self.leave(leaving);
        }
    }

    pub fn leave(&mut self, leaving: Leaving) {
        let Leaving::Open(path) = leaving else { return self.requests.push(Request::Quit) };
        let overrides = Overrides { seed: self.overrides.seed, ..Overrides::default() };
        match Origin::read(&path).and_then(|origin| Self::new(origin, overrides, self.player.options.raster)) {
            Ok(opened) => {
                let player = Player { viewpoint: opened.player.viewpoint, rides: true, frozen: None, ..self.player };
                let requests = vec![Request::Load { from_start: true }];
                *self = Self { player, requests, affordable: self.affordable, ..opened };
                self.keep_affordable();
            }
            Err(error) => self.report(&error),
        }
    }

    pub fn ask_to_save(&mut self, then: Option<Leaving>) {
        match self.document.origin.path.clone() {
            Some(path) => self.ask_to_save_to(path, then),
            None => self.question = Some(Question::SaveAs(format!("{}.toml", self.document.origin.name), then)),
        }
    }

    pub fn ask_to_save_to(&mut self, path: PathBuf, then: Option<Leaving>) {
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
        then.into_iter().for_each(|leaving| self.leave(leaving));
    }

    /// A scene is opened. A mesh or a sprite goes to one emitter, or to all.
    pub fn take_dropped(&mut self, path: &Path, emitter: Option<usize>) {
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let folder =
            self.document.origin.path.as_ref().and_then(|it| Some(std::path::absolute(it).ok()?.parent()?.to_owned()));
        let name = folder.and_then(|folder| path.strip_prefix(folder).ok()).unwrap_or(path).to_string_lossy();
        let keys = match extension.as_str() {
            "toml" => return self.ask_to_leave(Leaving::Open(path.to_owned())),
            "gltf" | "glb" | "obj" | "ply" => json!({ "mesh": name }),
            "png" | "jpg" | "jpeg" => json!({ "mesh": "quad", "sprite": name }),
            _ => {
                self.problem =
                    Some(format!("{name} is not a scene (TOML), a mesh (glTF, GLB, OBJ, PLY) or a sprite (PNG, JPEG)"));
                return;
            }
        };
        let emitters = self.document.values.as_mut().and_then(|scene| scene.get_mut("emitter")?.as_array_mut());
        let chosen =
            emitters.into_iter().flatten().enumerate().filter(|(index, _)| emitter.is_none_or(|it| it == *index));
        for table in chosen.filter_map(|(_, table)| Json::as_object_mut(table)) {
            table.retain(|key, _| !["mesh_weights", "sprite", "flipbook"].contains(&key.as_str()));
            table.extend(keys.as_object().cloned().unwrap_or_default());
        }
        self.overrides.meshes.clear();
        self.document.forget_assets();
        self.document.commit(false);
        self.refresh();
    }
}
