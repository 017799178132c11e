//! Finds the package that a path means.

use std::path::{Component, Path, PathBuf};

use rok_diagnostics::{Diagnostic, Severity};

use crate::cli::Location;
use crate::reporter::{Outcome, Stop};
use crate::{codes, files};

pub const PROGRAM_ROOT: &str = "src/main.rok";
pub const LIBRARY_ROOT: &str = "src/lib.rok";

pub struct Package {
    pub name: String,
    /// Empty for the current folder, so that paths within it print short.
    pub folder: PathBuf,
    pub target: PathBuf,
    pub program: Option<PathBuf>,
    pub library: Option<PathBuf>,
    /// Whether it is one file, with no folder of its own.
    pub is_anonymous: bool,
    /// The text of `program`, where that is no file.
    pub piped: Option<Vec<u8>>,
}

impl Package {
    pub fn find(location: &Location) -> Outcome<Self> {
        let path = location.path.as_deref().unwrap_or(Path::new("."));
        let mut package = Self::at(path)?;
        if let Some(target) = location.target_dir.as_ref().filter(|target| !target.is_empty()) {
            package.target = target.into();
        }
        Ok(package)
    }

    fn at(path: &Path) -> Outcome<Self> {
        if files::is_standard_stream(path) {
            let piped = Some(files::read_standard_input()?);
            return Ok(Self { name: "main".into(), piped, ..Self::anonymous(Path::new("<stdin>")) });
        }
        let kind = path.metadata().map_err(Stop::cannot("read", path))?;
        if kind.is_dir() {
            let real = path.canonicalize().map_err(Stop::cannot("read", path))?;
            return real
                .ancestors()
                .find(|folder| is_package(folder))
                .map(Self::in_folder)
                .ok_or_else(|| no_package(path));
        }
        if !kind.is_file() {
            // A pipe can be read only once.
            return Ok(Self { piped: Some(files::read(path)?), ..Self::anonymous(path) });
        }
        let real = files::folder_of(path).canonicalize().map_err(Stop::cannot("read", path))?;
        let owner =
            real.ancestors().find(|folder| is_package(folder) && real.starts_with(folder.join("src")));
        Ok(owner.map_or_else(|| Self::anonymous(path), Self::in_folder))
    }

    fn anonymous(file: &Path) -> Self {
        let folder = file.parent().unwrap_or(Path::new("")).to_owned();
        Self {
            name: file.file_stem().unwrap_or_default().to_string_lossy().into(),
            target: folder.join("target"),
            folder,
            program: Some(file.into()),
            library: None,
            is_anonymous: true,
            piped: None,
        }
    }

    fn in_folder(real: &Path) -> Self {
        let here = std::env::current_dir().unwrap_or_default();
        let folder = real.strip_prefix(here).unwrap_or(real).to_owned();
        let root = |name| Some(folder.join(name)).filter(|root| root.is_file());
        Self {
            name: real.file_name().map_or("main".into(), |name| name.to_string_lossy().into()),
            target: folder.join("target"),
            program: root(PROGRAM_ROOT),
            library: root(LIBRARY_ROOT),
            folder,
            is_anonymous: false,
            piped: None,
        }
    }

    /// The name and the place, for a line of progress.
    pub fn description(&self) -> String {
        let place = self.program.as_ref().filter(|_| self.is_anonymous).unwrap_or(&self.folder);
        let is_here = place.components().all(|part| part == Component::CurDir);
        format!("{} ({})", self.name, if is_here { Path::new(".") } else { place }.display())
    }
}

pub fn is_package(folder: &Path) -> bool {
    [PROGRAM_ROOT, LIBRARY_ROOT].iter().any(|root| folder.join(root).is_file())
}

fn no_package(folder: &Path) -> Stop {
    let message = format!("there is no package in `{}` or above it", folder.display());
    Diagnostic::new(Severity::Error, codes::NO_PACKAGE, message)
        .note(format!("a package is a folder with `{PROGRAM_ROOT}` or `{LIBRARY_ROOT}`"))
        .help("name a source file, or make a package with `rokc new`")
        .into()
}

/// The root file of a dependency, given as that file or as a folder above it.
pub fn library_root(name: &str, path: &Path) -> Outcome<PathBuf> {
    let candidates = [path.join(LIBRARY_ROOT), path.join("lib.rok"), path.into()];
    candidates.into_iter().find(|candidate| candidate.is_file()).ok_or_else(|| {
        let message =
            format!("cannot find the package `{name}`: `{}` has no `{LIBRARY_ROOT}`", path.display());
        Stop::error(codes::NO_PACKAGE, message)
    })
}
