//! Gives a command what the manifest says, when the compiler is run as `rok`.

use std::io;
use std::path::{Path, PathBuf};

use rok_packages::{LOCK_FILE, Project, Reader, Request, Resolved, Update};
use rok_project::{FileSystem, Package};

use crate::cli::{Location, ResolveArgs};
use crate::package::Sources;
use crate::reporter::{ERROR_IN_PROGRAM, Outcome, Stop};
use crate::{Driver, files};

#[derive(Clone)]
pub struct FrontEnd {
    pub options: ResolveArgs,
    /// Whether the command sees the dev dependencies.
    pub includes_dev: bool,
}

/// Runs `work` with a reader of manifests, and reports its error and the reader's warnings.
pub fn reading<T>(
    driver: &Driver,
    sources: &Sources,
    work: impl FnOnce(&mut Reader) -> rok_packages::Outcome<T>,
) -> Outcome<T> {
    // The lock file is not to count among a build's inputs, as the build may write it.
    let read = |path: &Path| -> io::Result<Vec<u8>> {
        if path.ends_with(LOCK_FILE) { std::fs::read(path) } else { sources.read(path) }
    };
    let mut reader = Reader::new(&read, std::env::current_dir().unwrap_or_default());
    let result = work(&mut reader);
    reader.warnings.extend(result.as_ref().err().cloned());
    driver.reporter.report(&reader.warnings, &reader.sources, |_| true)?;
    result.map_err(|_| Stop::Exit(ERROR_IN_PROGRAM))
}

impl FrontEnd {
    /// `adjust` changes what the options ask for.
    pub fn resolve(
        &self,
        driver: &Driver,
        reader: &mut Reader,
        project: &Project,
        adjust: impl FnOnce(&mut Request),
    ) -> rok_packages::Outcome<Resolved> {
        let mut request = Request {
            is_offline: self.options.offline,
            is_locked: self.options.locked,
            update: Update::Nothing,
            features: self.options.features(),
            includes_dev: self.includes_dev,
            announce: &|verb, subject| _ = driver.reporter.progress(verb, subject),
        };
        adjust(&mut request);
        project.resolve(reader, &request)
    }
}

pub fn save_lock(resolved: &Resolved) -> Outcome {
    resolved.new_lock.iter().try_for_each(|(path, text)| files::write(path, text.as_bytes(), files::PLAIN))
}

/// The manifest that the package goes by. Absent under the name `rokc`.
pub fn project(driver: &Driver, package: &Package, sources: &Sources) -> Outcome<Option<Project>> {
    driver
        .front_end
        .as_ref()
        .map_or(Ok(None), |_| reading(driver, sources, |reader| rok_project::project_of(reader, package)))
}

/// Moves the `target` folder of a script that has a manifest to the cache, and gives the folder around that.
pub fn place_target(
    package: &mut Package,
    project: &Project,
    location: &Location,
) -> Outcome<Option<PathBuf>> {
    if !project.is_script || location.target_dir.as_ref().is_some_and(|given| !given.is_empty()) {
        return Ok(None);
    }
    let home = project.home()?;
    package.target = home.join("target");
    Ok(Some(home))
}

/// Resolves the package's manifest, and gives the package its name. Also gives a script's folder in the cache.
pub fn apply(
    driver: &Driver,
    package: &mut Package,
    sources: &Sources,
    location: &Location,
) -> Outcome<(Resolved, Option<PathBuf>)> {
    let Some(front_end) = &driver.front_end else { return Ok(Default::default()) };
    let found = reading(driver, sources, |reader| {
        let Some(project) = rok_project::project_of(reader, package)? else { return Ok(None) };
        Ok(Some((front_end.resolve(driver, reader, &project, |_| {})?, project)))
    })?;
    let Some((mut resolved, project)) = found else {
        return match front_end.options.features().named.first() {
            Some(feature) => {
                Err(Stop::Usage(format!("`{}` has no manifest, and so no feature `{feature}`", package.name)))
            }
            None => Ok(Default::default()),
        };
    };
    save_lock(&resolved)?;
    if let Some(name) = resolved.name.as_ref().filter(|_| !package.is_anonymous) {
        package.name.clone_from(name);
    }
    let here = std::env::current_dir().unwrap_or_default();
    for library in &mut resolved.libraries {
        library.root = library.root.strip_prefix(&here).unwrap_or(&library.root).into();
    }
    Ok((resolved, place_target(package, &project, location)?))
}

/// The manifest at or above the current folder, resolved, for a command that takes no path.
pub fn here(driver: &Driver) -> Outcome<Resolved> {
    let (Some(front_end), Some(folder)) = (&driver.front_end, rok_project::project_folder(Path::new(".")))
    else {
        return Ok(Resolved::default());
    };
    let resolved = reading(driver, &Sources::default(), |reader| {
        let project = Project::in_folder(reader, &folder)?;
        project.map_or(Ok(Resolved::default()), |project| front_end.resolve(driver, reader, &project, |_| {}))
    })?;
    save_lock(&resolved).map(|()| resolved)
}
