//! The system's own file dialogs. The window goes on drawing while one is open.

use std::{
    path::PathBuf,
    thread,
    time::{Duration, Instant},
};

use rfd::AsyncFileDialog;
use winit::window::Window;

use super::files::{FileWish, Purpose};

pub enum Answer {
    Chosen(PathBuf),
    Cancelled,
    /// This system has no dialogs, as Linux has none without a desktop portal or zenity.
    NotShown,
}

pub fn open(window: &Window, wish: &FileWish, reply: impl FnOnce(Answer) + Send + 'static) {
    /// Nobody can cancel a dialog this soon. A missing one gives the same result, and no error.
    const TOO_SOON: Duration = Duration::from_millis(400);

    let (kind, extensions) = wish.purpose.filter();
    let dialog = AsyncFileDialog::new().set_parent(window).set_title(wish.purpose.title()).add_filter(kind, extensions);
    let dialog = dialog.set_directory(&wish.folder).set_file_name(&wish.name);
    // macOS must start it on this thread.
    let chosen: std::pin::Pin<Box<dyn Future<Output = _> + Send>> = match wish.purpose {
        Purpose::SaveAs(_) | Purpose::Export(_) => Box::pin(dialog.save_file()),
        Purpose::Open | Purpose::Asset(..) => Box::pin(dialog.pick_file()),
    };
    let opened = Instant::now();
    thread::spawn(move || {
        reply(match pollster::block_on(chosen) {
            Some(file) => Answer::Chosen(file.path().to_owned()),
            None if opened.elapsed() < TOO_SOON => Answer::NotShown,
            None => Answer::Cancelled,
        });
    });
}
