//! Particles inside an eframe app, in eframe's own submit: `cargo run --release --example eframe_app`
//!
//! They are drawn on a canvas, for its bloom and tone mapping, and egui shows that as an image.

use std::{error::Error, sync::Mutex};

use eframe::{egui, egui_wgpu, wgpu};
use pavesa::{Camera, Canvas, Output, ParticleSystem, Scene, View, glam::UVec2};

const SCENE: &str = "
    camera = { position = [0, 3, 12], target = [0, 2, 0] }

    [[emitter]]
    name = 'sparks'
    rate = 8000
    direction = [0, 1, 0]
    spread = 20
    speed = { min = 4, max = 9 }
    size = 0.03
    color = { over_life = [[4, 2, 0.5, 1], [1, 0.1, 0, 0]] }
    blend = 'add'

    [[force]]
    type = 'gravity'";

struct Effect {
    scene: Scene,
    particles: ParticleSystem,
    view: View,
    canvas: Canvas,
}

struct App {
    effect: std::sync::Arc<Mutex<Effect>>,
    picture: egui::TextureId,
    speed: f32,
}

/// egui runs this with its encoder, before its own render pass.
struct Step(std::sync::Arc<Mutex<Effect>>, f32);

impl egui_wgpu::CallbackTrait for Step {
    fn prepare(
        &self,
        _: &wgpu::Device,
        queue: &wgpu::Queue,
        _: &egui_wgpu::ScreenDescriptor,
        encoder: &mut wgpu::CommandEncoder,
        _: &mut egui_wgpu::CallbackResources,
    ) -> Vec<wgpu::CommandBuffer> {
        let Effect { scene, particles, view, canvas } = &mut *self.0.lock().unwrap();
        particles.simulate(queue, encoder, self.1);
        canvas.clear(encoder);
        particles.draw(queue, encoder, view, &Camera::from_viewpoint(&scene.camera, canvas.size()), &canvas.targets());
        canvas.finish(encoder, None);
        Vec::new()
    }

    fn paint(&self, _: egui::PaintCallbackInfo, _: &mut wgpu::RenderPass<'static>, _: &egui_wgpu::CallbackResources) {}
}

fn picture_of(canvas: &Canvas) -> wgpu::TextureView {
    canvas.picture().expect("its output is a picture").create_view(&Default::default())
}

impl App {
    fn new(gpu: &egui_wgpu::RenderState) -> Result<Self, Box<dyn Error + Send + Sync>> {
        let scene = Scene::from_toml(SCENE, "sparks")?.scene;
        let canvas = Canvas::for_scene_alone(&gpu.adapter, &gpu.device, &scene, UVec2::ONE, Output::Picture)?;
        let particles = ParticleSystem::new(&gpu.device, &gpu.queue, &scene)?;
        let view = particles.create_view(&gpu.device, canvas.formats());
        let picture =
            gpu.renderer.write().register_native_texture(&gpu.device, &picture_of(&canvas), Default::default());
        Ok(Self { effect: Mutex::new(Effect { scene, particles, view, canvas }).into(), picture, speed: 1.0 })
    }
}

impl eframe::App for App {
    fn ui(&mut self, ui: &mut egui::Ui, frame: &mut eframe::Frame) {
        let (mut effect, gpu) = (self.effect.lock().unwrap(), frame.wgpu_render_state().expect("eframe is on wgpu"));
        egui::Panel::left("controls").show(ui, |ui| {
            ui.add(egui::Slider::new(&mut self.speed, 0.0..=2.0).text("speed"));
            if ui.button("Burst").clicked() {
                effect.particles.scene().burst("sparks", 20_000).expect("there is room");
            }
        });

        let area = ui.available_rect_before_wrap();
        let size = UVec2::from(<[f32; 2]>::from(area.size() * ui.pixels_per_point()).map(|side| side.round() as u32));
        if size != effect.canvas.size() && effect.canvas.resize(size).is_ok() {
            let (mut renderer, view) = (gpu.renderer.write(), picture_of(&effect.canvas));
            renderer.update_egui_texture_from_wgpu_texture(&gpu.device, &view, Default::default(), self.picture);
        }
        let dt = self.speed * ui.input(|input| input.stable_dt).min(0.1);
        ui.painter().add(egui_wgpu::Callback::new_paint_callback(area, Step(self.effect.clone(), dt)));
        egui::Image::new((self.picture, area.size())).paint_at(ui, area);
        ui.request_repaint();
    }
}

fn main() -> eframe::Result {
    let create = |context: &eframe::CreationContext| -> Result<Box<dyn eframe::App>, _> {
        Ok(Box::new(App::new(context.wgpu_render_state.as_ref().expect("eframe is on wgpu"))?))
    };
    eframe::run_native("eframe_app", eframe::NativeOptions::default(), Box::new(create))
}
