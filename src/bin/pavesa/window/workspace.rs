//! All that the window's user has chosen or edited. It knows nothing of the GPU, so it outlives a lost one.

use std::{
    ffi::OsString,
    path::{Path, PathBuf},
};

use anyhow::Result;
use pavesa::Scene;

use super::{
    document::{Document, OnDisk},
    export_job::ExportJob,
    files::Question,
    items::{Item, List},
    outline::apply_solos,
    player::{Looping, Player},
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
    pub overrides: Overrides,
    /// The last good scene, without the overrides.
    pub written: Scene,
    /// It goes up whenever that may have changed.
    pub revision: u64,
    /// And this whenever the files that it names may have.
    pub asset_revision: u64,
    /// If it is a one-shot effect.
    pub end_time: Option<f64>,
    /// `None` is the scene itself.
    pub selected: Option<Item>,
    pub soloed: Vec<Item>,
    /// Whether the editor should open, as it should for a new scene.
    pub wants_editor: bool,
    /// From the newest.
    pub recent: Vec<PathBuf>,
    /// A file's name from a dialog, for the control that asked.
    pub chosen_asset: Option<(egui::Id, String)>,
    pub export: Option<ExportJob>,
    pub export_path: Option<PathBuf>,
    /// Those of the window's own command line that pick its GPU.
    pub gpu_options: Vec<OsString>,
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

impl Workspace {
    pub fn new(mut origin: Origin, overrides: Overrides, options: pavesa::DrawOptions) -> Result<Self> {
        let written = origin.parse()?.scene;
        let mut workspace = Self {
            document: Document::new(origin),
            player: Player::new(written.camera, options),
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
            revision: 0,
            asset_revision: 0,
            end_time: None,
            selected: List::Emitter.items(written.emitters.len()).next(),
            soloed: Vec::new(),
            wants_editor: false,
            recent: Vec::new(),
            chosen_asset: None,
            export: None,
            export_path: None,
            gpu_options: Vec::new(),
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
                self.end_time = loaded.scene.end_time();
                self.written = loaded.scene;
                self.revision += 1;
                self.soloed.retain(|item| item.index < item.list.length_in(&self.written));
                self.apply_overrides(Request::Edit);
            }
            Err(error) => self.problem = Some(error.to_string()),
        }
        if let Some(values) = &self.document.values {
            self.selected.take_if(|item| item.table(values).is_none());
        }
        let origin = &self.document.origin;
        self.files.extend(origin.assets.files().chain(origin.path.as_deref()).map(Path::to_owned));
        self.files.extend(self.overrides.meshes.iter().flat_map(|source| source.mesh().files().to_vec()));
        self.files.sort();
        self.files.dedup();
    }

    /// Takes on what the controls have done to the document's values. One gesture is one undo.
    pub fn commit(&mut self, gesture_goes_on: bool) {
        if self.document.commit(gesture_goes_on) {
            self.refresh();
        }
    }

    /// The range that the user has set to loop.
    pub fn chosen_range(&self) -> Option<[f64; 2]> {
        if let Looping::Over(range) = self.player.looping { Some(range) } else { None }
    }

    pub fn loop_range(&self) -> Option<[f64; 2]> {
        /// So that one sees where it ends.
        const PAUSE: f64 = 0.25;

        let whole = self.end_time.filter(|_| self.player.looping == Looping::IfOneShot);
        self.chosen_range().or(whole.map(|end| [0.0, end + PAUSE]))
    }

    pub fn apply_overrides(&mut self, request: Request) {
        self.scene = self.overrides.apply(self.written.clone());
        self.particles =
            if self.overrides.particles.is_some() { self.scene.peak_particles() } else { self.own_particles };
        apply_solos(&mut self.scene, &self.soloed);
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
            self.asset_revision += 1;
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
}
