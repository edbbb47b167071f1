//! `--render` and `--dump`: pictures and particles, at exact times.

use std::{
    io::{self, Write},
    ops::Range,
    path::PathBuf,
};

use anyhow::Result;
use pavesa::{Canvas, Output, Particle, ParticleSystem};

use crate::{adapter::Gpu, args::Args, output::OutputFile, renderer::Renderer, source::Source};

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
    let only_time = args.time.unwrap_or_else(|| scene.showcase_time());
    let nearest_frame = ((only_time * args.fps).round() as u32).min(u32::MAX - 1);
    let frames: Range<u32> = args.frames.clone().unwrap_or(nearest_frame..nearest_frame + 1);
    let time_of = |frame| if args.frames.is_some() { f64::from(frame) / args.fps } else { only_time };

    if outputs.picture.is_none() {
        let mut particles = ParticleSystem::starting_at(&gpu.device, &gpu.queue, scene, time_of(frames.start))?;
        return frames.into_iter().try_for_each(|frame| {
            particles.seek(&gpu.queue, time_of(frame))?;
            outputs.save_particles(&gpu, &particles, frame)
        });
    }
    let mut renderer = Renderer::new(&gpu, args, scene, args.picture_size(), Output::Picture, time_of(frames.start))?;
    for frame in frames {
        // Seeking lands on the exact time, where adding up frame times would round.
        renderer.particles.seek(&gpu.queue, time_of(frame))?;
        renderer.frame(&gpu, 0.0, None)?;
        outputs.save_picture(&gpu, &renderer.canvas, frame)?;
        outputs.save_particles(&gpu, &renderer.particles, frame)?;
    }
    Ok(())
}

fn write_csv(writer: &mut dyn Write, particles: &[Particle]) -> io::Result<()> {
    writeln!(writer, "emitter,id,x,y,z,vx,vy,vz,age,lifetime,size,r,g,b,a")?;
    for Particle { emitter, id, position, velocity, age, lifetime, size, color, .. } in particles {
        let ([x, y, z], [vx, vy, vz], [r, g, b, a]) = (position.to_array(), velocity.to_array(), color.0.to_array());
        writeln!(writer, "{emitter},{id},{x},{y},{z},{vx},{vy},{vz},{age},{lifetime},{size},{r},{g},{b},{a}")?;
    }
    Ok(())
}
