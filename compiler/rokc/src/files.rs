//! Writes files whole or not at all, and leaves no temporary file, even when interrupted.

use std::fs::{self, Permissions};
use std::io::{self, Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use crate::interrupts;
use crate::reporter::{Outcome, Stop};

/// Before the user's mask is applied.
pub const EXECUTABLE: u32 = 0o777;
pub const PLAIN: u32 = 0o666;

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

fn replace(path: &Path, contents: &[u8], mode: u32) -> io::Result<()> {
    let folder = folder_of(path);
    fs::create_dir_all(folder)?;
    let _interrupts_wait = interrupts::postpone();
    let file = tempfile::Builder::new()
        .prefix(".rokc-")
        .permissions(Permissions::from_mode(mode))
        .tempfile_in(folder);
    // These errors would name the temporary file, which means nothing to the user.
    let mut file = file.map_err(|error| error.kind())?;
    file.write_all(contents).map_err(|error| error.kind())?;
    file.persist(path).map(drop).map_err(|failure| failure.error)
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
