//! Videos, by piping frames to ffmpeg. No shell is involved.

use std::{
    ffi::OsString,
    fs::File,
    io::{self, Read, Seek, Write},
    path::{Path, PathBuf},
    process::{Child, ChildStdin, Command, Stdio},
    sync::{Arc, Mutex, PoisonError},
};

use anyhow::{Context, Result, anyhow, bail};
use pavesa::glam::UVec2;

use super::outputs::VideoFormat;
use crate::{
    args::FASTEST_GIF,
    draft::{Draft, cannot_write},
    interrupt::OnInterrupt,
};

const NO_FFMPEG: &str = "videos and GIFs need ffmpeg, which is not on the PATH. Install it (on Debian or Ubuntu, `sudo apt \
    install ffmpeg`), or render PNGs: --render \"out/%04d.png\"";

/// ffmpeg's options for the output.
fn encoding(format: VideoFormat, fps: f64, is_transparent: bool) -> String {
    // Players must be told the colours. From version 9, ffmpeg takes that from the frames, and before it from the options.
    const IN_FRAMES: &str = "setparams=range=tv:colorspace=bt709:color_primaries=bt709:color_trc=iec61966-2-1";
    const IN_OPTIONS: &str = "-color_range tv -colorspace bt709 -color_primaries bt709 -color_trc iec61966-2-1";

    let yuv = |layout: &str| {
        let alpha = if is_transparent { "a" } else { "" };
        format!("scale=out_color_matrix=bt709:out_range=tv,format=yuv{alpha}{layout},{IN_FRAMES} {IN_OPTIONS}")
    };
    match format {
        // H.264 in 4:2:0 needs even sides.
        VideoFormat::Mp4 => {
            format!(
                "-vf pad=ceil(iw/2)*2:ceil(ih/2)*2,{} -c:v libx264 -crf 18 -movflags +faststart -f mp4",
                yuv("420p")
            )
        }
        VideoFormat::ProRes => {
            format!("-vf {} -c:v prores_ks -profile:v 4444 -vendor apl0 -movflags +write_colr -f mov", yuv("444p10le"))
        }
        VideoFormat::WebM => {
            format!("-vf {} -c:v libvpx-vp9 -crf 20 -b:v 0 -row-mt 1 -cpu-used 3 -f webm", yuv("420p"))
        }
        // A palette for each frame, since one for all would have ffmpeg hold every frame in memory.
        VideoFormat::Gif => {
            let thinned = if fps > FASTEST_GIF { format!("fps={FASTEST_GIF}:eof_action=pass,") } else { String::new() };
            format!(
                "-vf {thinned}split[a][b];[a]palettegen=stats_mode=single[p];[b][p]paletteuse=new=1:dither=bayer -f gif"
            )
        }
    }
}

pub struct Video {
    frames: Option<ChildStdin>,
    ffmpeg: Ffmpeg,
    _on_interrupt: OnInterrupt,
    messages: File,
    draft: Draft,
    path: PathBuf,
}

/// Dropping it ends the process, before its draft is removed.
struct Ffmpeg(Arc<Mutex<Child>>);

impl Drop for Ffmpeg {
    fn drop(&mut self) {
        let mut child = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let _ = child.kill().and_then(|()| child.wait());
    }
}

impl Video {
    pub fn start(path: &Path, format: VideoFormat, size: UVec2, fps: f64, is_transparent: bool) -> Result<Self> {
        let draft = Draft::new(path).with_context(|| cannot_write(path))?;
        let messages = tempfile::tempfile().context("cannot make a file for ffmpeg's messages")?;
        let mut target = OsString::from("file:");
        target.push(draft.path());

        let mut command = Command::new("ffmpeg");
        let input = format!(
            "-v error -xerror -y -f rawvideo -pix_fmt rgba -s {}x{} -framerate {fps} -i pipe:0",
            size.x, size.y
        );
        command.args(input.split(' ')).args(encoding(format, fps, is_transparent).split(' ')).arg(target);
        command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(messages.try_clone()?);
        let started = OnInterrupt::guard(|| {
            let mut child = command.spawn()?;
            let frames = child.stdin.take();
            let child = Arc::new(Mutex::new(child));
            let mut for_interrupt = Some(Ffmpeg(child.clone()));
            io::Result::Ok(((frames, Ffmpeg(child)), Box::new(move || drop(for_interrupt.take())) as _))
        });
        let ((frames, ffmpeg), _on_interrupt) = started.map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => anyhow!(NO_FFMPEG),
            _ => anyhow!("cannot start ffmpeg: {error}"),
        })?;
        Ok(Self { frames, ffmpeg, _on_interrupt, messages, draft, path: path.to_owned() })
    }

    pub fn add(&mut self, pixels: &[u8]) -> Result<()> {
        if self.frames.as_mut().is_none_or(|frames| frames.write_all(pixels).is_err()) {
            self.wait()?;
            bail!("{}: ffmpeg stopped before the last frame", cannot_write(&self.path));
        }
        Ok(())
    }

    pub fn finish(mut self) -> Result<()> {
        self.wait()?;
        self.draft.finish().with_context(|| cannot_write(&self.path))
    }

    fn wait(&mut self) -> Result<()> {
        self.frames = None;
        let status = loop {
            // Not `wait`, which would hold the lock that an interruption needs.
            if let Some(status) = self.ffmpeg.0.lock().unwrap_or_else(PoisonError::into_inner).try_wait()? {
                break status;
            }
            std::thread::sleep(std::time::Duration::from_millis(5));
        };
        let mut said = Vec::new();
        self.messages.rewind().and_then(|()| self.messages.read_to_end(&mut said))?;
        // Some versions report a full disk, and still end with status 0.
        if !status.success() || !said.is_empty() {
            bail!("{}: ffmpeg failed ({status})\n{}", cannot_write(&self.path), String::from_utf8_lossy(&said).trim());
        }
        Ok(())
    }
}
