//! Encodes and writes finished frames on other threads, while the GPU draws the next ones.

use std::{
    sync::{Mutex, OnceLock, mpsc},
    thread,
};

use anyhow::{Result, anyhow};
use pavesa::{
    Particle,
    glam::{Mat4, UVec2, Vec3},
};

use super::{
    formats::{self, Meaning},
    outputs::{Outputs, PictureFormat},
    progress::Progress,
    sheet::{Sheet, clear_the_edges, spread_colors},
    video::Video,
};
use crate::args::Framing;

/// Frames that wait to be written may take about this much memory.
const MOST_BYTES_WAITING: f64 = 1e9;

pub enum Finished {
    Picture(Vec<u8>, Option<Depths>),
    Particles(Vec<Particle>),
}

/// A depth buffer's bytes, and the projection that drew them.
pub struct Depths(pub Vec<u8>, pub Mat4);

impl Depths {
    /// In metres along the view.
    fn distances(&self) -> Vec<f32> {
        let view_from_clip = self.1.inverse();
        let distance = |&bytes: &[u8; 4]| match f32::from_le_bytes(bytes) {
            0.0 => f32::INFINITY,
            depth => -view_from_clip.project_point3(Vec3::Z * depth).z,
        };
        self.0.as_chunks().0.iter().map(distance).collect()
    }
}

pub struct Sink<'a> {
    outputs: &'a Outputs,
    size: UVec2,
    pictures: Pictures,
    progress: &'a Progress,
}

enum Pictures {
    OneFileEach,
    Sheet(Mutex<Sheet>),
    Video(Box<Mutex<Video>>),
}

impl<'a> Sink<'a> {
    pub fn new(outputs: &'a Outputs, size: UVec2, is_transparent: bool, progress: &'a Progress) -> Result<Self> {
        let timing = &outputs.timing;
        let pictures = match &outputs.picture {
            None | Some((_, PictureFormat::Png | PictureFormat::Exr)) => Pictures::OneFileEach,
            Some((_, PictureFormat::Sheet)) => {
                let frames = vec![Vec::new(); timing.frame_count()];
                Pictures::Sheet(Mutex::new(Sheet { grid: outputs.grid, frame_size: size, frames }))
            }
            Some((file, PictureFormat::Video(format))) => {
                let video = Video::start(&file.path(timing.first_frame())?, *format, size, timing.fps, is_transparent)?;
                Pictures::Video(Box::new(Mutex::new(video)))
            }
        };
        progress.bar.tick();
        Ok(Self { outputs, size, pictures, progress })
    }

    /// Runs `make`, which hands over each frame. That waits while all the writers are busy, and fails once one has.
    pub fn fill(
        self,
        frame_bytes: f64,
        make: impl FnOnce(&dyn Fn(u32, Finished) -> Result<()>) -> Result<()>,
    ) -> Result<()> {
        let cores = thread::available_parallelism().map_or(1, usize::from);
        let in_order = matches!(self.pictures, Pictures::Video(_));
        let writers = if in_order { 1 } else { ((MOST_BYTES_WAITING / frame_bytes) as usize).clamp(1, cores) };
        let ((sender, receiver), failure) = (mpsc::sync_channel(1), OnceLock::new());
        let receiver = Mutex::new(receiver);
        let next = || receiver.lock().ok()?.recv().ok();
        let made = thread::scope(|scope| {
            for _ in 0..writers {
                scope.spawn(|| {
                    for (frame, finished) in std::iter::from_fn(next).filter(|_| failure.get().is_none()) {
                        let _ = self.write(frame, finished).map_err(|error| failure.set(error));
                    }
                });
            }
            let sender = sender;
            let failure = &failure;
            make(&move |frame, finished| match failure.get() {
                None => Ok(sender.send((frame, finished))?),
                Some(_) => Err(anyhow!("a frame could not be written")),
            })
        });
        failure.into_inner().map_or(made, Err)?;
        self.finish()
    }

    fn write(&self, frame: u32, finished: Finished) -> Result<()> {
        let counts = matches!(finished, Finished::Picture(..)) || self.outputs.picture.is_none();
        match (finished, &self.pictures) {
            (Finished::Particles(particles), _) => self.outputs.save_particles(frame, &particles)?,
            (Finished::Picture(picture, depths), Pictures::OneFileEach) => match &self.outputs.picture {
                Some((file, PictureFormat::Exr)) => {
                    formats::save_exr(&file.path(frame)?, self.size, &picture, depths.as_ref().map(Depths::distances))?;
                }
                _ => self.outputs.save_png(frame, self.size, &picture)?,
            },
            (Finished::Picture(picture, _), Pictures::Video(video)) => {
                video.lock().expect("it has one writer").add(&picture)?;
            }
            (Finished::Picture(mut picture, _), Pictures::Sheet(sheet)) => {
                if self.outputs.framing == Framing::Fit {
                    clear_the_edges(&mut picture, self.size);
                }
                spread_colors(&mut picture, self.size);
                let index = (frame - self.outputs.timing.first_frame()) as usize;
                sheet.lock().expect("no panic holds the lock").frames[index] = picture;
            }
        }
        self.progress.bar.inc(counts.into());
        Ok(())
    }

    fn finish(self) -> Result<()> {
        self.progress.bar.finish_using_style();
        match self.pictures {
            Pictures::OneFileEach => Ok(()),
            Pictures::Video(video) => video.into_inner().expect("it had one writer").finish(),
            Pictures::Sheet(sheet) => {
                save_sheet(&sheet.into_inner().expect("no panic held the lock"), self.outputs, self.progress)
            }
        }
    }
}

fn save_sheet(sheet: &Sheet, outputs: &Outputs, progress: &Progress) -> Result<()> {
    const STILL: [u8; 4] = [128, 128, 0, 255];

    let timing = &outputs.timing;
    outputs.save_png(timing.first_frame(), sheet.size(), &sheet.pixels([0; 4]))?;
    let [columns, rows] = sheet.grid.to_array();
    let [width, height] = sheet.frame_size.to_array();
    let fps = (timing.fps * 1e3).round() / 1e3;
    let looping = if timing.loops { ", and loops" } else { "" };
    progress.note(format!(
        "The sheet has {columns} columns and {rows} rows, each {width}x{height}. It plays {} frames at {fps} a second{looping}.",
        sheet.frames.len()
    ));
    if let Some(file) = &outputs.motion_vectors {
        let (vectors, strength) = sheet.motion_vectors(timing.loops);
        formats::save_png(&file.path(timing.first_frame())?, vectors.size(), &vectors.pixels(STILL), Meaning::Numbers)?;
        progress.note(format!("The motion vectors have a strength of {strength:.3}."));
    }
    Ok(())
}
