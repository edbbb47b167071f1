//! `--render` and `--dump`: pictures and particles, at exact times. The window exports through this too.

mod flow;
pub mod formats;
mod framing;
mod outputs;
mod photographer;
mod progress;
mod samples;
mod sheet;
mod sink;
mod timing;
mod video;

use anyhow::{Result, bail};
use pavesa::{Output, Overrun, OverrunKind, Particle, ParticleSystem, Scene, scene::Color};

pub use self::{
    outputs::Outputs,
    progress::{Cancelled, Progress},
    samples::default_samples,
};
use self::{
    outputs::{PictureFormat, VideoFormat},
    photographer::Photographer,
    sink::{Finished, Sink},
};
use crate::{
    args::{Args, Framing},
    gpu::Gpu,
    lens::Crop,
    renderer::Renderer,
};

type HandOver<'a> = &'a dyn Fn(u32, Finished) -> Result<()>;

/// `name` is the scene's, for messages.
pub fn run(args: &Args, name: &str, scene: &Scene, outputs: &Outputs, progress: &Progress) -> Result<()> {
    let scene = &Scene { background: background(args, scene, outputs), ..scene.clone() };
    let pixel_bytes = match outputs.picture_format() {
        None => 0.0,
        // With depth, and the copies that encoding makes.
        Some(PictureFormat::Exr) => 32.0,
        Some(_) => 4.0,
    };
    let picture_bytes = pixel_bytes * args.picture_size().as_dvec2().element_product();
    let particle_bytes =
        outputs.particles.as_ref().map_or(0.0, |_| scene.peak_particles() * size_of::<Particle>() as f64);

    let mut overruns = Vec::new();
    let sink = Sink::new(outputs, args.picture_size(), scene.background.0.w < 1.0, progress)?;
    sink.fill(picture_bytes + particle_bytes, |hand_over| {
        Gpu::headless(args)?.run(|gpu| {
            let timing = &outputs.timing;
            let mut start = timing.frames.as_ref().map(|frames| timing.time_of(frames.start)).or(args.time);
            // The crop must be for the moment that is then drawn.
            if start.is_none() && outputs.framing == Framing::Fit {
                let mut particles = ParticleSystem::new(&gpu.device, &gpu.queue, scene)?;
                start = Some(a_time_with_particles(&mut particles, &gpu.queue, scene.showcase_time())?);
            }
            let first_try = start.unwrap_or_else(|| scene.showcase_time());
            let subject = Subject::new(gpu, args, scene, outputs, first_try, progress)?;
            let mut export = Export { gpu, subject, outputs, progress, hand_over };
            if let Some(frames) = timing.frames.clone() {
                frames.into_iter().try_for_each(|frame| export.frame(frame, timing.time_of(frame)))?;
                export.flush()?;
            } else {
                let time = match start {
                    Some(time) => time,
                    None => a_time_with_particles(export.particles(), &gpu.queue, first_try)?,
                };
                export.frame((time * timing.fps).round() as u32, time)?;
                export.flush()?;
                export.warn_if_empty(time)?;
            }
            overruns = export.particles().read_overruns(&gpu.queue)?;
            Ok(())
        })
    })?;
    report_overruns(name, &overruns, |warning| progress.note(warning))
}

/// A cut loop is a mistake in the scene, so it fails the run. The files stay, since they may have taken hours.
pub fn report_overruns(scene_name: &str, overruns: &[Overrun], warn: impl Fn(String)) -> Result<()> {
    let mistake = overruns.iter().position(|overrun| overrun.kind == OverrunKind::CutLoops);
    for (_, overrun) in overruns.iter().enumerate().filter(|(index, _)| Some(*index) != mistake) {
        warn(format!("warning: {scene_name}: {overrun}"));
    }
    if let Some(index) = mistake {
        bail!("{scene_name}: {}", overruns[index]);
    }
    Ok(())
}

/// A scene's numbers cannot foresee that a collider kills everything early.
fn a_time_with_particles(particles: &mut ParticleSystem, queue: &wgpu::Queue, first_try: f64) -> Result<f64> {
    for share in [1.0, 0.7, 0.5, 0.35, 0.2, 0.1, 0.0] {
        particles.seek(queue, first_try * share)?;
        if particles.count_alive(queue)? > 0 {
            return Ok(first_try * share);
        }
    }
    Ok(first_try)
}

fn background(args: &Args, scene: &Scene, outputs: &Outputs) -> Color {
    let Color(given) = scene.background;
    match outputs.picture_format() {
        Some(PictureFormat::Video(VideoFormat::Mp4)) => Color((given.truncate() * given.w).extend(1.0)),
        _ if args.transparent => Color::rgba(0.0, 0.0, 0.0, 0.0),
        _ => scene.background,
    }
}

/// A dump alone needs nothing to draw with.
enum Subject<'a> {
    Simulated(Box<ParticleSystem>),
    Drawn(Box<Photographer<'a>>),
}

impl<'a> Subject<'a> {
    fn new(
        gpu: &'a Gpu,
        args: &Args,
        scene: &Scene,
        outputs: &Outputs,
        time: f64,
        progress: &Progress,
    ) -> Result<Self> {
        let Some(format) = outputs.picture_format() else {
            return Ok(Self::Simulated(Box::new(ParticleSystem::starting_at(&gpu.device, &gpu.queue, scene, time)?)));
        };
        let crop = choose_crop(gpu, args, scene, outputs, time, progress)?;
        let output = if format == PictureFormat::Exr { Output::Linear } else { Output::Picture };
        let mut renderer = Renderer::with_output(gpu, args, scene, args.picture_size(), time, output)?;
        renderer.lens.crop = crop;
        let count = args.samples.unwrap_or_else(|| default_samples(&scene.camera));
        let samples = samples::samples(count, &scene.camera, crop);
        Ok(Self::Drawn(Box::new(Photographer::new(gpu, renderer, scene, samples, args.depth)?)))
    }
}

/// `time` is that of the first frame.
fn choose_crop(
    gpu: &Gpu,
    args: &Args,
    scene: &Scene,
    outputs: &Outputs,
    time: f64,
    progress: &Progress,
) -> Result<Crop> {
    if outputs.framing == Framing::Camera {
        return Ok(Crop::default());
    }
    let timing = &outputs.timing;
    let times = timing.frames.clone().map_or(vec![time], |frames| frames.map(|frame| timing.time_of(frame)).collect());
    let fitted = framing::fit(gpu, args, scene, &times, progress)?;
    if fitted.is_none() {
        progress.note(
            "warning: the effect has no edge to frame it by, so the camera's own view is kept. \
            Make any floor a holdout, and take away any sky"
                .to_owned(),
        );
    }
    Ok(fitted.unwrap_or_default())
}

struct Export<'a> {
    gpu: &'a Gpu,
    subject: Subject<'a>,
    outputs: &'a Outputs,
    progress: &'a Progress,
    hand_over: HandOver<'a>,
}

impl Export<'_> {
    fn particles(&mut self) -> &mut ParticleSystem {
        match &mut self.subject {
            Subject::Simulated(particles) => particles,
            Subject::Drawn(photographer) => &mut photographer.renderer.particles,
        }
    }

    fn frame(&mut self, frame: u32, time: f64) -> Result<()> {
        let gpu = self.gpu;
        self.progress.check()?;
        if self.outputs.particles.is_some() {
            self.particles().seek(&gpu.queue, time)?;
            let particles = self.particles().read_particles(&gpu.queue)?;
            gpu.check()?;
            (self.hand_over)(frame, Finished::Particles(particles))?;
        }
        if let Subject::Drawn(photographer) = &mut self.subject {
            if photographer.is_full()
                && let Some((frame, picture)) = photographer.take_oldest()?
            {
                (self.hand_over)(frame, picture)?;
            }
            photographer.shoot(frame, time, self.outputs.timing.fps.recip(), self.progress)?;
        }
        Ok(())
    }

    fn flush(&mut self) -> Result<()> {
        while let Subject::Drawn(photographer) = &mut self.subject
            && let Some((frame, picture)) = photographer.take_oldest()?
        {
            (self.hand_over)(frame, picture)?;
        }
        Ok(())
    }

    fn warn_if_empty(&mut self, time: f64) -> Result<()> {
        let queue = &self.gpu.queue;
        if self.particles().count_alive(queue)? == 0 {
            self.progress.note(format!("warning: no particle is alive at time {time}"));
        } else if let Subject::Drawn(photographer) = &self.subject {
            let pixels = photographer.renderer.canvas.read_picture(queue)?;
            // Two pixels of bytes, or one of half floats. Dithering moves a channel by one step.
            let first = pixels.iter().take(8).cycle();
            if pixels.iter().zip(first).all(|(channel, first)| channel.abs_diff(*first) <= 1) {
                let doubt = "is the camera pointing at the particles, and can they be seen?";
                self.progress.note(format!("warning: the picture is of one colour; {doubt}"));
            }
        }
        Ok(())
    }
}
