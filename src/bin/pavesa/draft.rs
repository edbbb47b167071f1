//! Replaces a file atomically: it is written beside its final name and then renamed, so a failure leaves what was there.

use std::{
    fs,
    io::{self, BufWriter, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use tempfile::NamedTempFile;

use crate::interrupt::OnInterrupt;

/// It is removed unless it is [finished](Self::finish).
pub struct Draft {
    file: NamedTempFile,
    target: PathBuf,
    _on_interrupt: OnInterrupt,
}

impl Draft {
    pub fn new(path: &Path) -> io::Result<Self> {
        // Through a link, it is the file that is replaced and not the link.
        let target = path.canonicalize().or_else(|_| std::path::absolute(path))?;
        let folder = target.parent().unwrap_or(&target);
        let existing = fs::metadata(&target).ok();
        if let Some(existing) = &existing {
            // A rename would go through where a write must not.
            if !existing.is_file() || existing.permissions().readonly() {
                return Err(io::Error::other(if existing.is_file() { "it is read-only" } else { "it is not a file" }));
            }
        }
        fs::create_dir_all(folder)?;
        let (file, _on_interrupt) = OnInterrupt::guard(|| {
            // Not `tempfile_in`, which would make the result private to its owner.
            let file = tempfile::Builder::new().prefix(".pavesa-").make_in(folder, |it| fs::File::create_new(it))?;
            let path = file.path().to_owned();
            io::Result::Ok((file, Box::new(move || drop(fs::remove_file(&path))) as _))
        })?;
        existing.into_iter().try_for_each(|existing| file.as_file().set_permissions(existing.permissions()))?;
        Ok(Self { file, target, _on_interrupt })
    }

    /// Absolute.
    pub fn path(&self) -> &Path {
        self.file.path()
    }

    pub fn finish(self) -> io::Result<()> {
        self.file.as_file().sync_all()?;
        self.file.persist(&self.target)?;
        Ok(())
    }

    /// Writes `bytes` and finishes, without waiting for the disk. That outlives the program, but not a power cut.
    pub fn finish_quickly(mut self, bytes: &[u8]) -> io::Result<()> {
        self.file.write_all(bytes)?;
        self.file.persist(&self.target)?;
        Ok(())
    }
}

pub fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}

pub fn replace(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let attempt = || {
        let draft = Draft::new(path)?;
        let mut writer = BufWriter::with_capacity(1 << 20, draft.file.as_file());
        write(&mut writer)?;
        writer.into_inner()?;
        draft.finish()
    };
    attempt().with_context(|| cannot_write(path))
}
