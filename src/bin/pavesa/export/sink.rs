//! Encodes and writes finished frames on other threads, while the GPU draws the next ones.

use std::{
    sync::{Mutex, OnceLock, mpsc},
    thread,
};

use anyhow::{Result, anyhow};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use pavesa::{Particle, glam::UVec2};

use super::{
    outputs::{Outputs, PictureFormat},
    video::Video,
};
use crate::{args::Args, tell};

/// Frames that wait to be written may take about this much memory.
const MOST_BYTES_WAITING: f64 = 1e9;

pub enum Finished {
    Picture(Vec<u8>),
    Particles(Vec<Particle>),
}

pub struct Sink<'a> {
    outputs: &'a Outputs,
    size: UVec2,
    first_frame: u32,
    pictures: Pictures,
    progress: ProgressBar,
}

enum Pictures {
    OneFileEach,
    Sheet { grid: UVec2, pixels: Mutex<Vec<u8>> },
    Video(Box<Mutex<Video>>),
}

impl<'a> Sink<'a> {
    pub fn new(args: &Args, outputs: &'a Outputs) -> Result<Self> {
        let size = args.picture_size();
        let frames = outputs.frames.clone().unwrap_or(0..1);
        let pictures = match outputs.picture {
            None | Some((_, PictureFormat::Png)) => Pictures::OneFileEach,
            Some((_, PictureFormat::Sheet(grid))) => {
                Pictures::Sheet { grid, pixels: Mutex::new(vec![0; 4 * (grid * size).element_product() as usize]) }
            }
            Some((ref file, format)) => Pictures::Video(Box::new(Mutex::new(Video::start(
                &file.path(frames.start)?,
                format,
                size,
                args.fps(),
            )?))),
        };
        // It shows only on a terminal.
        let progress = if frames.len() > 1 { ProgressBar::new(frames.len() as u64) } else { ProgressBar::hidden() };
        let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} frames, {per_sec:.1}, {eta} left")?;
        let progress = progress.with_style(style).with_finish(ProgressFinish::AndClear);
        progress.tick();
        Ok(Self { outputs, size, first_frame: frames.start, pictures, progress })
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
        let counts = matches!(finished, Finished::Picture(_)) || self.outputs.picture.is_none();
        match (finished, &self.pictures) {
            (Finished::Particles(particles), _) => self.outputs.save_particles(frame, &particles)?,
            (Finished::Picture(picture), Pictures::OneFileEach) => self.outputs.save_png(frame, self.size, &picture)?,
            (Finished::Picture(picture), Pictures::Video(video)) => {
                video.lock().expect("it has one writer").add(&picture)?
            }
            (Finished::Picture(picture), Pictures::Sheet { grid, pixels }) => {
                let index = (frame - self.first_frame) as usize;
                let columns = grid.x as usize;
                let row_bytes = 4 * self.size.x as usize;
                let mut sheet = pixels.lock().expect("no panic holds the lock");
                let first = index / columns * columns * self.size.y as usize + index % columns;
                let rows = sheet.chunks_mut(row_bytes).skip(first).step_by(columns);
                rows.zip(picture.chunks(row_bytes)).for_each(|(row, source)| row.copy_from_slice(source));
            }
        }
        self.progress.inc(counts.into());
        Ok(())
    }

    fn finish(self) -> Result<()> {
        drop(self.progress);
        match self.pictures {
            Pictures::OneFileEach => Ok(()),
            Pictures::Video(video) => video.into_inner().expect("it had one writer").finish(),
            Pictures::Sheet { grid, pixels } => {
                self.outputs.save_png(self.first_frame, grid * self.size, &pixels.into_inner()?)?;
                tell(format_args!(
                    "The sheet has {} columns and {} rows, each {}x{}.",
                    grid.x, grid.y, self.size.x, self.size.y
                ));
                Ok(())
            }
        }
    }
}
