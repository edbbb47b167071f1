//! Which frames an export has, and at what rate.

use std::ops::Range;

use pavesa::Scene;

use super::outputs::{PictureFormat, VideoFormat};
use crate::args::{Args, FASTEST_GIF, USUAL_FPS};

const VIDEO_SECONDS: f64 = 5.0;
const SHEET_FRAMES: u32 = 64;
/// For a sheet of a scene that neither loops nor ends.
const SHEET_FPS: f64 = 30.0;

pub struct Timing {
    /// `None` for one moment.
    pub frames: Option<Range<u32>>,
    pub fps: f64,
    /// Whether the first frame follows on from the last.
    pub loops: bool,
}

impl Timing {
    pub fn new(args: &Args, scene: &Scene, format: Option<PictureFormat>) -> Self {
        let period = scene.loop_seconds.map(|seconds| (seconds * scene.step_rate).round().max(1.0) / scene.step_rate);
        let frames_in = |seconds: f64, fps: f64| 0..((seconds * fps).round() as u32).max(1);
        let usual_fps = if format == Some(PictureFormat::Video(VideoFormat::Gif)) { FASTEST_GIF } else { USUAL_FPS };
        let fps = args.fps.unwrap_or(usual_fps);

        let (frames, fps) = match (format, args.frames.clone(), args.fps) {
            (Some(PictureFormat::Sheet), Some(frames), None) => {
                let fps = period.map_or(fps, |period| frames.len() as f64 / period);
                (Some(frames), fps)
            }
            (Some(PictureFormat::Sheet), None, given) => match (period.or(scene.end_time()), given) {
                (Some(seconds), Some(fps)) => (Some(frames_in(seconds, fps)), fps),
                (Some(seconds), None) => (Some(0..SHEET_FRAMES), f64::from(SHEET_FRAMES) / seconds),
                (None, _) => {
                    let fps = given.unwrap_or(SHEET_FPS);
                    let first = ((scene.showcase_time() * fps) as u32).min(u32::MAX - SHEET_FRAMES);
                    (Some(first..first + SHEET_FRAMES), fps)
                }
            },
            (Some(PictureFormat::Video(_)), None, _) => (Some(frames_in(period.unwrap_or(VIDEO_SECONDS), fps)), fps),
            (_, frames, _) => (frames, fps),
        };
        let seconds = frames.as_ref().map_or(0.0, |frames| frames.len() as f64 / fps);
        Self { frames, fps, loops: period.is_some_and(|period| (seconds - period).abs() < 0.5 / fps) }
    }

    pub fn time_of(&self, frame: u32) -> f64 {
        f64::from(frame) / self.fps
    }

    pub fn frame_count(&self) -> usize {
        self.frames.as_ref().map_or(1, Range::len)
    }

    pub fn first_frame(&self) -> u32 {
        self.frames.as_ref().map_or(0, |frames| frames.start)
    }
}
