//! Names output files, and replaces them atomically.

use std::{
    fs,
    io::{self, BufWriter, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};

use crate::args::WrongCall;

/// One file, or one for each frame.
pub struct OutputFile {
    path: PathBuf,
    inputs: Vec<PathBuf>,
}

impl OutputFile {
    pub fn new(path: &Path, extension: &str, several: bool) -> Result<Self, WrongCall> {
        let shown = path.display();
        if !path.extension().is_some_and(|given| given.eq_ignore_ascii_case(extension)) {
            return Err(WrongCall(format!("cannot tell what to write to {shown}: the name must end in .{extension}")));
        }
        if several && numbered(path, 0).is_none() {
            return Err(WrongCall(format!(
                "several frames need a pattern such as out/%04d.{extension}, and {shown} has none"
            )));
        }
        Ok(Self { path: path.to_owned(), inputs: Vec::new() })
    }

    pub fn spare(&mut self, inputs: &[PathBuf]) -> Result<(), WrongCall> {
        self.inputs = inputs.iter().filter_map(|input| input.canonicalize().ok()).collect();
        self.refuse_input(&self.path)
    }

    fn refuse_input(&self, path: &Path) -> Result<(), WrongCall> {
        match path.canonicalize() {
            Ok(real) if self.inputs.contains(&real) => Err(WrongCall(format!(
                "{} is the scene itself, or a file that it reads; name another output",
                path.display()
            ))),
            _ => Ok(()),
        }
    }

    /// Writes beside the file and then renames, so that a failure leaves what was there.
    pub fn replace(&self, frame: u32, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        let path = numbered(&self.path, frame).unwrap_or_else(|| self.path.clone());
        self.refuse_input(&path)?;
        replace(&path, write).with_context(|| format!("cannot write {}", path.display()))
    }
}

fn replace(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    // Through a link, it is the file that is replaced and not the link.
    let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    let folder = path.parent().unwrap_or(&path);
    fs::create_dir_all(folder)?;
    // Not `tempfile_in`, which would make the result private to its owner.
    let mut draft = tempfile::Builder::new().prefix(".pavesa-").make_in(folder, |draft| fs::File::create_new(draft))?;
    if let Ok(existing) = fs::metadata(&path) {
        draft.as_file().set_permissions(existing.permissions())?;
    }
    let mut writer = BufWriter::new(draft.as_file_mut());
    write(&mut writer)?;
    writer.into_inner()?.sync_all()?;
    draft.persist(&path)?;
    Ok(())
}

/// The path with its first `%d` or `%04d` filled in, if it has one.
fn numbered(path: &Path, frame: u32) -> Option<PathBuf> {
    let text = path.to_str()?;
    text.match_indices('%').find_map(|(start, _)| {
        let (digits, rest) = text[start + 1..].split_once('d')?;
        let width: u8 = if digits.is_empty() { 0 } else { digits.parse().ok()? };
        Some(format!("{}{frame:0width$}{rest}", &text[..start], width = width.into()).into())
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
    }
}
