//! Reads users' files, within a limit on their size.

use std::{
    fmt::Display,
    fs::File,
    io::Read,
    path::{Path, PathBuf},
};

/// Why a file could not be used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("cannot read {}: {cause}", path.display())]
#[non_exhaustive]
pub struct FileError {
    /// The file.
    pub path: PathBuf,
    /// What is wrong with it.
    pub cause: String,
}

impl FileError {
    pub(crate) fn new(path: &Path, cause: impl Display) -> Self {
        Self { path: path.to_owned(), cause: cause.to_string() }
    }
}

pub(crate) fn read(path: &Path, most_bytes: u64) -> Result<Vec<u8>, FileError> {
    let fail = |cause| FileError::new(path, cause);
    let file = File::open(path).map_err(fail)?;
    let mut bytes = Vec::new();
    // A pipe has no length to ask for, so the read is capped as well.
    let length = file.metadata().map_err(fail)?.len();
    if length > most_bytes || file.take(most_bytes + 1).read_to_end(&mut bytes).map_err(fail)? as u64 > most_bytes {
        return Err(FileError::new(path, format_args!("it is over the limit of {} KiB", most_bytes >> 10)));
    }
    Ok(bytes)
}

/// UTF-8, or UTF-16 with a byte-order mark.
pub(crate) fn read_text(path: &Path, most_bytes: u64) -> Result<String, FileError> {
    Ok(encoding_rs::UTF_8.decode(&read(path, most_bytes)?).0.into_owned())
}

/// The file that `name` means inside `file`. A name written on Windows works anywhere.
pub(crate) fn beside(file: &Path, name: &str) -> PathBuf {
    file.with_file_name("").join(name.replace('\\', "/"))
}
