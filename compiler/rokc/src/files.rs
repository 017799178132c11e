//! Writes files whole or not at all, and leaves no temporary file, even when interrupted.

use std::fs::{self, Permissions};
use std::io::{self, Read, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::interrupts;
use crate::reporter::{Outcome, Stop};

/// Before the user's mask is applied.
pub const EXECUTABLE: u32 = 0o777;
pub const PLAIN: u32 = 0o666;
const PRIVATE: u32 = 0o600;

/// A folder that is removed with all that it holds.
pub struct Scratch(tempfile::TempDir);

impl Scratch {
    pub fn new() -> Outcome<Self> {
        let mut leftovers = interrupts::postpone();
        let folder = tempfile::Builder::new().prefix("rokc-").tempdir();
        let folder = folder.map_err(Stop::cannot("make a folder in", &std::env::temp_dir()))?;
        leftovers.folders.push(folder.path().into());
        Ok(Self(folder))
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    /// A path that no other file here has, and that gives a process its proper name.
    pub fn executable(&self, name: &str) -> Outcome<PathBuf> {
        let folder = self.path().join("bin");
        let _interrupts_wait = interrupts::postpone();
        fs::create_dir_all(&folder).map_err(Stop::cannot("make", &folder))?;
        Ok(folder.join(name))
    }
}

/// Makes the folders that `path` needs.
pub fn write(path: &Path, contents: &[u8], mode: u32) -> Outcome {
    let written = match fs::metadata(path) {
        // A device or a pipe cannot be replaced.
        Ok(existing) if !existing.is_file() => fs::write(path, contents),
        Ok(_) => fs::canonicalize(path).and_then(|real| replace(&real, contents, mode)),
        Err(_) => replace(path, contents, mode),
    };
    written.map_err(Stop::cannot("write", path))
}

/// Like [`write`], but never writes through a symbolic link.
pub fn replace(path: &Path, contents: &[u8], mode: u32) -> io::Result<()> {
    make_folder(folder_of(path))?;
    let _interrupts_wait = interrupts::postpone();
    filled_file_beside(path, contents, mode)?.persist(path).map(drop).map_err(|failure| failure.error)
}

/// With its parents.
pub fn make_folder(folder: &Path) -> io::Result<()> {
    fs::create_dir_all(folder).map_err(|error| match folder.ancestors().find(|above| above.is_file()) {
        Some(file) => io::Error::other(format!("`{}` is a file, not a folder", file.display())),
        None => error,
    })
}

/// Replaces a file of the user's, which keeps its owner, its permissions and its other names.
pub fn rewrite(path: &Path, contents: &[u8]) -> Outcome {
    let rewritten = fs::canonicalize(path).and_then(|real| {
        // Opening it refuses a file that is read-only.
        let mut original = fs::OpenOptions::new().write(true).open(&real)?;
        let status = original.metadata()?;
        let _interrupts_wait = interrupts::postpone();
        let copy = filled_file_beside(&real, contents, PRIVATE)?;
        copy.as_file().sync_all()?;
        if status.nlink() == 1 && fchown(&copy, Some(status.uid()), Some(status.gid())).is_ok() {
            copy.as_file().set_permissions(status.permissions())?;
            return copy.persist(real).map(drop).map_err(|failure| failure.error);
        }
        // The copy has shown that the contents fit, and gives its space back.
        drop(copy);
        original.write_all(contents).and_then(|()| original.set_len(contents.len() as u64))
    });
    rewritten.map_err(Stop::cannot("write", path))
}

fn filled_file_beside(path: &Path, contents: &[u8], mode: u32) -> io::Result<NamedTempFile> {
    let file = tempfile::Builder::new()
        .prefix(".rokc-")
        .permissions(Permissions::from_mode(mode))
        .tempfile_in(folder_of(path));
    // These errors would name the temporary file, which means nothing to the user.
    let mut file = file.map_err(|error| error.kind())?;
    file.write_all(contents).map_err(|error| error.kind())?;
    Ok(file)
}

/// Whether it is a file itself, and no link to one.
pub fn is_regular(path: &Path) -> bool {
    path.symlink_metadata().is_ok_and(|status| status.is_file())
}

/// Waits until no other build holds the folder, and holds it until the result is dropped.
pub fn lock(folder: &Path) -> Option<fs::File> {
    fs::File::open(folder).ok().filter(|folder| folder.lock().is_ok())
}

pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."))
}

pub fn read(path: &Path) -> Outcome<Vec<u8>> {
    fs::read(path).map_err(Stop::cannot("read", path))
}

pub fn read_standard_input() -> Outcome<Vec<u8>> {
    let mut bytes = Vec::new();
    io::stdin().read_to_end(&mut bytes).map_err(Stop::cannot("read", Path::new("standard input")))?;
    Ok(bytes)
}

pub fn is_standard_stream(path: &Path) -> bool {
    path == Path::new("-")
}
