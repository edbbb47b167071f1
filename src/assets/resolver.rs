//! Where the bytes of users' files come from.

use std::{
    fmt::Display,
    fs::File,
    io::{self, Read},
    path::{Component, Path, PathBuf},
};

/// Finds the bytes of a scene and of the files that it names, in an archive or anywhere else.
///
/// A closure from a name to `Option<Vec<u8>>` or `Option<&[u8]>` is one. Its names have `/` between folders, and no `.`
/// or `..` unless they climb out of the top one.
pub trait Resolver {
    /// `path` is a name from a file, joined to that file's folder.
    ///
    /// More than `most_bytes` will be refused, so it may stop early with [`io::ErrorKind::FileTooLarge`].
    fn read(&mut self, path: &Path, most_bytes: u64) -> io::Result<Vec<u8>>;
}

/// The resolver that is used where none is given.
#[derive(Clone, Copy, Debug, Default)]
pub struct FileSystem;

impl Resolver for FileSystem {
    fn read(&mut self, path: &Path, most_bytes: u64) -> io::Result<Vec<u8>> {
        let file = File::open(path)?;
        if file.metadata()?.len() > most_bytes {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        // A pipe has no length to ask for, so the read is capped as well.
        let mut bytes = Vec::new();
        file.take(most_bytes + 1).read_to_end(&mut bytes)?;
        Ok(bytes)
    }
}

impl<Find: FnMut(&str) -> Option<Bytes>, Bytes: Into<Vec<u8>>> Resolver for Find {
    fn read(&mut self, path: &Path, _: u64) -> io::Result<Vec<u8>> {
        let name = as_in_an_archive(path);
        let missing = || io::Error::new(io::ErrorKind::NotFound, format!("there is no file called `{name}`"));
        self(&name).map(Into::into).ok_or_else(missing)
    }
}

fn as_in_an_archive(path: &Path) -> String {
    let mut parts = Vec::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::RootDir => parts.push("".into()),
            Component::ParentDir if parts.last().is_some_and(|last| last != "..") => _ = parts.pop(),
            other => parts.push(other.as_os_str().to_string_lossy()),
        }
    }
    parts.join("/")
}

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

pub(crate) fn read(resolver: &mut dyn Resolver, path: &Path, most_bytes: u64) -> Result<Vec<u8>, FileError> {
    match resolver.read(path, most_bytes) {
        Ok(bytes) if bytes.len() as u64 <= most_bytes => Ok(bytes),
        Err(error) if error.kind() != io::ErrorKind::FileTooLarge => Err(FileError::new(path, error)),
        _ => Err(FileError::new(path, format_args!("it is over the limit of {} KiB", most_bytes >> 10))),
    }
}

/// UTF-8, or UTF-16 with a byte-order mark.
pub(crate) fn as_text(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.into_owned()
}

/// The file that `name` means inside `file`. A name written on Windows works anywhere.
pub(crate) fn beside(file: &Path, name: &str) -> PathBuf {
    file.with_file_name("").join(name.replace('\\', "/"))
}
