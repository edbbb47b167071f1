//! The frame, for the window, the benchmark and exports alike.

use anyhow::Result;
use pavesa::{Camera, Canvas, GpuTimer, Output, ParticleSystem, Scene, View, glam::UVec2, scene::Viewpoint};

use crate::{args::Args, gpu::Gpu, lens::Lens};

pub struct Renderer {
    pub particles: ParticleSystem,
    pub view: View,
    pub canvas: Canvas,
    pub camera: Camera,
    /// A second camera, to look at what the first has culled.
    pub onlooker: Option<Camera>,
    /// Whether it looks through the scene's own camera, wherever that goes.
    pub rides: bool,
    pub lens: Lens,
    timer: Option<GpuTimer>,
}

impl Renderer {
    pub fn new(gpu: &Gpu, args: &Args, scene: &Scene, size: UVec2, time: f64) -> Result<Self> {
        Self::with_output(gpu, args, scene, size, time, Output::Picture)
    }

    pub fn with_output(gpu: &Gpu, args: &Args, scene: &Scene, size: UVec2, time: f64, output: Output) -> Result<Self> {
        let new_canvas = if args.depth { Canvas::new } else { Canvas::for_scene_alone };
        // The canvas comes first, so that a picture that is too large fails before a long prewarm.
        let canvas = new_canvas(&gpu.adapter, &gpu.device, scene, size, output)?;
        gpu.check()?;
        let starting = ParticleSystem::start(&gpu.device, &gpu.queue, scene)?;
        let mut view = starting.create_view(&gpu.device, canvas.formats());
        view.options = args.draw_options();
        starting.expect_draw(&mut view, &canvas.targets());
        gpu.check()?;
        let particles = starting.finish(&gpu.queue, time)?;
        gpu.check()?;
        let mut renderer = Self {
            particles,
            view,
            canvas,
            camera: Camera::from_viewpoint(&scene.camera, size),
            onlooker: None,
            rides: true,
            lens: Lens::default(),
            timer: None,
        };
        renderer.look(&scene.camera_at(time), None);
        Ok(renderer)
    }

    /// The whole frame, in one encoder. Nothing is read back.
    pub fn record(&mut self, gpu: &Gpu, encoder: &mut wgpu::CommandEncoder, dt: f32) -> Result<()> {
        self.draw(gpu, encoder, dt)?;
        self.canvas.finish(encoder, None);
        self.timer.iter().for_each(|timer| timer.end_frame(encoder));
        Ok(())
    }

    /// All of that but the post-processing.
    pub fn draw(&mut self, Gpu { queue, .. }: &Gpu, encoder: &mut wgpu::CommandEncoder, dt: f32) -> Result<()> {
        self.particles.simulate(queue, encoder, dt);
        if self.rides {
            self.look(&self.particles.viewpoint(), None);
        }
        let Self { particles, view, canvas, camera, .. } = self;
        canvas.clear(encoder);
        particles.draw(queue, encoder, view, camera, &canvas.targets());
        if let Some(onlooker) = &self.onlooker {
            canvas.clear(encoder);
            particles.draw_again(queue, encoder, view, onlooker, &canvas.targets());
        }
        Ok(view.check()?)
    }

    /// A frame with nothing else in its submit.
    pub fn frame(&mut self, gpu: &Gpu, dt: f32) -> Result<()> {
        let mut encoder = gpu.begin_frame();
        self.record(gpu, &mut encoder, dt)?;
        gpu.submit(encoder).map(drop)
    }

    /// Culls for `frozen`, if there is one.
    pub fn look(&mut self, viewpoint: &Viewpoint, frozen: Option<&Viewpoint>) {
        // Far from the origin, a camera's matrix is precise only if it is measured from somewhere near.
        let origin = (viewpoint.position / 64.0).trunc() * 64.0;
        self.view.origin = origin;
        let camera = |it: &Viewpoint| {
            let nearby = Viewpoint { position: it.position - origin, target: it.target - origin, ..*it };
            self.lens.camera(Camera::from_viewpoint(&nearby, self.canvas.size()), it)
        };
        (self.camera, self.onlooker) = (camera(frozen.unwrap_or(viewpoint)), frozen.map(|_| camera(viewpoint)));
    }

    /// Has the canvas and the view follow a scene that the particles have taken on.
    pub fn follow(&mut self, gpu: &Gpu, scene: &Scene) -> Result<()> {
        let formats = self.canvas.formats();
        let options = self.view.options;
        let origin = self.view.origin;
        self.canvas.edit(scene)?;
        if self.canvas.formats() != formats {
            self.view = self.particles.create_view(&gpu.device, self.canvas.formats());
            self.view.options = options;
            self.view.origin = origin;
        }
        self.set_timer(self.timer.clone());
        Ok(())
    }

    pub fn timer(&self) -> Option<&GpuTimer> {
        self.timer.as_ref()
    }

    pub fn set_timer(&mut self, timer: Option<GpuTimer>) {
        self.particles.set_timer(timer.as_ref());
        self.canvas.set_timer(timer.as_ref());
        self.timer = timer;
    }
}
