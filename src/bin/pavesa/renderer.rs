//! The frame, for the window, the benchmark and exports alike.

use std::{
    collections::VecDeque,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
};

use anyhow::Result;
use pavesa::{Camera, Canvas, GpuTimer, Output, ParticleSystem, Scene, View, glam::UVec2, scene::Viewpoint};

use crate::{
    adapter::Gpu,
    args::{Args, Raster},
};

/// With two, the CPU records one frame while the GPU draws another. More would only add input lag.
pub const FRAMES_IN_FLIGHT: usize = 2;

pub struct Renderer {
    pub particles: ParticleSystem,
    pub view: View,
    pub canvas: Canvas,
    pub viewpoint: Viewpoint,
    timer: Option<GpuTimer>,
    /// The latest submissions, from the oldest.
    submissions: VecDeque<wgpu::SubmissionIndex>,
    in_flight: Arc<AtomicUsize>,
}

impl Renderer {
    pub fn new(gpu: &Gpu, args: &Args, scene: &Scene, size: UVec2, output: Output, time: f64) -> Result<Self> {
        let canvas = Canvas::for_scene_alone(&gpu.adapter, &gpu.device, scene, size, output)?;
        gpu.check()?;
        let particles = ParticleSystem::starting_at(&gpu.device, &gpu.queue, scene, time)?;
        let mut view = particles.create_view(&gpu.device, canvas.formats());
        view.options.raster = match args.raster {
            Raster::Auto => pavesa::Raster::Auto,
            Raster::Hardware => pavesa::Raster::Hardware,
        };
        gpu.check()?;
        Ok(Self {
            particles,
            view,
            canvas,
            viewpoint: scene.camera,
            timer: None,
            submissions: VecDeque::new(),
            in_flight: Arc::default(),
        })
    }

    /// One encoder, one submit, and nothing read back.
    pub fn frame(&mut self, gpu: &Gpu, dt: f32, surface: Option<&wgpu::TextureView>) -> Result<()> {
        let Gpu { device, queue, .. } = gpu;
        let camera = Camera::from_viewpoint(&self.viewpoint, self.canvas.size());
        let mut encoder = device.create_command_encoder(&wgpu::CommandEncoderDescriptor { label: Some("frame") });

        self.particles.simulate(queue, &mut encoder, dt);
        self.canvas.clear(&mut encoder);
        self.particles.draw(queue, &mut encoder, &mut self.view, &camera, &self.canvas.targets());
        self.canvas.finish(&mut encoder, surface);

        if let Some(timer) = &self.timer {
            timer.end_frame(&mut encoder);
        }
        self.count_in_flight(queue, queue.submit([encoder.finish()]));
        gpu.check()
    }

    fn count_in_flight(&mut self, queue: &wgpu::Queue, submission: wgpu::SubmissionIndex) {
        if self.submissions.len() == FRAMES_IN_FLIGHT {
            self.submissions.pop_front();
        }
        self.submissions.push_back(submission);
        let in_flight = self.in_flight.clone();
        in_flight.fetch_add(1, Ordering::Relaxed);
        queue.on_submitted_work_done(move || _ = in_flight.fetch_sub(1, Ordering::Relaxed));
    }

    pub fn has_room(&self) -> bool {
        self.in_flight.load(Ordering::Relaxed) < FRAMES_IN_FLIGHT
    }

    /// Waits until there is room for another frame.
    pub fn wait_for_room(&self, gpu: &Gpu) -> Result<()> {
        self.wait_until_at_most(FRAMES_IN_FLIGHT - 1, gpu)
    }

    pub fn wait_until_at_most(&self, frames: usize, gpu: &Gpu) -> Result<()> {
        if self.in_flight.load(Ordering::Relaxed) > frames {
            let submission_index = self.submissions.iter().nth_back(frames).cloned();
            gpu.device.poll(wgpu::PollType::Wait { submission_index, timeout: None })?;
        }
        gpu.check()
    }

    pub fn set_timer(&mut self, timer: Option<&GpuTimer>) {
        self.particles.set_timer(timer);
        self.canvas.set_timer(timer);
        self.timer = timer.cloned();
    }
}
