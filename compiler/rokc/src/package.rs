//! Finds the package that a command's path means, and reads its sources.

use std::io;
use std::path::{Component, Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use indexmap::IndexMap;
use rok_diagnostics::{Diagnostic, Severity};
use rok_project::{FileSystem, LIBRARY_ROOT, PROGRAM_ROOT, Package};

use crate::cli::Location;
use crate::fingerprint::{Stamp, hash};
use crate::reporter::{Outcome, Stop};
use crate::{codes, files};

/// The disk, with a record of what was read from it.
#[derive(Default)]
pub struct Sources {
    /// The root file, where it came through a pipe, which can be read only once.
    piped: Option<(PathBuf, Vec<u8>)>,
    stamps: Mutex<IndexMap<PathBuf, Option<u64>>>,
}

impl Sources {
    fn piped(path: &Path, text: Vec<u8>) -> Self {
        Self { piped: Some((path.into(), text)), ..Self::default() }
    }

    pub fn is_piped(&self) -> bool {
        self.piped.is_some()
    }

    /// Every path that has been read or tried, as it first was.
    pub fn stamps(&self) -> Vec<Stamp> {
        self.stamps.lock().unwrap_or_else(PoisonError::into_inner).clone().into_iter().collect()
    }
}

impl FileSystem for Sources {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        if let Some((_, text)) = self.piped.as_ref().filter(|(root, _)| root == path) {
            return Ok(text.clone());
        }
        let contents = std::fs::read(path);
        let mut stamps = self.stamps.lock().unwrap_or_else(PoisonError::into_inner);
        stamps.entry(path.into()).or_insert_with(|| contents.as_ref().ok().map(hash));
        contents
    }
}

pub fn find(location: &Location) -> Outcome<(Package, Sources)> {
    let (mut package, sources) = at(location.path.as_deref().unwrap_or(Path::new(".")))?;
    if let Some(target) = location.target_dir.as_ref().filter(|target| !target.is_empty()) {
        package.target = target.into();
    }
    Ok((package, sources))
}

fn at(path: &Path) -> Outcome<(Package, Sources)> {
    if files::is_standard_stream(path) {
        let root = Path::new("<stdin>");
        let sources = Sources::piped(root, files::read_standard_input()?);
        return Ok((Package { name: "main".into(), ..Package::anonymous(root) }, sources));
    }
    let kind = path.metadata().map_err(Stop::cannot("read", path))?;
    if !kind.is_dir() && !kind.is_file() {
        return Ok((Package::anonymous(path), Sources::piped(path, files::read(path)?)));
    }
    let folder = if kind.is_dir() { path } else { files::folder_of(path) };
    let real = folder.canonicalize().map_err(Stop::cannot("read", path))?;
    let found = match kind.is_dir() {
        true => Some(Package::at_or_above(&real).ok_or_else(|| no_package(path))?),
        false => Package::containing(&real, &["src"]),
    };
    let here = std::env::current_dir().unwrap_or_default();
    Ok((found.map_or_else(|| Package::anonymous(path), |it| it.relative_to(&here)), Sources::default()))
}

/// The name and the place, for a line of progress.
pub fn description(package: &Package) -> String {
    let place = package.program.as_ref().filter(|_| package.is_anonymous).unwrap_or(&package.folder);
    let is_here = place.components().all(|part| part == Component::CurDir);
    format!("{} ({})", package.name, if is_here { Path::new(".") } else { place }.display())
}

fn no_package(folder: &Path) -> Stop {
    let message = format!("there is no package in `{}` or above it", folder.display());
    Diagnostic::new(Severity::Error, codes::NO_PACKAGE, message)
        .note(format!("a package is a folder with `{PROGRAM_ROOT}` or `{LIBRARY_ROOT}`"))
        .help("name a source file, or make a package with `rokc new`")
        .into()
}

/// The name and the root file of each `--extern`.
pub fn locate_externs(externs: &[(String, PathBuf)]) -> Outcome<Vec<(String, PathBuf)>> {
    let locate = |(name, path): &(String, PathBuf)| {
        rok_project::library_root(path).map(|root| (name.clone(), root)).ok_or_else(|| {
            let message =
                format!("cannot find the package `{name}`: `{}` has no `{LIBRARY_ROOT}`", path.display());
            Stop::error(codes::NO_PACKAGE, message)
        })
    };
    externs.iter().map(locate).collect()
}
