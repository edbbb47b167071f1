//! The window: its events, and when it draws.

mod dialogs;
mod document;
mod export_job;
mod files;
mod governor;
mod items;
mod loading;
mod mouse;
mod outline;
mod panels;
mod patch;
mod paths;
mod player;
mod probe;
mod recent;
mod references;
mod rescue;
mod screen;
mod session;
mod stage;
mod starters;
mod visibility;
mod watcher;
mod workspace;

use std::{
    path::PathBuf,
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::{Context, Result};
use pavesa::glam::UVec2;
use winit::{
    application::ApplicationHandler,
    dpi::{LogicalSize, PhysicalSize, Size},
    event::WindowEvent,
    event_loop::{ActiveEventLoop, ControlFlow, EventLoop, EventLoopProxy},
    window::{Window, WindowId},
};

use self::{
    dialogs::Answer,
    files::{Leaving, Question},
    panels::Panels,
    rescue::Rescue,
    session::Session,
    starters::STARTERS,
    visibility::Visibility,
    watcher::Watcher,
    workspace::{Request, Workspace},
};
use crate::{
    args::{Args, USUAL_FPS},
    gpu::GpuFailure,
    source::{Origin, Source},
    tell,
};

/// An editor may empty a file before it fills it, so a change is left to settle.
const SETTLING: Duration = Duration::from_millis(25);
/// How soon to try again when the surface has nothing to draw on.
const RETRY: Duration = Duration::from_millis(30);
/// A device that is lost this often in a row, without a good frame between, is not coming back.
const MOST_LOSSES: u32 = 3;

pub type Events = EventLoop<News>;

/// From other threads.
pub enum News {
    FileChanged(PathBuf),
    DialogClosed(Answer),
}

pub fn run(events: Events, args: &Args) -> Result<()> {
    let is_new = args.scene.extension().is_some_and(|it| it.eq_ignore_ascii_case("toml"))
        && matches!(args.scene.try_exists(), Ok(false));
    let origin =
        if is_new { Origin::unsaved(Some(args.scene.clone()), STARTERS[0].text()) } else { Origin::read(&args.scene)? };
    let source = Source::new(args, origin)?;
    let mut workspace = Workspace::new(source.origin, source.overrides, args.draw_options())?;
    workspace.recent = recent::load();
    workspace.gpu_options.extend(args.adapter.iter().map(|name| format!("--adapter={name}").into()));
    workspace.gpu_options.extend(args.baseline.then(|| "--baseline".into()));
    if is_new {
        workspace.wants_editor = true;
        workspace.notice = Some(format!("{} is a new scene. Save it to make the file.", source.name));
    }

    let proxy = events.create_proxy();
    let watcher = Watcher::new(move |path| drop(proxy.send_event(News::FileChanged(path))));
    let mut app = App {
        args: args.clone(),
        workspace,
        proxy: events.create_proxy(),
        has_dialog: false,
        last_recent: None,
        panels: Panels::default(),
        watcher: watcher
            .inspect_err(|error| tell(format_args!("warning: changed files will not be noticed: {error}")))
            .ok(),
        session: None,
        window: None,
        rescue: Rescue::default(),
        next_frame: None,
        reload: None,
        frames_shown: 0,
        losses: 0,
        outcome: Ok(()),
    };
    app.workspace.offer_to_restore();
    let ran = events.run_app(&mut app);
    app.rescue.keep();
    ran?;
    app.outcome
}

struct App {
    args: Args,
    workspace: Workspace,
    proxy: EventLoopProxy<News>,
    has_dialog: bool,
    /// The file that was last added to the recent ones.
    last_recent: Option<PathBuf>,
    panels: Panels,
    watcher: Option<Watcher>,
    session: Option<Session>,
    window: Option<(Arc<Window>, Visibility)>,
    rescue: Rescue,
    next_frame: Option<Instant>,
    /// When to look at the files, and whether any but the scene's own has changed.
    reload: Option<(Instant, bool)>,
    frames_shown: usize,
    losses: u32,
    outcome: Result<()>,
}

impl App {
    fn open(&mut self, events: &ActiveEventLoop) -> Result<()> {
        // X11 cannot describe a window past this, and no GPU could fill one.
        let wanted = self.args.size.map(|size| size.min(UVec2::splat(i16::MAX as u32)));
        let size: Size =
            wanted.map_or(LogicalSize::new(1280, 720).into(), |size| PhysicalSize::new(size.x, size.y).into());
        let attributes = Window::default_attributes().with_title("pavesa").with_inner_size(size);
        let window = Arc::new(events.create_window(attributes).context("cannot open a window")?);
        self.window = Some((window.clone(), Visibility::new(&window)));
        let first_frame =
            self.args.frames.as_ref().map(|frames| f64::from(frames.start) / self.args.fps.unwrap_or(USUAL_FPS));
        self.start_session(events, self.args.time.or(first_frame).unwrap_or(0.0))
    }

    fn start_session(&mut self, events: &ActiveEventLoop, time: f64) -> Result<()> {
        let Some((window, _)) = &self.window else { return Ok(()) };
        // A window can have only one surface.
        self.session = None;
        self.session = Some(Session::new(events, &self.args, window, &mut self.workspace, time)?);
        window.request_redraw();
        Ok(())
    }

    fn redraw(&mut self, events: &ActiveEventLoop) -> Result<()> {
        let (Some(Session { gpu, parts }), Some((window, visibility))) = (&mut self.session, &self.window) else {
            return Ok(());
        };
        self.next_frame = None;
        // No redraw is asked for while nothing shows, so a hidden window costs nothing.
        if visibility.is_hidden(window) {
            parts.stage.rest();
            return Ok(());
        }
        match gpu.run(|gpu| parts.redraw(gpu, &mut self.workspace, &mut self.panels)) {
            Ok(delay) => {
                self.frames_shown += usize::from(delay.is_some());
                if delay.is_some() {
                    self.losses = 0;
                }
                self.next_frame = Instant::now().checked_add(delay.unwrap_or(RETRY));
                Ok(())
            }
            Err(error) if error.is::<GpuFailure>() && self.losses < MOST_LOSSES => {
                tell(format_args!("warning: {error}\nStarting it again."));
                self.workspace.notice = Some("The GPU failed, and has been started again.".to_owned());
                (self.losses, self.args.lose_device) = (self.losses + 1, None);
                // Frames too long for the driver are the likeliest cause, and would be again.
                if self.workspace.particles > 1.1 * self.workspace.own_particles {
                    self.workspace.set_count(None);
                }
                let time = if self.workspace.scene.has_neighbors() { 0.0 } else { parts.stage.readings.time };
                self.start_session(events, time)
            }
            Err(error) => Err(error),
        }
    }

    fn open_dialog(&mut self) {
        if let (Some(Question::ChooseFile(wish)), Some((window, _))) = (&self.workspace.question, &self.window)
            && !std::mem::replace(&mut self.has_dialog, true)
        {
            let proxy = self.proxy.clone();
            dialogs::open(window, wish, move |answer| drop(proxy.send_event(News::DialogClosed(answer))));
        }
    }

    fn note_recent_file(&mut self) {
        let path = self.workspace.document.origin.path.as_ref();
        if let Some(path) = path.filter(|&path| self.last_recent.as_ref() != Some(path) && path.is_file()) {
            self.last_recent = Some(path.clone());
            self.workspace.recent = recent::add(path);
        }
    }

    fn guard_edits(&mut self) {
        if let Err(error) = self.rescue.follow(&self.workspace.document) {
            self.workspace.notice = Some(format!("Save soon: a copy of your edits cannot be kept ({error})."));
        }
    }

    fn stop(&mut self, events: &ActiveEventLoop, outcome: Result<()>) {
        self.workspace.export = None;
        if self.workspace.requests.contains(&Request::Quit) {
            self.rescue.discard();
        } else {
            self.guard_edits();
            self.rescue.keep();
        }
        if outcome.is_ok() && self.session.as_ref().is_some_and(|it| it.parts.stage.readings.is_loading) {
            // The loading thread may be inside the driver for minutes, and an orderly exit would pull that from under it.
            signal_hook::low_level::exit(0);
        }
        (self.outcome, self.session, self.window) = (outcome, None, None);
        events.exit();
    }
}

impl ApplicationHandler<News> for App {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        if let Err(error) = self.open(events) {
            self.stop(events, Err(error));
        }
    }

    /// Quit on macOS comes straight here, and never returns to `run`.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.rescue.keep();
    }

    fn user_event(&mut self, _: &ActiveEventLoop, news: News) {
        match news {
            News::FileChanged(changed) => {
                let is_named_file = self.workspace.document.origin.path != Some(changed);
                let named_files_too = is_named_file || self.reload.is_some_and(|(_, named)| named);
                self.reload = Some((Instant::now() + SETTLING, named_files_too));
            }
            News::DialogClosed(answer) => {
                self.has_dialog = false;
                self.workspace.take_answer(answer);
                self.next_frame = Some(Instant::now());
            }
        }
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        match event {
            WindowEvent::RedrawRequested => {
                let outcome = self.redraw(events);
                if outcome.is_err() || self.args.frames.as_ref().is_some_and(|frames| self.frames_shown >= frames.len())
                {
                    self.stop(events, outcome);
                }
                return;
            }
            WindowEvent::CloseRequested => self.workspace.ask_to_leave(Leaving::Quit),
            WindowEvent::Occluded(is_occluded) => {
                self.window.iter_mut().for_each(|(_, it)| it.is_occluded = is_occluded)
            }
            _ => {}
        }
        if let Some(session) = &mut self.session {
            session.parts.handle(&event, &mut self.workspace, &self.panels);
        }
    }

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        if events.exiting() {
            return;
        }
        if self.workspace.requests.contains(&Request::Quit) {
            return self.stop(events, Ok(()));
        }
        let now = Instant::now();
        if let Some((_, named_files_too)) = self.reload.take_if(|(due, _)| *due <= now) {
            self.watcher.iter_mut().for_each(Watcher::renew);
            self.workspace.files_changed(named_files_too);
            self.next_frame = Some(now);
        }
        self.watcher.iter_mut().for_each(|watcher| watcher.watch(&self.workspace.files));
        self.guard_edits();
        self.open_dialog();
        self.note_recent_file();
        if self.next_frame.take_if(|due| *due <= now).is_some() {
            self.window.iter().for_each(|(window, _)| window.request_redraw());
        }
        let wake = self.next_frame.into_iter().chain(self.reload.map(|(due, _)| due)).min();
        events.set_control_flow(wake.map_or(ControlFlow::Wait, ControlFlow::WaitUntil));
    }
}
