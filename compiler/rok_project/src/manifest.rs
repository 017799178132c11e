//! Finds the manifest that a package or a lone file goes by.

use std::path::{Path, PathBuf};

use rok_diagnostics::{Diagnostic, SourceFiles};
use rok_packages::{MANIFEST, Outcome, Project, Reader, Request, Update};

use crate::{FileSystem, Options, Package, is_package};

/// The nearest folder, from this one upwards, that has a manifest or is a package.
pub fn project_folder(from: &Path) -> Option<PathBuf> {
    let real = Path::new(".").join(from).canonicalize().ok()?;
    real.ancestors().find(|folder| is_package(folder) || folder.join(MANIFEST).is_file()).map(Path::to_owned)
}

/// A lone file goes by its own `rokon` blocks, or else by the manifest above it.
pub fn project_of(reader: &mut Reader, package: &Package) -> Outcome<Option<Project>> {
    if let Some((_, file)) = package.roots().next().filter(|_| package.is_anonymous)
        && let Some(script) = Project::of_script(reader, file)?
    {
        return Ok(Some(script));
    }
    project_folder(&package.folder).map_or(Ok(None), |folder| Project::in_folder(reader, &folder))
}

pub struct ManifestError {
    pub diagnostic: Diagnostic,
    /// The files that it points into.
    pub sources: SourceFiles,
}

/// For the editor: gives the package its name and its dependencies, those for tests too. It fetches nothing,
/// and leaves the lock file as it is.
pub fn apply_manifest(
    package: &mut Package,
    options: &mut Options,
    files: &dyn FileSystem,
) -> Option<ManifestError> {
    let read = |path: &Path| files.read(path);
    let mut reader = Reader::new(&read, PathBuf::new());
    let request = Request {
        is_offline: true,
        is_locked: false,
        update: Update::Nothing,
        features: options.features.clone(),
        includes_dev: true,
        announce: &|_, _| {},
    };
    let project = project_of(&mut reader, package).transpose()?;
    match project.and_then(|project| project.resolve(&mut reader, &request)) {
        Ok(resolved) => options.resolved = resolved,
        Err(diagnostic) => return Some(ManifestError { diagnostic, sources: reader.sources }),
    }
    if let Some(name) = options.resolved.name.as_ref().filter(|_| !package.is_anonymous) {
        package.name.clone_from(name);
    }
    None
}
