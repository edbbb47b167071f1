//! `--render` and `--dump`: pictures and particles, at exact times.

use std::{
    io::{self, Write},
    path::PathBuf,
};

use anyhow::Result;
use pavesa::{Canvas, Output, Particle, ParticleSystem};

use crate::{adapter::Gpu, args::Args, output::OutputFile, renderer::Renderer, source::Source, tell};

/// The files that the command line asks for.
pub struct Outputs {
    picture: Option<OutputFile>,
    particles: Option<OutputFile>,
}

impl Outputs {
    pub fn new(args: &Args) -> Result<Self> {
        let several = !args.benchmark && args.frames.as_ref().is_some_and(|frames| frames.len() > 1);
        let file = |path, extension| OutputFile::new(path, extension, several);
        Ok(Self {
            picture: args.render.as_deref().map(|path| file(path, "png")).transpose()?,
            particles: args.dump.as_deref().map(|path| file(path, "csv")).transpose()?,
        })
    }

    /// Refuses to write over any of these.
    pub fn sparing(mut self, inputs: &[PathBuf]) -> Result<Self> {
        [&mut self.picture, &mut self.particles].into_iter().flatten().try_for_each(|file| file.spare(inputs))?;
        Ok(self)
    }

    pub fn are_wanted(&self) -> bool {
        self.picture.is_some() || self.particles.is_some()
    }

    pub fn save_picture(&self, gpu: &Gpu, canvas: &Canvas, frame: u32) -> Result<()> {
        let Some(file) = &self.picture else { return Ok(()) };
        let pixels = canvas.read_picture(&gpu.queue)?;
        gpu.check()?;
        file.replace(frame, |writer| {
            let mut encoder = png::Encoder::new(writer, canvas.size().x, canvas.size().y);
            encoder.set_color(png::ColorType::Rgba);
            encoder.set_source_srgb(png::SrgbRenderingIntent::Perceptual);
            encoder.set_compression(png::Compression::Fast);
            let mut writer = encoder.write_header()?;
            writer.write_image_data(&pixels)?;
            Ok(writer.finish()?)
        })
    }

    pub fn save_particles(&self, gpu: &Gpu, system: &ParticleSystem, frame: u32) -> Result<()> {
        let Some(file) = &self.particles else { return Ok(()) };
        let particles = system.read_particles(&gpu.queue)?;
        gpu.check()?;
        file.replace(frame, |writer| write_csv(writer, &particles))
    }
}

pub fn run(args: &Args, source: &Source, outputs: &Outputs) -> Result<()> {
    let gpu = Gpu::headless(args)?;
    let scene = &source.scene;
    let time_of = |frame| f64::from(frame) / args.fps;
    let start = args.frames.as_ref().map(|frames| time_of(frames.start)).or(args.time);
    let first_try = start.unwrap_or_else(|| scene.showcase_time());
    let mut subject = match outputs.picture {
        Some(_) => {
            Subject::Drawn(Box::new(Renderer::new(&gpu, args, scene, args.picture_size(), Output::Picture, first_try)?))
        }
        None => Subject::Simulated(Box::new(ParticleSystem::starting_at(&gpu.device, &gpu.queue, scene, first_try)?)),
    };

    let Some(frames) = args.frames.clone() else {
        let time =
            if start.is_some() { first_try } else { a_time_with_particles(&gpu, subject.particles(), first_try)? };
        subject.save(&gpu, outputs, time, (time * args.fps).round() as u32)?;
        return subject.warn_if_empty(&gpu, time);
    };
    frames.into_iter().try_for_each(|frame| subject.save(&gpu, outputs, time_of(frame), frame))
}

/// A scene's numbers cannot foresee that a collider kills everything early.
fn a_time_with_particles(gpu: &Gpu, particles: &mut ParticleSystem, first_try: f64) -> Result<f64> {
    for share in [1.0, 0.7, 0.5, 0.35, 0.2, 0.1, 0.0] {
        particles.seek(&gpu.queue, first_try * share)?;
        if particles.count_alive(&gpu.queue)? > 0 {
            return Ok(first_try * share);
        }
    }
    Ok(first_try)
}

/// A dump alone needs nothing to draw with.
enum Subject {
    Simulated(Box<ParticleSystem>),
    Drawn(Box<Renderer>),
}

impl Subject {
    fn particles(&mut self) -> &mut ParticleSystem {
        match self {
            Self::Simulated(particles) => particles,
            Self::Drawn(renderer) => &mut renderer.particles,
        }
    }

    fn save(&mut self, gpu: &Gpu, outputs: &Outputs, time: f64, frame: u32) -> Result<()> {
        // Seeking lands on the exact time, where adding up frame times would round.
        self.particles().seek(&gpu.queue, time)?;
        if let Self::Drawn(renderer) = self {
            renderer.frame(gpu, 0.0, None)?;
            outputs.save_picture(gpu, &renderer.canvas, frame)?;
        }
        outputs.save_particles(gpu, self.particles(), frame)
    }

    fn warn_if_empty(&mut self, gpu: &Gpu, time: f64) -> Result<()> {
        if self.particles().count_alive(&gpu.queue)? == 0 {
            tell(format_args!("warning: no particle is alive at time {time}"));
        } else if let Self::Drawn(renderer) = self {
            let pixels = renderer.canvas.read_picture(&gpu.queue)?;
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

fn write_csv(writer: &mut dyn Write, particles: &[Particle]) -> io::Result<()> {
    writeln!(writer, "emitter,id,x,y,z,vx,vy,vz,age,lifetime,size,r,g,b,a")?;
    for Particle { emitter, id, position, velocity, age, lifetime, size, color, .. } in particles {
        let ([x, y, z], [vx, vy, vz], [r, g, b, a]) = (position.to_array(), velocity.to_array(), color.0.to_array());
        writeln!(writer, "{emitter},{id},{x},{y},{z},{vx},{vy},{vz},{age},{lifetime},{size},{r},{g},{b},{a}")?;
    }
    Ok(())
}
