//! What an export tells whoever waits for it, and their way to stop it.

use std::sync::{
    Mutex, PoisonError,
    atomic::{AtomicBool, Ordering},
};

use anyhow::{Result, ensure};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::tell;

pub struct Progress {
    /// It counts frames.
    pub bar: ProgressBar,
    is_cancelled: AtomicBool,
    notes: Mutex<Vec<String>>,
}

#[derive(Debug, thiserror::Error)]
#[error("the export was cancelled")]
pub struct Cancelled;

impl Progress {
    /// If it `is_shown`, that is only on a terminal, and for more than one frame.
    pub fn new(frames: usize, is_shown: bool) -> Self {
        let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} frames, {per_sec:.1}, {eta} left");
        let bar = if is_shown && frames > 1 { ProgressBar::no_length() } else { ProgressBar::hidden() };
        let bar = bar.with_style(style.expect("the template is valid")).with_finish(ProgressFinish::AndClear);
        bar.set_length(frames as u64);
        Self { bar, is_cancelled: AtomicBool::new(false), notes: Mutex::default() }
    }

    pub fn cancel(&self) {
        self.is_cancelled.store(true, Ordering::Relaxed);
    }

    pub fn check(&self) -> Result<()> {
        ensure!(!self.is_cancelled.load(Ordering::Relaxed), Cancelled);
        Ok(())
    }

    /// It goes to standard error too.
    pub fn note(&self, text: String) {
        self.bar.suspend(|| tell(&text));
        self.notes.lock().unwrap_or_else(PoisonError::into_inner).push(text);
    }

    pub fn notes(&self) -> Vec<String> {
        self.notes.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }
}
