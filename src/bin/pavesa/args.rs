//! The command line.

use std::{ops::Range, path::PathBuf};

use clap::{ArgGroup, Parser, ValueEnum};
use pavesa::{DrawOptions, glam::UVec2};

/// A million GPU-driven particles: indirect draws, one submit a frame, no readback.
///
/// With no mode flag, it opens a window. Press H there for help.
#[derive(Clone, Debug, Parser)]
#[command(version, group = ArgGroup::new("report").args(["benchmark", "check"]))]
pub struct Args {
    /// A built-in scene's name, or a TOML file
    #[arg(default_value = "vortex")]
    pub scene: PathBuf,

    /// Time the scene, with no window
    #[arg(long, help_heading = "Modes")]
    pub benchmark: bool,
    /// Save a PNG or an EXR, several ("out/%04d.png" with --frames), or an MP4, MOV, WebM or GIF through ffmpeg
    #[arg(long, value_name = "FILE", help_heading = "Modes")]
    pub render: Option<PathBuf>,
    /// Save the live particles as CSV or PLY
    #[arg(long, value_name = "FILE", help_heading = "Modes")]
    pub dump: Option<PathBuf>,
    /// Validate the scene; needs no GPU
    #[arg(long, conflicts_with_all = ["render", "dump"], help_heading = "Modes")]
    pub check: bool,
    /// List the built-in scenes
    #[arg(long, exclusive = true, help_heading = "Modes")]
    pub list_scenes: bool,
    /// List the GPUs that --adapter can pick
    #[arg(long, exclusive = true, help_heading = "Modes")]
    pub list_adapters: bool,
    /// Print a JSON Schema of scene files, for an editor's completion
    #[arg(long, exclusive = true, help_heading = "Modes")]
    pub schema: bool,
    /// Print a built-in scene's TOML, as a start for your own
    #[arg(long, value_name = "NAME", exclusive = true, help_heading = "Modes")]
    pub print_scene: Option<String>,
    /// Print completions for a shell
    #[arg(long, value_name = "SHELL", exclusive = true, help_heading = "Modes")]
    pub completions: Option<clap_complete::Shell>,

    /// Give --benchmark's or --check's result as JSON
    #[arg(long, requires = "report")]
    pub json: bool,
    /// Scale the scene so that about N are alive at the peak: 250k, 1M, 1b, 1e6, 1_000_000
    #[arg(long, value_name = "N", value_parser = count, allow_negative_numbers = true)]
    pub particles: Option<u64>,
    /// Draw the particles with this glTF, GLB, OBJ, PLY or STL file, or built-in mesh (repeatable)
    #[arg(long, value_name = "FILE")]
    pub mesh: Vec<String>,
    /// Picture or window size in physical pixels [default without a window: 1920x1080, or 256x256 for each frame of a sheet]
    #[arg(long, value_name = "WxH", value_parser = size)]
    pub size: Option<UVec2>,
    /// Frames to time or render, with B excluded; a window closes after that many
    #[arg(long, value_name = "N|A..B", value_parser = frames, allow_negative_numbers = true)]
    pub frames: Option<Range<u32>>,
    /// The moment in seconds [default: one at which the scene has something to show]
    #[arg(long, value_name = "T", value_parser = time, conflicts_with = "frames", allow_negative_numbers = true)]
    pub time: Option<f64>,
    /// Frame rate of --render and --dump: frame k shows time k / F [default: 60; 50 for a GIF; for a sheet, one that fits the loop]
    #[arg(long, value_name = "F", value_parser = frame_rate, allow_negative_numbers = true)]
    pub fps: Option<f64>,
    /// Render with no background
    #[arg(long, requires = "render", conflicts_with = "benchmark")]
    pub transparent: bool,
    /// Lay the frames out as one sprite sheet [default: about square, and 64 frames of the whole effect]
    #[arg(long, value_name = "COLUMNS", value_parser = clap::value_parser!(u32).range(1..), requires = "render", conflicts_with_all = ["benchmark", "time"])]
    pub sheet: Option<Option<u32>>,
    /// Also save a sheet of motion vectors, for blending between its frames
    #[arg(long, value_name = "FILE", requires = "sheet")]
    pub motion_vectors: Option<PathBuf>,
    /// What the picture takes in [default: fit for a sheet of a scene with no [camera], and otherwise camera]
    #[arg(long, value_enum, requires = "render", conflicts_with = "benchmark")]
    pub framing: Option<Framing>,
    /// Average N pictures for each frame, over the shutter, the lens and the pixel [default: 32 if the camera has a shutter or an aperture, or else 1]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=MOST_SAMPLES), requires = "render", conflicts_with = "benchmark")]
    pub samples: Option<u32>,
    /// Give an EXR a Z channel, in metres
    #[arg(long, requires = "render", conflicts_with = "benchmark")]
    pub depth: bool,
    /// Override the scene's seed
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// Who turns particles into pixels
    #[arg(long, value_enum, default_value = "auto")]
    pub raster: Raster,
    /// Let deep stacks of large sprites be worked out at half resolution
    #[arg(long)]
    pub half_resolution: bool,
    /// Use WebGPU's default limits, and no optional feature but timestamp queries
    #[arg(long)]
    pub baseline: bool,
    /// Pick the GPU by part of its name, or by its index in --list-adapters
    #[arg(long, value_name = "TEXT")]
    pub adapter: Option<String>,
    /// Destroy the device after this many frames, to try out what a lost one does
    #[arg(long, value_name = "N", hide = true)]
    pub lose_device: Option<u64>,
}

pub const USUAL_FPS: f64 = 60.0;
/// A GIF counts hundredths of a second, and browsers play a single one as ten.
pub const FASTEST_GIF: f64 = 50.0;

pub const MOST_SAMPLES: i64 = 4096;

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum Framing {
    /// What the scene's camera sees
    Camera,
    /// From that camera, zoomed to just hold every frame
    Fit,
}

impl Args {
    pub fn draw_options(&self) -> DrawOptions {
        let mut options = DrawOptions::default();
        options.raster = self.raster.into();
        options.half_resolution = self.half_resolution;
        options
    }

    pub fn picture_size(&self) -> UVec2 {
        self.size.unwrap_or(if self.sheet.is_some() { UVec2::splat(256) } else { UVec2::new(1920, 1080) })
    }
}

#[derive(Clone, Copy, Debug, ValueEnum, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Raster {
    /// Compute takes particles that are small or thin, and deep stacks of translucent ones
    Auto,
    /// Every particle goes through indirect draws
    Hardware,
    /// Compute takes all that it can, even where it is slower: for tests
    Compute,
}

impl From<Raster> for pavesa::Raster {
    fn from(raster: Raster) -> Self {
        match raster {
            Raster::Auto => Self::Auto,
            Raster::Hardware => Self::Hardware,
            Raster::Compute => Self::Compute,
        }
    }
}

/// A mistake on the command line that clap cannot see. It exits with status 2.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct WrongCall(pub String);

pub fn count(text: &str) -> Result<u64, &'static str> {
    let text = text.to_lowercase().replace('_', "");
    let suffixed = [('k', 1e3), ('m', 1e6), ('b', 1e9)]
        .into_iter()
        .find_map(|(suffix, unit)| Some((text.strip_suffix(suffix)?, unit)));
    let (digits, unit) = suffixed.unwrap_or((&text, 1.0));
    match digits.parse::<f64>().map(|number| number * unit) {
        Ok(count) if (1.0..=1e15).contains(&count) => Ok(count.round() as u64),
        _ => Err("expected a count from 1 to 1e15, such as 250k, 1M, 1b, 1e6 or 1_000_000"),
    }
}

fn size(text: &str) -> Result<UVec2, &'static str> {
    let side = |text: &str| text.parse().ok().filter(|&pixels| pixels > 0);
    let size =
        text.split_once(['x', 'X', '×']).and_then(|(width, height)| Some(UVec2::new(side(width)?, side(height)?)));
    size.ok_or("expected a width and a height above 0, such as 1920x1080")
}

fn frames(text: &str) -> Result<Range<u32>, &'static str> {
    let (first, end) = text.split_once("..").unwrap_or(("0", text));
    match (first.parse(), end.parse()) {
        (Ok(first), Ok(end)) if first < end => Ok(first..end),
        (Ok(_), Ok(_)) => Err("that is no frames at all; in A..B, B is excluded"),
        _ => Err("expected a count such as 600, or a range such as 120..240"),
    }
}

fn time(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|time: &f64| time.is_finite() && *time >= 0.0)
        .ok_or("expected seconds from 0 up, such as 2.5")
}

fn frame_rate(text: &str) -> Result<f64, &'static str> {
    let (frames, seconds) = text.split_once('/').unwrap_or((text, "1"));
    let rate = time(frames).ok().zip(time(seconds).ok()).map(|(frames, seconds)| frames / seconds);
    rate.filter(|rate| rate.is_normal()).ok_or("expected frames a second above 0, such as 24, 29.97 or 24000/1001")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_frame_rate_can_be_a_fraction() {
        assert_eq!(frame_rate("24000/1001"), Ok(24000.0 / 1001.0));
        assert!(["0", "1/0", "0/1", "1/", "-24"].into_iter().all(|text| frame_rate(text).is_err()));
    }

    #[test]
    fn counts_take_every_documented_form() {
        for (text, expected) in
            [("250k", 250_000), ("1.5M", 1_500_000), ("1b", 1_000_000_000), ("1e6", 1_000_000), ("1_000", 1000)]
        {
            assert_eq!(count(text), Ok(expected));
        }
        for text in ["", "0", "-5", "k", "nan", "inf", "1,000", "1e99"] {
            assert!(count(text).is_err(), "{text}");
        }
    }
}
