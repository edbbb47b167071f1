//! `--render` and `--dump`: pictures and particles, at exact times.

pub mod formats;
mod outputs;
mod sink;
mod video;

use std::collections::VecDeque;

use anyhow::{Result, bail};
use pavesa::{Download, Overrun, OverrunKind, Particle, ParticleSystem, Scene, scene::Color};

pub use self::outputs::Outputs;
use self::{
    outputs::PictureFormat,
    sink::{Finished, Sink},
};
use crate::{args::Args, gpu::Gpu, pacing::FRAMES_IN_FLIGHT, renderer::Renderer, source::Source, tell};

pub fn run(args: &Args, source: &Source, outputs: &Outputs) -> Result<()> {
    let scene = &Scene { background: background(args, &source.scene, outputs), ..source.scene.clone() };
    let picture_bytes =
        outputs.picture.as_ref().map_or(0.0, |_| 4.0 * args.picture_size().as_dvec2().element_product());
    let particle_bytes =
        outputs.particles.as_ref().map_or(0.0, |_| scene.peak_particles() * size_of::<Particle>() as f64);
    let mut overruns = Vec::new();
    Sink::new(args, outputs)?.fill(picture_bytes + particle_bytes, |hand_over| {
        Gpu::headless(args)?.run(|gpu| {
            let time_of = |frame| f64::from(frame) / args.fps();
            let start = outputs.frames.as_ref().map(|frames| time_of(frames.start)).or(args.time);
            let first_try = start.unwrap_or_else(|| scene.showcase_time());
            let mut export = Export::new(gpu, args, scene, outputs, first_try, hand_over)?;
            if let Some(frames) = outputs.frames.clone() {
                frames.into_iter().try_for_each(|frame| export.frame(frame, time_of(frame)))?;
                export.flush()?;
            } else {
                let time = if start.is_some() { first_try } else { export.a_time_with_particles(first_try)? };
                export.frame((time * args.fps()).round() as u32, time)?;
                export.flush()?;
                export.warn_if_empty(time)?;
            }
            overruns = export.particles().read_overruns(&gpu.queue)?;
            Ok(())
        })
    })?;
    report_overruns(&source.name, &overruns)
}

/// A cut loop is a mistake in the scene, so it fails the run. The files stay, since they may have taken hours.
pub fn report_overruns(scene_name: &str, overruns: &[Overrun]) -> Result<()> {
    for overrun in overruns {
        if overrun.kind == OverrunKind::CutLoops {
            bail!("{scene_name}: {overrun}");
        }
        tell(format_args!("warning: {scene_name}: {overrun}"));
    }
    Ok(())
}

fn background(args: &Args, scene: &Scene, outputs: &Outputs) -> Color {
    let Color(given) = scene.background;
    match outputs.picture {
        Some((_, PictureFormat::Mp4)) => Color((given.truncate() * given.w).extend(1.0)),
        _ if args.transparent => Color::rgba(0.0, 0.0, 0.0, 0.0),
        _ => scene.background,
    }
}

struct Export<'a> {
    gpu: &'a Gpu,
    subject: Subject,
    dumps: bool,
    /// Steps a second, with a liquid's substeps.
    step_rate: f64,
    /// Pictures on their way back, from the oldest.
    downloads: VecDeque<(u32, Download, wgpu::SubmissionIndex)>,
    hand_over: &'a dyn Fn(u32, Finished) -> Result<()>,
}

/// A dump alone needs nothing to draw with.
enum Subject {
    Simulated(Box<ParticleSystem>),
    Drawn(Box<Renderer>),
}

impl<'a> Export<'a> {
    fn new(
        gpu: &'a Gpu,
        args: &Args,
        scene: &Scene,
        outputs: &Outputs,
        time: f64,
        hand_over: &'a dyn Fn(u32, Finished) -> Result<()>,
    ) -> Result<Self> {
        let subject = match outputs.picture {
            Some(_) => Subject::Drawn(Box::new(Renderer::new(gpu, args, scene, args.picture_size(), time)?)),
            None => Subject::Simulated(Box::new(ParticleSystem::starting_at(&gpu.device, &gpu.queue, scene, time)?)),
        };
        let dumps = outputs.particles.is_some();
        let step_rate = scene.step_rate * f64::from(scene.substeps());
        Ok(Self { gpu, subject, dumps, step_rate, downloads: VecDeque::new(), hand_over })
    }

    fn particles(&mut self) -> &mut ParticleSystem {
        match &mut self.subject {
            Subject::Simulated(particles) => particles,
            Subject::Drawn(renderer) => &mut renderer.particles,
        }
    }

    /// Seeking lands on the exact time, where adding up frame times would round.
    fn frame(&mut self, frame: u32, time: f64) -> Result<()> {
        /// More than this go in submits of their own, so that none is long enough to make a driver reset the GPU.
        const MOST_STEPS_A_FRAME: f64 = 64.0;

        let gpu = self.gpu;
        let steps = (time - self.particles().time()) * self.step_rate;
        if matches!(self.subject, Subject::Drawn(_)) && (0.0..MOST_STEPS_A_FRAME).contains(&steps) {
            self.particles().scene().seek(time)?;
        } else {
            self.particles().seek(&gpu.queue, time)?;
        }
        let spare = if self.downloads.len() > FRAMES_IN_FLIGHT { self.finish_oldest()? } else { None };
        if let Subject::Drawn(renderer) = &mut self.subject {
            let mut download = spare.or_else(|| renderer.canvas.create_download()).expect("a renderer has a picture");
            let mut encoder = gpu.begin_frame();
            renderer.record(gpu, &mut encoder, 0.0)?;
            download.record(&mut encoder);
            self.downloads.push_back((frame, download, gpu.submit(encoder)?));
        }
        if self.dumps {
            let particles = self.particles().read_particles(&gpu.queue)?;
            gpu.check()?;
            (self.hand_over)(frame, Finished::Particles(particles))?;
        }
        Ok(())
    }

    /// Returns its staging memory, which the GPU is now done with.
    fn finish_oldest(&mut self) -> Result<Option<Download>> {
        let Some((frame, mut download, submission)) = self.downloads.pop_front() else { return Ok(None) };
        let pixels = download.read(submission)?;
        self.gpu.check()?;
        (self.hand_over)(frame, Finished::Picture(pixels))?;
        Ok(Some(download))
    }

    fn flush(&mut self) -> Result<()> {
        while self.finish_oldest()?.is_some() {}
        Ok(())
    }

    /// A scene's numbers cannot foresee that a collider kills everything early.
    fn a_time_with_particles(&mut self, first_try: f64) -> Result<f64> {
        let queue = &self.gpu.queue;
        for share in [1.0, 0.7, 0.5, 0.35, 0.2, 0.1, 0.0] {
            self.particles().seek(queue, first_try * share)?;
            if self.particles().count_alive(queue)? > 0 {
                return Ok(first_try * share);
            }
        }
        Ok(first_try)
    }

    fn warn_if_empty(&mut self, time: f64) -> Result<()> {
        let queue = &self.gpu.queue;
        if self.particles().count_alive(queue)? == 0 {
            tell(format_args!("warning: no particle is alive at time {time}"));
        } else if let Subject::Drawn(renderer) = &self.subject {
            let pixels = renderer.canvas.read_picture(queue)?;
            // Dithering moves a channel by one step.
            if pixels.iter().zip(pixels[..4].iter().cycle()).all(|(channel, first)| channel.abs_diff(*first) <= 1) {
                tell(
                    "warning: the picture is of one colour; is the camera pointing at the particles, and can they be seen?",
                );
            }
        }
        Ok(())
    }
}
