//! The window.

mod governor;
mod orbit;

use std::{sync::Arc, time::Instant};

use anyhow::{Context, Result, bail};
use pavesa::{Output, glam::UVec2};
use winit::{
    application::ApplicationHandler,
    dpi::{LogicalSize, PhysicalSize, Size},
    event::{KeyEvent, WindowEvent},
    event_loop::{ActiveEventLoop, EventLoop},
    keyboard::{Key, NamedKey},
    window::{Window, WindowId},
};

use self::{governor::Governor, orbit::Orbit};
use crate::{adapter::Gpu, args::Args, renderer::Renderer, source::Source, tell};

/// After a stall the simulation drops time, so that catching up cannot make the next frame slow too.
const LONGEST_FRAME_SECONDS: f32 = 1.0 / 15.0;

pub fn run(events: EventLoop<()>, args: &Args, source: Source) -> Result<()> {
    let mut app = App { args, source, open: None, outcome: Ok(()) };
    events.run_app(&mut app)?;
    app.outcome
}

struct App<'a> {
    args: &'a Args,
    source: Source,
    open: Option<OpenWindow>,
    outcome: Result<()>,
}

impl App<'_> {
    fn stop(&mut self, events: &ActiveEventLoop, outcome: Result<()>) {
        self.outcome = outcome;
        self.open = None;
        events.exit();
    }
}

impl ApplicationHandler for App<'_> {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        match OpenWindow::new(events, self.args, &self.source) {
            Ok(open) => self.open = Some(open),
            Err(error) => self.stop(events, Err(error)),
        }
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(open) = &mut self.open else { return };
        match event {
            WindowEvent::CloseRequested
            | WindowEvent::KeyboardInput {
                event: KeyEvent { logical_key: Key::Named(NamedKey::Escape), .. }, ..
            } => {
                self.stop(events, Ok(()));
            }
            WindowEvent::RedrawRequested => {
                let outcome = open.redraw(self.args, &mut self.source);
                if outcome.is_err() || self.args.frames.as_ref().is_some_and(|frames| open.frames_shown >= frames.len())
                {
                    self.stop(events, outcome);
                }
            }
            WindowEvent::Occluded(occluded) => {
                open.occluded = occluded;
                open.window.request_redraw();
            }
            WindowEvent::Resized(_) | WindowEvent::Focused(true) => open.window.request_redraw(),
            _ => open.orbit.handle(&event, &mut open.renderer.viewpoint, open.window.inner_size().height),
        }
    }
}

struct OpenWindow {
    renderer: Renderer,
    surface: wgpu::Surface<'static>,
    config: wgpu::SurfaceConfiguration,
    /// Whether the surface must be configured before its next use.
    stale: bool,
    gpu: Gpu,
    instance: wgpu::Instance,
    window: Arc<Window>,
    occluded: bool,
    orbit: Orbit,
    governor: Option<Governor>,
    last_frame: Option<Instant>,
    frames_shown: usize,
}

impl OpenWindow {
    fn new(events: &ActiveEventLoop, args: &Args, source: &Source) -> Result<Self> {
        // X11 cannot describe a window past this, and no GPU could fill one.
        let wanted = args.size.map(|size| size.min(UVec2::splat(i16::MAX as u32)));
        let size: Size =
            wanted.map_or(LogicalSize::new(1280, 720).into(), |size| PhysicalSize::new(size.x, size.y).into());
        let attributes =
            Window::default_attributes().with_title(format!("pavesa: {}", source.name)).with_inner_size(size);
        let window = Arc::new(events.create_window(attributes).context("cannot open a window")?);

        let display = Box::new(events.owned_display_handle());
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_with_display_handle_from_env(display));
        // With no driver there is no surface either, and the adapter's message is the one that helps.
        let surface = instance.create_surface(window.clone());
        let gpu = Gpu::open(args, &instance, surface.as_ref().ok())?;
        let surface = surface.context("cannot draw to the window")?;

        let size = size_of_window(&window).max(UVec2::ONE);
        let Some(mut config) = surface.get_default_config(&gpu.adapter, size.x, size.y) else {
            bail!("{} cannot draw to this window; pick another with --adapter", gpu.adapter.get_info().name);
        };
        config.format = surface
            .get_capabilities(&gpu.adapter)
            .formats
            .into_iter()
            .find(|format| format.is_srgb())
            .unwrap_or(config.format);
        config.present_mode = wgpu::PresentMode::AutoVsync;

        let time = args.time.or(args.frames.as_ref().map(|frames| f64::from(frames.start) / args.fps)).unwrap_or(0.0);
        let renderer = Renderer::new(&gpu, args, &source.scene, size, Output::Surface(config.format), time)?;
        window.request_redraw();
        Ok(Self {
            renderer,
            surface,
            config,
            stale: true,
            gpu,
            instance,
            window,
            occluded: false,
            orbit: Orbit::default(),
            governor: (source.is_builtin && args.particles.is_none()).then(Governor::default),
            last_frame: None,
            frames_shown: 0,
        })
    }

    fn redraw(&mut self, args: &Args, source: &mut Source) -> Result<()> {
        let size = size_of_window(&self.window);
        // No redraw is asked for while nothing shows, so a minimised window costs nothing.
        if self.occluded || size.min_element() == 0 || self.window.is_minimized() == Some(true) {
            self.last_frame = None;
            return Ok(());
        }
        self.window.request_redraw();
        self.renderer.wait_for_room(&self.gpu)?;
        let Some(texture) = self.next_texture(size)? else {
            self.last_frame = None;
            return Ok(());
        };

        let now = Instant::now();
        let elapsed = self.last_frame.replace(now).map(|last| (now - last).as_secs_f32());
        let target =
            texture.texture.create_view(&wgpu::TextureViewDescriptor { label: Some("window"), ..Default::default() });
        self.renderer.frame(&self.gpu, elapsed.unwrap_or(0.0).min(LONGEST_FRAME_SECONDS), Some(&target))?;
        self.window.pre_present_notify();
        self.gpu.queue.present(texture);
        self.frames_shown += 1;
        self.keep_up(elapsed, args, source)
    }

    fn next_texture(&mut self, size: UVec2) -> Result<Option<wgpu::SurfaceTexture>> {
        use wgpu::CurrentSurfaceTexture::{Lost, Occluded, Outdated, Suboptimal, Success, Timeout, Validation};

        if std::mem::take(&mut self.stale) || size != self.renderer.canvas.size() {
            self.renderer.canvas.resize(size)?;
            (self.config.width, self.config.height) = size.into();
            self.surface.configure(&self.gpu.device, &self.config);
            self.gpu.check()?;
        }
        let current = self.surface.get_current_texture();
        self.stale = matches!(current, Suboptimal(_) | Outdated | Lost);
        match current {
            Success(texture) | Suboptimal(texture) => return Ok(Some(texture)),
            Lost => {
                self.surface = self.instance.create_surface(self.window.clone()).context("cannot draw to the window")?
            }
            Timeout | Occluded | Outdated | Validation => {}
        }
        self.gpu.check().map(|()| None)
    }

    /// Scales a built-in scene down if it stays slow.
    fn keep_up(&mut self, elapsed: Option<f32>, args: &Args, source: &mut Source) -> Result<()> {
        let before = source.scene.peak_particles();
        let Some((count, rate)) = self.governor.as_mut().and_then(|governor| governor.observe(elapsed?, before)) else {
            return Ok(());
        };
        tell(format_args!(
            "{} ran at {rate:.1} frames a second, so it is scaled down from {before:.0} to {count} particles. --particles sets the count.",
            source.name,
        ));
        self.window.set_title(&format!("pavesa: {} (scaled down to {count} particles)", source.name));
        source.scene.scale_to(count);

        let Renderer { particles, canvas, viewpoint, .. } = &self.renderer;
        let scene = pavesa::Scene { camera: *viewpoint, ..source.scene.clone() };
        self.renderer = Renderer::new(
            &self.gpu,
            args,
            &scene,
            canvas.size(),
            Output::Surface(self.config.format),
            particles.time(),
        )?;
        self.last_frame = None;
        Ok(())
    }
}

fn size_of_window(window: &Window) -> UVec2 {
    UVec2::new(window.inner_size().width, window.inner_size().height)
}
