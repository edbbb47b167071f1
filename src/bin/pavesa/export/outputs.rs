//! The files that the command line asks for.

use std::{
    ops::Range,
    path::{Path, PathBuf},
};

use anyhow::Result;
use pavesa::{Particle, Scene, glam::UVec2, scene::Viewpoint};

use super::{
    formats::{self, Meaning},
    timing::Timing,
};
use crate::{
    args::{Args, Framing, WrongCall},
    draft,
};

/// The most that GPUs take as one texture.
const LONGEST_SHEET_SIDE: u64 = 16_384;

pub struct Outputs {
    pub picture: Option<(OutputFile, PictureFormat)>,
    pub motion_vectors: Option<OutputFile>,
    pub particles: Option<(OutputFile, ParticleFormat)>,
    pub timing: Timing,
    pub framing: Framing,
    /// A sheet's columns and rows.
    pub grid: UVec2,
}

#[derive(Clone, Copy, PartialEq)]
pub enum PictureFormat {
    Png,
    Exr,
    Sheet,
    Video(VideoFormat),
}

#[derive(Clone, Copy, PartialEq)]
pub enum VideoFormat {
    Mp4,
    ProRes,
    WebM,
    Gif,
}

#[derive(Clone, Copy)]
pub enum ParticleFormat {
    Csv,
    Ply,
}

impl Outputs {
    /// It refuses to write over any of `inputs`.
    pub fn new(args: &Args, scene: &Scene, inputs: &[PathBuf]) -> Result<Self, WrongCall> {
        let picture = args.render.as_deref().map(|path| picture_format(args, path)).transpose()?;
        let timing = Timing::new(args, scene, picture);
        let inputs: Vec<PathBuf> = inputs.iter().filter_map(|input| input.canonicalize().ok()).collect();
        let file = |path: &Path, has_one_frame: bool| {
            let sequence = timing.frames.as_ref().filter(|_| has_one_frame && !args.benchmark);
            let file = OutputFile::new(path, sequence, &inputs)?;
            file.path(timing.first_frame()).map(|_| file)
        };

        let picture =
            args.render.as_deref().zip(picture).map(|(path, format)| {
                Ok((file(path, matches!(format, PictureFormat::Png | PictureFormat::Exr))?, format))
            });
        let particles = args.dump.as_deref().map(|path| {
            let format = format_of(path, &[("csv", ParticleFormat::Csv), ("ply", ParticleFormat::Ply)])?;
            Ok((file(path, true)?, format))
        });
        let motion_vectors = args.motion_vectors.as_deref().map(|path| {
            format_of(path, &[("png", ())])?;
            if args
                .render
                .as_deref()
                .is_some_and(|sheet| std::path::absolute(sheet).ok() == std::path::absolute(path).ok())
            {
                return Err(WrongCall("--motion-vectors needs a file of its own, and not the sheet's".to_owned()));
            }
            file(path, false)
        });
        let grid = args.sheet.map(|columns| sheet_grid(columns, timing.frame_count() as u32, args.picture_size()));
        Ok(Self {
            picture: picture.transpose()?,
            motion_vectors: motion_vectors.transpose()?,
            particles: particles.transpose()?,
            grid: grid.transpose()?.unwrap_or(UVec2::ONE),
            timing,
            framing: args.framing.unwrap_or(usual_framing(args, scene)),
        })
    }

    pub fn picture_format(&self) -> Option<PictureFormat> {
        self.picture.as_ref().map(|(_, format)| *format)
    }

    pub fn would_replace(&self) -> bool {
        let frames = self.timing.frames.clone().unwrap_or(0..1);
        let mut files = self.picture.iter().map(|(file, _)| file).chain(&self.motion_vectors);
        files.any(|file| file.exists_for_any(frames.clone()))
    }

    pub fn are_wanted(&self) -> bool {
        self.picture.is_some() || self.particles.is_some()
    }

    pub fn save_png(&self, frame: u32, size: UVec2, pixels: &[u8]) -> Result<()> {
        let Some((file, _)) = &self.picture else { return Ok(()) };
        formats::save_png(&file.path(frame)?, size, pixels, Meaning::Srgb)
    }

    pub fn save_particles(&self, frame: u32, particles: &[Particle]) -> Result<()> {
        let Some((file, format)) = &self.particles else { return Ok(()) };
        draft::replace(&file.path(frame)?, |writer| match format {
            ParticleFormat::Csv => formats::write_csv(writer, particles),
            ParticleFormat::Ply => formats::write_ply(writer, particles),
        })
    }
}

/// A camera that someone has aimed is kept.
fn usual_framing(args: &Args, scene: &Scene) -> Framing {
    let Viewpoint { position, target, fov, orthographic, .. } = Viewpoint::default();
    let is_aimed = scene.camera != Viewpoint { position, target, fov, orthographic, ..scene.camera }
        || !scene.camera_path.path.is_empty();
    if args.sheet.is_some() && !is_aimed { Framing::Fit } else { Framing::Camera }
}

fn picture_format(args: &Args, path: &Path) -> Result<PictureFormat, WrongCall> {
    use PictureFormat::{Exr, Png, Sheet, Video};

    let known = [
        ("png", Png),
        ("exr", Exr),
        ("mp4", Video(VideoFormat::Mp4)),
        ("mov", Video(VideoFormat::ProRes)),
        ("webm", Video(VideoFormat::WebM)),
        ("gif", Video(VideoFormat::Gif)),
    ];
    let format = format_of(path, &known)?;
    let mistakes = [
        (args.benchmark && format != Png, "--benchmark saves only a PNG"),
        (args.sheet.is_some() && format != Png, "a sprite sheet must be a PNG"),
        (args.depth && format != Exr, "--depth needs an EXR"),
        (args.time.is_some() && matches!(format, Video(_)), "a video takes --frames A..B, not --time"),
        (
            args.transparent && format == Video(VideoFormat::Mp4),
            "MP4 cannot be transparent; render a .mov, a .webm or PNGs",
        ),
    ];
    match mistakes.into_iter().find(|(is_made, _)| *is_made) {
        Some((_, mistake)) => Err(WrongCall(mistake.to_owned())),
        None if args.sheet.is_some() => Ok(Sheet),
        None => Ok(format),
    }
}

fn format_of<T: Copy>(path: &Path, known: &[(&str, T)]) -> Result<T, WrongCall> {
    let found =
        known.iter().find(|(extension, _)| path.extension().is_some_and(|it| it.eq_ignore_ascii_case(extension)));
    found.map(|(_, format)| *format).ok_or_else(|| {
        let endings: Vec<_> = known.iter().map(|(extension, _)| format!(".{extension}")).collect();
        WrongCall(format!(
            "cannot tell what to write to {}: the name must end in {}",
            path.display(),
            endings.join(" or ")
        ))
    })
}

fn sheet_grid(columns: Option<u32>, frames: u32, each: UVec2) -> Result<UVec2, WrongCall> {
    let columns = columns.unwrap_or(f64::from(frames).sqrt().ceil() as u32).min(frames);
    let grid = UVec2::new(columns, frames.div_ceil(columns));
    let size = grid.as_u64vec2() * each.as_u64vec2();
    if size.max_element() > LONGEST_SHEET_SIDE {
        return Err(WrongCall(format!(
            "the sheet would be {}x{}, and the limit is {LONGEST_SHEET_SIDE} a side; use fewer --frames or a smaller --size",
            size.x, size.y
        )));
    }
    Ok(grid)
}

/// One file, or one for each frame.
pub struct OutputFile {
    path: PathBuf,
    is_sequence: bool,
    inputs: Vec<PathBuf>,
}

impl OutputFile {
    fn new(path: &Path, sequence: Option<&Range<u32>>, inputs: &[PathBuf]) -> Result<Self, WrongCall> {
        if sequence.is_some_and(|frames| frames.len() > 1) && numbered(path, 0).is_none() {
            let shown = path.display();
            let extension = path.extension().unwrap_or_default().display();
            return Err(WrongCall(format!(
                "several frames need a pattern such as out/%04d.{extension}, and {shown} has none"
            )));
        }
        Ok(Self { path: path.to_owned(), is_sequence: sequence.is_some(), inputs: inputs.to_vec() })
    }

    /// The window asks this often, so of a long sequence it looks for only some frames, evenly spaced.
    fn exists_for_any(&self, frames: Range<u32>) -> bool {
        const MOST_LOOKS: usize = 500;

        let apart = if self.is_sequence { frames.len().div_ceil(MOST_LOOKS) } else { frames.len() };
        frames.step_by(apart.max(1)).any(|frame| self.name_for(frame).exists() && self.path(frame).is_ok())
    }

    fn name_for(&self, frame: u32) -> PathBuf {
        numbered(&self.path, frame).filter(|_| self.is_sequence).unwrap_or_else(|| self.path.clone())
    }

    pub fn path(&self, frame: u32) -> Result<PathBuf, WrongCall> {
        let path = self.name_for(frame);
        if path.canonicalize().is_ok_and(|real| self.inputs.contains(&real)) {
            let shown = path.display();
            return Err(WrongCall(format!(
                "{shown} is the scene itself, or a file that it reads; name another output"
            )));
        }
        Ok(path)
    }
}

/// The path with the last `%d`, `%4d` or `%04d` in its file's name filled in, if it has one.
fn numbered(path: &Path, frame: u32) -> Option<PathBuf> {
    let name = path.file_name()?.to_str()?;
    name.rmatch_indices('%').find_map(|(start, _)| {
        let (digits, rest) = name[start + 1..].split_once('d')?;
        let width: u8 = match digits.as_bytes() {
            [] => 0,
            [_] | [b'0', ..] => digits.parse().ok()?,
            // Such as the `%20` that stands for a space in `my%20dog`.
            _ => return None,
        };
        Some(path.with_file_name(format!("{}{frame:0width$}{rest}", &name[..start], width = width.into())))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_number_pattern_is_filled_in() {
        assert_eq!(numbered(Path::new("100%/a%04d.png"), 12), Some("100%/a0012.png".into()));
        assert_eq!(numbered(Path::new("%d.png"), 120), Some("120.png".into()));
        assert_eq!(numbered(Path::new("50% done.png"), 1), None);
        assert_eq!(numbered(Path::new("100%done/my%20dog.png"), 1), None);
        assert_eq!(numbered(Path::new("a%d/my%20dog%3d.png"), 7), Some("a%d/my%20dog007.png".into()));
    }
}
