//! An export that runs beside the window, on a thread and a device of its own.

use std::{
    ffi::OsString,
    path::PathBuf,
    sync::Arc,
    thread::{self, JoinHandle},
};

use anyhow::{Result, anyhow};
use clap::Parser;
use pavesa::Scene;

use super::{outline::apply_solos, workspace::Workspace};
use crate::{
    args::Args,
    export::{self, Cancelled, Outputs, Progress},
    source::Overrides,
};

/// Dropping it cancels it, and waits until it has tidied up.
pub struct ExportJob {
    pub progress: Arc<Progress>,
    path: PathBuf,
    thread: Option<JoinHandle<Result<()>>>,
}

impl Drop for ExportJob {
    fn drop(&mut self) {
        self.progress.cancel();
        let _ = self.thread.take().map(JoinHandle::join);
    }
}

impl Workspace {
    /// What the command line would make of these options, for the scene as it runs.
    pub fn plan_export(&self, options: &[OsString]) -> Result<(Args, Outputs)> {
        let line = ["pavesa".into()].into_iter().chain(options.iter().chain(&self.gpu_options).cloned());
        let args = Args::try_parse_from(line)
            .map_err(|error| anyhow!("{}", error.to_string().lines().next().unwrap_or_default()))?;
        let outputs = Outputs::new(&args, &self.scene, &self.files)?;
        Ok((args, outputs))
    }

    /// An export need not keep up, so it has all the particles unless the user has chosen their number.
    pub fn scene_to_export(&self) -> Scene {
        let particles = self.overrides.particles.filter(|_| self.is_count_chosen);
        let mut scene = Overrides { particles, ..self.overrides.clone() }.apply(self.written.clone());
        apply_solos(&mut scene, &self.soloed);
        scene
    }

    pub fn start_export(&mut self, args: Args, outputs: Outputs) {
        let progress = Arc::new(Progress::new(outputs.timing.frame_count(), false));
        let path = args.render.clone().unwrap_or_default();
        let name = self.document.origin.name.clone();
        let scene = self.scene_to_export();
        let shared = progress.clone();
        let thread = thread::spawn(move || export::run(&args, &name, &scene, &outputs, &shared));
        self.export = Some(ExportJob { progress, path, thread: Some(thread) });
    }

    /// Once an export has ended, says how. Returns what there is to keep on show.
    pub fn look_in_on_export(&mut self) -> Option<Vec<String>> {
        let mut job = self.export.take_if(|job| job.thread.as_ref().is_some_and(JoinHandle::is_finished))?;
        let outcome = job.thread.take()?.join().unwrap_or_else(|_| Err(anyhow!("the export crashed")));
        let summary = match outcome {
            Ok(()) => format!("Exported {}", job.path.display()),
            Err(error) if error.is::<Cancelled>() => "The export was cancelled.".to_owned(),
            Err(error) => format!("The export failed: {error:#}"),
        };
        self.notice = Some(summary.clone());
        Some([summary].into_iter().chain(job.progress.notes()).collect())
    }
}
