//! All of the window that lives on one device. If that is lost, a new session takes over the workspace.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::{Context, Result};
use egui::ViewportId;
use pavesa::glam::{UVec2, Vec2};
use winit::{
    event::WindowEvent,
    event_loop::ActiveEventLoop,
    window::{Fullscreen, Window},
};

use super::{mouse::Mouse, panels::Panels, screen::Screen, stage::Stage, workspace::Workspace};
use crate::{args::Args, gpu::Gpu};

/// How often to look in on something that is under way.
const PATIENCE: Duration = Duration::from_millis(30);
/// While a scene plays untouched, the panels are laid out only this often, and painted as they were in between.
const LAYOUT_INTERVAL: Duration = Duration::from_millis(45);
/// A CPU that stands in for a GPU would take minutes over the larger scenes' prewarm.
const PARTICLES_ON_A_CPU: u64 = 20_000;

pub struct Session {
    pub parts: Parts,
    pub gpu: Gpu,
}

pub struct Parts {
    pub stage: Stage,
    screen: Screen,
    egui: egui_winit::State,
    /// Here, and not on the stack, because egui insists that none is dropped unused.
    textures: egui::TexturesDelta,
    /// `None` once there has been input.
    layout: Option<Layout>,
    mouse: Mouse,
    window: Arc<Window>,
    title: String,
    is_full_screen: bool,
}

/// The panels, ready to paint.
struct Layout {
    shapes: Vec<egui::ClippedPrimitive>,
    pixels_per_point: f32,
    made: Instant,
    /// How soon after that they want to change by themselves.
    repaint_delay: Duration,
}

impl Session {
    pub fn new(
        events: &ActiveEventLoop,
        args: &Args,
        window: &Arc<Window>,
        workspace: &mut Workspace,
        time: f64,
    ) -> Result<Self> {
        let display = Box::new(events.owned_display_handle());
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_with_display_handle_from_env(display));
        // With no driver there is no surface either, and the adapter's message is the one that helps.
        let surface = instance.create_surface(window.clone());
        let gpu = Gpu::open(args, &instance, surface.as_ref().ok())?;
        let screen = Screen::new(&gpu, instance, window.clone(), surface.context("cannot draw to the window")?)?;

        if gpu.adapter.get_info().device_type == wgpu::DeviceType::Cpu {
            workspace.affordable.get_or_insert(PARTICLES_ON_A_CPU);
            // The default scene is promised whole, and is scaled down only once it has proved slow.
            if workspace.document.origin.name != "vortex" {
                workspace.keep_affordable();
            }
        }
        let stage = Stage::new(&gpu, args, workspace, size_of(window).max(UVec2::ONE), time)?;
        let scale = window.scale_factor() as f32;
        let side = gpu.device.limits().max_texture_dimension_2d as usize;
        let egui = egui_winit::State::new(Panels::context(), ViewportId::ROOT, window, Some(scale), None, Some(side));
        let (textures, layout, mouse, title) = Default::default();
        let is_full_screen = window.fullscreen().is_some();
        Ok(Self {
            gpu,
            parts: Parts {
                stage,
                screen,
                egui,
                textures,
                layout,
                mouse,
                window: window.clone(),
                title,
                is_full_screen,
            },
        })
    }
}

impl Parts {
    pub fn handle(&mut self, event: &WindowEvent, workspace: &mut Workspace, panels: &Panels) {
        if self.egui.on_window_event(&self.window, event).repaint {
            self.layout = None;
            self.window.request_redraw();
        }
        let context = self.egui.egui_ctx();
        let is_over_scene = |cursor: Vec2| {
            let point = egui::pos2(cursor.x, cursor.y) / context.pixels_per_point();
            let is_covered = context.layer_id_at(point).is_some_and(|layer| layer.order != egui::Order::Background);
            panels.leaves_to_the_camera(point) && !is_covered && workspace.question.is_none()
        };
        self.mouse.handle(event, &mut workspace.player, self.stage.renderer.canvas.size(), is_over_scene);
    }

    /// One frame: the scene, the inspector's reads and the panels, in one submit. Returns how soon the next is due.
    pub fn redraw(&mut self, gpu: &Gpu, workspace: &mut Workspace, panels: &mut Panels) -> Result<Option<Duration>> {
        gpu.wait_for_room()?;
        self.stage.serve(gpu, workspace);
        let is_loading = self.stage.readings.is_loading;
        let target = self.screen.next_texture(gpu, size_of(&self.window), workspace.player.vsync, is_loading)?;

        let started = Instant::now();
        let may_keep_layout = !workspace.player.is_paused && !panels.has_moving_guides();
        let is_recent = |layout: &Layout| layout.made.elapsed() < layout.repaint_delay.min(LAYOUT_INTERVAL);
        let kept = self.layout.take().filter(|layout| may_keep_layout && is_recent(layout));
        let was_kept = kept.is_some();
        let layout = kept.unwrap_or_else(|| self.lay_out(gpu, workspace, panels));
        let mut panel_time = started.elapsed();

        // Keys still work when there is nothing to draw on.
        let Some(target) = target else {
            self.stage.rest();
            return Ok(None);
        };
        self.stage.serve(gpu, workspace);
        self.stage.set_inspected(gpu, panels.is_inspecting());
        let corner = panels.scene_area.min * layout.pixels_per_point;
        let size = panels.scene_area.size() * layout.pixels_per_point;
        let size = Vec2::new(size.x, size.y).round().as_uvec2().max(UVec2::ONE);
        let stir = self.mouse.stir(&workspace.player.viewpoint, Vec2::new(corner.x, corner.y), size);

        let mut encoder = gpu.begin_frame();
        self.stage.record(gpu, workspace, &mut encoder, size, stir)?;
        self.show_picture(gpu);
        let started = Instant::now();
        let Layout { ref shapes, pixels_per_point, .. } = layout;
        if !was_kept {
            self.screen.upload(gpu, &mut encoder, shapes, &mut self.textures, pixels_per_point);
        }
        self.screen.paint(&mut encoder, &target.texture, shapes, pixels_per_point);
        panel_time += started.elapsed();
        gpu.submit(encoder)?;
        self.window.pre_present_notify();
        gpu.queue.present(target);
        self.screen.free(&mut self.textures);

        let panels_ms = &mut self.stage.readings.panels_ms;
        *panels_ms += 0.05 * (1e3 * panel_time.as_secs_f32() - *panels_ms);
        log::trace!("the panels took {panel_time:?}");
        self.dress_window(workspace);
        // The scene may have stopped in this frame, and the panels must then catch up with it.
        let for_panels = if was_kept { Duration::ZERO } else { layout.repaint_delay };
        self.layout = Some(layout);
        let is_playing = !workspace.player.is_paused || !workspace.requests.is_empty();
        let for_scene = if is_playing {
            Duration::ZERO
        } else if self.stage.is_busy() {
            PATIENCE
        } else {
            Duration::MAX
        };
        Ok(Some(for_panels.min(for_scene)))
    }

    fn lay_out(&mut self, gpu: &Gpu, workspace: &mut Workspace, panels: &mut Panels) -> Layout {
        let made = Instant::now();
        let context = self.egui.egui_ctx().clone();
        let picture = self.show_picture(gpu);
        let mut input = self.egui.take_egui_input(&self.window);
        input.predicted_dt = 0.0;
        let output = context.run_ui(input, |ui| panels.show(ui, workspace, &self.stage.readings, picture));
        self.textures.append(output.textures_delta);
        self.egui.handle_platform_output(&self.window, output.platform_output);
        Layout {
            shapes: context.tessellate(output.shapes, output.pixels_per_point),
            pixels_per_point: output.pixels_per_point,
            made,
            repaint_delay: output.viewport_output.get(&ViewportId::ROOT).map_or(Duration::MAX, |it| it.repaint_delay),
        }
    }

    fn show_picture(&mut self, gpu: &Gpu) -> egui::TextureId {
        self.screen.show_picture(gpu, self.stage.renderer.canvas.picture().expect("a renderer has a picture"))
    }

    fn dress_window(&mut self, workspace: &Workspace) {
        let title = format!("pavesa: {}", workspace.title());
        let is_full_screen = workspace.player.is_full_screen;
        if title != self.title {
            self.window.set_title(&title);
            self.title = title;
        }
        if std::mem::replace(&mut self.is_full_screen, is_full_screen) != is_full_screen {
            self.window.set_fullscreen(is_full_screen.then_some(Fullscreen::Borderless(None)));
        }
    }
}

impl Drop for Parts {
    fn drop(&mut self) {
        self.textures.clear();
    }
}

fn size_of(window: &Window) -> UVec2 {
    UVec2::new(window.inner_size().width, window.inner_size().height)
}
