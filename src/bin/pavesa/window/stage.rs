//! The scene as it runs on the GPU, kept in step with the workspace.

use std::{
    path::PathBuf,
    thread,
    time::{Duration, Instant},
};

use anyhow::Result;
use pavesa::{Effect, Raster, Scene, Stir, glam::UVec2};

use super::{
    governor::Governor,
    loading::Loading,
    player::Player,
    probe::{Probe, Readings},
    workspace::{Request, Workspace},
};
use crate::{
    args::Args,
    export::formats::{Meaning, save_png},
    gpu::Gpu,
    renderer::Renderer,
    tell,
};

/// After a stall the simulation drops time, so that catching up cannot make the next frame slow too.
const LONGEST_FRAME_SECONDS: f32 = 1.0 / 15.0;

/// A frame waits this long for an edit, so that one which needs no new shaders shows at once.
const WAIT_FOR_AN_EDIT: Duration = Duration::from_millis(20);
/// An edit that takes longer than this says that it is loading.
const SLOW_EDIT: Duration = Duration::from_millis(250);

pub struct Stage {
    pub renderer: Renderer,
    pub readings: Readings,
    /// The scene that is running, and its count in the workspace.
    running: (Scene, Option<u64>),
    /// With what will then be running, and from what time.
    loading: Option<(Loading, (Scene, Option<u64>), f64)>,
    /// What an edit that is under way will have running, and when it began.
    editing: Option<((Scene, Option<u64>), Instant)>,
    /// What the workspace has asked for and is still to get: a load at this time, or an edit.
    wants_load: Option<f64>,
    wants_edit: bool,
    /// Seconds to go on by while paused.
    stepped: f32,
    /// As the picture was last drawn. `None` if it needs drawing again.
    shown: Option<Player>,
    last_frame: Option<Instant>,
    probe: Option<Probe>,
    governor: Governor,
}

impl Stage {
    pub fn new(gpu: &Gpu, args: &Args, workspace: &mut Workspace, size: UVec2, time: f64) -> Result<Self> {
        workspace.requests.retain(|request| *request == Request::Quit);
        Ok(Self {
            renderer: Renderer::new(gpu, args, &workspace.scene, size, time)?,
            readings: Readings { time, ..Readings::default() },
            running: (workspace.scene.clone(), workspace.count()),
            loading: None,
            editing: None,
            wants_load: None,
            wants_edit: false,
            stepped: 0.0,
            shown: None,
            last_frame: None,
            probe: None,
            governor: Governor::default(),
        })
    }

    /// Time stands still until the next frame.
    pub fn rest(&mut self) {
        self.last_frame = None;
    }

    /// Does what the workspace asks. What fails is reported there, and the old scene runs on.
    pub fn serve(&mut self, gpu: &Gpu, workspace: &mut Workspace) {
        for request in workspace.requests.extract_if(.., |it| *it != Request::Quit).collect::<Vec<_>>() {
            if let Err(error) = self.serve_one(gpu, workspace, request) {
                workspace.report(&error);
            }
        }
        if let Err(error) = self.catch_up(gpu, workspace) {
            workspace.report(&error);
        }
        let has_slow_edit = self.editing.as_ref().is_some_and(|(_, began)| began.elapsed() > SLOW_EDIT);
        self.readings.is_loading = self.loading.is_some() || has_slow_edit;
        self.readings.progress = self.loading.as_ref().and_then(|(loading, ..)| loading.progress());
    }

    fn serve_one(&mut self, gpu: &Gpu, workspace: &mut Workspace, request: Request) -> Result<()> {
        let now = self.loading.as_ref().map_or(self.renderer.particles.time(), |(.., time)| *time);
        match request {
            // The only way to show this moment as it would have been is to take every step again.
            Request::Edit if workspace.player.is_paused && workspace.scene.has_neighbors() => {
                let loading = self.loading.as_ref().map(|(_, running, _)| running);
                let editing = self.editing.as_ref().map(|(running, _)| running);
                let (latest, _) = loading.or(editing).unwrap_or(&self.running);
                if workspace.scene != *latest {
                    self.wants_load.get_or_insert(now);
                }
            }
            Request::Edit => self.wants_edit = true,
            Request::Load { from_start } => {
                self.wants_load = Some(if from_start { 0.0 } else { self.wants_load.unwrap_or(now) });
            }
            // This takes every step on the way, which could be minutes.
            Request::Seek(time)
                if self.running.0.has_neighbors() && (self.loading.is_some() || !(now..now + 1.0).contains(&time)) =>
            {
                self.wants_load = Some(time);
            }
            Request::Step => self.stepped += self.running.0.step_rate.recip() as f32,
            Request::Seek(time) => {
                (self.shown, self.last_frame) = (None, None);
                self.renderer.particles.stir(None)?;
                self.renderer.particles.seek(&gpu.queue, time)?;
            }
            Request::Screenshot => {
                let names = (1..).map(|number| PathBuf::from(format!("pavesa-{number:03}.png")));
                let path = names.into_iter().find(|path| !path.exists()).unwrap_or_default();
                save_png(
                    &path,
                    self.renderer.canvas.size(),
                    &self.renderer.canvas.read_picture(&gpu.queue)?,
                    Meaning::Srgb,
                )?;
                workspace.notice = Some(format!("Saved {}", std::path::absolute(path)?.display()));
            }
            Request::Quit => {}
        }
        Ok(())
    }

    fn catch_up(&mut self, gpu: &Gpu, workspace: &mut Workspace) -> Result<()> {
        self.finish_edit(gpu, workspace.player.is_paused)?;
        if self.editing.is_some() {
            return Ok(());
        }
        if let Some((loading, running, _)) = self.loading.take_if(|(loading, ..)| loading.is_finished()) {
            match loading.finish() {
                Ok(None) => {}
                Ok(Some(particles)) => {
                    self.renderer.particles = particles;
                    self.take_on(gpu, running)?;
                }
                Err(error) => {
                    if running.1 != self.running.1 && self.wants_load.is_none() {
                        workspace.set_count(self.running.1);
                        workspace.requests.clear();
                    }
                    return Err(error.into());
                }
            }
        }
        if let Some((loading, ..)) = &self.loading {
            if self.wants_load.is_some() {
                loading.cancel();
            }
            return Ok(());
        }
        let wanted = || (workspace.scene.clone(), workspace.count());
        if let Some(time) = self.wants_load.take() {
            self.loading = Some((Loading::start(gpu, workspace.scene.clone(), time), wanted(), time));
            self.wants_edit = false;
        } else if std::mem::take(&mut self.wants_edit) && workspace.scene != self.running.0 {
            self.renderer.particles.start_editing(Effect::SCENE, workspace.scene.clone())?;
            let began = Instant::now();
            self.editing = Some((wanted(), began));
            while self.editing.is_some() && began.elapsed() < WAIT_FOR_AN_EDIT {
                thread::sleep(Duration::from_micros(500));
                self.finish_edit(gpu, workspace.player.is_paused)?;
            }
        }
        Ok(())
    }

    /// If one is under way, and other threads have done their part of it.
    fn finish_edit(&mut self, gpu: &Gpu, is_paused: bool) -> Result<()> {
        let Some((running, began)) = self.editing.take() else { return Ok(()) };
        let particles = &mut self.renderer.particles;
        let now = particles.time();
        match particles.is_ready(Effect::SCENE) {
            Ok(true) => {}
            Ok(false) => {
                self.editing = Some((running, began));
                return Ok(());
            }
            // The user has moved on from the scene that failed.
            Err(_) if self.wants_edit || self.wants_load.is_some() => return Ok(()),
            Err(error) => return Err(error.into()),
        }
        if is_paused && running.0.has_neighbors() {
            // It was paused meanwhile, and the way back to this moment is long.
            self.wants_load.get_or_insert(now);
        } else if is_paused {
            // Live particles would carry on from where the old values had put them.
            particles.stir(None)?;
            particles.scene().restart();
            particles.scene().seek(now)?;
        }
        particles.catch_up(&gpu.queue)?;
        log::debug!("an edit took {:?}", began.elapsed());
        self.take_on(gpu, running)
    }

    fn take_on(&mut self, gpu: &Gpu, running: (Scene, Option<u64>)) -> Result<()> {
        (self.running, self.shown, self.governor) = (running, None, Governor::default());
        self.renderer.follow(gpu, &self.running.0)
    }

    pub fn set_inspected(&mut self, gpu: &Gpu, is_inspected: bool) {
        if is_inspected != self.probe.is_some() {
            self.renderer.set_timer(None);
            (self.probe, self.shown) = (is_inspected.then(|| Probe::new(gpu, &mut self.renderer)), None);
        }
        self.probe.iter_mut().for_each(|probe| probe.collect(&mut self.readings));
    }

    /// Whether something is under way that only a later frame can finish.
    pub fn is_busy(&self) -> bool {
        let is_wanting = self.wants_edit || self.wants_load.is_some();
        is_wanting
            || self.loading.is_some()
            || self.editing.is_some()
            || self.probe.as_ref().is_some_and(Probe::is_busy)
    }

    /// Draws the scene, unless the picture is still right.
    pub fn record(
        &mut self,
        gpu: &Gpu,
        workspace: &mut Workspace,
        encoder: &mut wgpu::CommandEncoder,
        size: UVec2,
        stir: Option<Stir>,
    ) -> Result<()> {
        let player = workspace.player;
        let now = Instant::now();
        let elapsed = std::mem::replace(&mut self.last_frame, (!player.is_paused).then_some(now));
        let elapsed = elapsed.filter(|_| !player.is_paused).map(|last| (now - last).as_secs_f32());
        let dt = elapsed.unwrap_or(0.0).min(LONGEST_FRAME_SECONDS) * player.speed + std::mem::take(&mut self.stepped);

        let Self { renderer, shown, .. } = self;
        let draws =
            shown.replace(player) != Some(player) || !player.is_paused || dt > 0.0 || size != renderer.canvas.size();
        if draws {
            renderer.canvas.resize(size)?;
            renderer.look(&player.viewpoint, player.frozen.as_ref());
            renderer.view.options = player.options;
            if player.frozen.is_some() {
                renderer.view.options.raster = Raster::Hardware;
            }
            renderer.rides = player.rides && player.frozen.is_none();
            let focus = (!player.rides).then_some(player.viewpoint.position);
            if let Err(error) = renderer.particles.stir(stir).and(renderer.particles.set_focus(focus)) {
                workspace.problem = Some(error.to_string());
            }
            if let Err(error) = renderer.record(gpu, encoder, dt) {
                workspace.report(&error);
            }
            if renderer.rides {
                workspace.player.viewpoint = renderer.particles.viewpoint();
            }
        }
        self.readings.time = renderer.particles.time();
        if let Some([start, end]) = workspace.loop_range()
            && self.readings.time >= end
            && !player.is_paused
            && self.loading.is_none()
        {
            workspace.requests.push(Request::Seek(start));
        }
        self.probe.iter_mut().for_each(|probe| probe.record(gpu, renderer, encoder, draws));
        elapsed.into_iter().for_each(|seconds| self.keep_up(workspace, seconds));
        Ok(())
    }

    /// Scales a built-in scene down if it stays slow.
    fn keep_up(&mut self, workspace: &mut Workspace, seconds: f32) {
        self.readings.add_frame(seconds);
        let before = workspace.particles;
        let count = workspace.count();
        let is_usual = self.loading.is_none() && self.editing.is_none() && workspace.player.frozen.is_none();
        let Some((affordable, rate)) = is_usual.then(|| self.governor.observe(seconds, before)).flatten() else {
            return;
        };
        let known = workspace.affordable.replace(affordable);
        workspace.keep_affordable();
        if workspace.count() == count {
            workspace.affordable = known;
        } else {
            tell(format_args!(
                "{} ran at {rate:.1} frames a second, so it is scaled down from {before:.0} to {affordable} particles. --particles sets the count.",
                workspace.document.origin.name,
            ));
        }
    }
}
