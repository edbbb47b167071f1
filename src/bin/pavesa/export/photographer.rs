//! Takes an export's pictures, each of one sample or of many, and brings them back while the next are drawn.

use std::collections::VecDeque;

use anyhow::Result;
use pavesa::{Download, Film, Scene, glam::Mat4};

use super::{
    progress::Progress,
    samples::Sample,
    sink::{Depths, Finished},
};
use crate::{gpu::Gpu, pacing::FRAMES_IN_FLIGHT, renderer::Renderer};

pub struct Photographer<'a> {
    gpu: &'a Gpu,
    pub renderer: Renderer,
    /// Steps a second, with a liquid's substeps.
    step_rate: f64,
    keeps_depth: bool,
    /// With more than one sample.
    film: Option<(Film, Vec<Sample>)>,
    /// From the oldest.
    in_flight: VecDeque<(u32, Staging, wgpu::SubmissionIndex)>,
    spare: Option<Staging>,
}

struct Staging {
    color: Download,
    /// With the projection that drew it.
    depth: Option<(Download, Mat4)>,
}

impl<'a> Photographer<'a> {
    pub fn new(
        gpu: &'a Gpu,
        renderer: Renderer,
        scene: &Scene,
        samples: Vec<Sample>,
        keeps_depth: bool,
    ) -> Result<Self> {
        let film = if samples.len() > 1 { Some((renderer.canvas.create_film()?, samples)) } else { None };
        let step_rate = scene.step_rate * f64::from(scene.substeps());
        Ok(Self { gpu, renderer, step_rate, keeps_depth, film, in_flight: VecDeque::new(), spare: None })
    }

    /// The shutter opens at `time`, in a frame that lasts `seconds`.
    pub fn shoot(&mut self, frame: u32, time: f64, seconds: f64, progress: &Progress) -> Result<()> {
        let Self { gpu, renderer, step_rate, .. } = self;
        let mut staging = match self.spare.take() {
            Some(spare) => spare,
            None => Staging::new(renderer, self.keeps_depth)?,
        };
        let mut encoder = gpu.begin_frame();
        // A mean of depths would lie on no surface, so depth comes from a sharp picture.
        if self.film.is_none() || self.keeps_depth {
            draw_at(gpu, renderer, &mut encoder, time, *step_rate)?;
        }
        if let Some((depth, projection)) = &mut staging.depth {
            depth.record(&mut encoder);
            *projection = renderer.camera.clip_from_view;
        }

        if let Some((film, samples)) = &mut self.film {
            let sharp = renderer.lens;
            for sample in samples {
                progress.check()?;
                // Each sample writes the same uniforms, so it needs a submit of its own.
                gpu.submit(std::mem::replace(&mut encoder, gpu.begin_frame()))?;
                gpu.wait_for_room()?;
                renderer.lens = sample.lens;
                draw_at(gpu, renderer, &mut encoder, time + sample.delay * seconds, *step_rate)?;
                renderer.canvas.expose(&gpu.queue, &mut encoder, film);
            }
            renderer.lens = sharp;
            renderer.canvas.develop(&mut encoder, film, None);
        } else {
            renderer.canvas.finish(&mut encoder, None);
        }
        staging.color.record(&mut encoder);
        self.in_flight.push_back((frame, staging, gpu.submit(encoder)?));
        Ok(())
    }

    pub fn is_full(&self) -> bool {
        self.in_flight.len() > FRAMES_IN_FLIGHT
    }

    /// It waits for that picture.
    pub fn take_oldest(&mut self) -> Result<Option<(u32, Finished)>> {
        let Some((frame, mut staging, submission)) = self.in_flight.pop_front() else { return Ok(None) };
        let pixels = staging.color.read(submission.clone())?;
        let depths =
            staging.depth.as_mut().map(|(depth, projection)| depth.read(submission).map(|it| Depths(it, *projection)));
        let depths = depths.transpose()?;
        self.gpu.check()?;
        self.spare = Some(staging);
        Ok(Some((frame, Finished::Picture(pixels, depths))))
    }
}

impl Staging {
    fn new(renderer: &Renderer, keeps_depth: bool) -> Result<Self> {
        let depth = keeps_depth.then(|| renderer.canvas.create_depth_download()).transpose()?;
        let color = renderer.canvas.create_download().expect("a renderer has a picture");
        Ok(Self { color, depth: depth.map(|depth| (depth, Mat4::IDENTITY)) })
    }
}

/// Seeking lands on the exact time, where adding up frame times would round.
fn draw_at(
    gpu: &Gpu,
    renderer: &mut Renderer,
    encoder: &mut wgpu::CommandEncoder,
    time: f64,
    step_rate: f64,
) -> Result<()> {
    /// More than this go in submits of their own, so that none is long enough to make a driver reset the GPU.
    const MOST_STEPS_A_FRAME: f64 = 64.0;

    let steps = (time - renderer.particles.time()) * step_rate;
    if (0.0..MOST_STEPS_A_FRAME).contains(&steps) {
        renderer.particles.scene().seek(time)?;
    } else {
        renderer.particles.seek(&gpu.queue, time)?;
    }
    renderer.draw(gpu, encoder, 0.0)
}
