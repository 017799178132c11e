//! The commands that only `rok` has.

mod create;
mod edit;

use std::path::{Path, PathBuf};

pub use create::new;
use rok_diagnostics::{Code, Diagnostic, Severity};
use rok_packages::{MANIFEST, Project, Request, Resolved, Update};

use crate::cli::{Location, PackageCommand};
use crate::manifest::{self, FrontEnd};
use crate::package::{self, Sources};
use crate::reporter::{Outcome, Stop};
use crate::{Driver, codes};

const NO_REGISTRY: &str = "name a library with `rok add NAME --git URL` or `rok add NAME --path DIR`";

pub fn run(driver: &Driver, command: &PackageCommand) -> Outcome {
    let Some(front_end) = &driver.front_end else {
        return Err(Stop::Usage("this is a command of `rok`, which is installed beside `rokc`".into()));
    };
    match command {
        PackageCommand::Init { script: Some(script), .. } => create::from_script(driver, script),
        PackageCommand::Init { path, roots, .. } => create::init(driver, path, *roots),
        PackageCommand::Add(arguments) => edit::add(driver, front_end, arguments),
        PackageCommand::Remove { native: true, .. } => Err(no_native_packages()),
        PackageCommand::Remove { name, script, dev, .. } => {
            edit::remove(driver, front_end, name, script.as_deref(), *dev)
        }
        PackageCommand::Update { names } => update(driver, front_end, names),
        PackageCommand::Deps { path, dev } => deps(driver, front_end, path.as_deref(), *dev),
        PackageCommand::Search(_) => Err(unsupported("registries", NO_REGISTRY)),
        PackageCommand::Install(_) => Err(unsupported(
            "installing packages",
            "`rok build --release -o FILE` puts a program where you want it",
        )),
        PackageCommand::Env(_) => Err(no_environments()),
        PackageCommand::Toolchain(_) => {
            Err(unsupported("toolchains", "`rok` always runs the `rokc` beside it"))
        }
        PackageCommand::Repl(_) => Err(unsupported(
            "the REPL and Jupyter",
            "`rok FILE` runs a script, and `rok help` lists the commands",
        )),
    }
}

fn unsupported(feature: &str, help: &str) -> Stop {
    Diagnostic::new(Severity::Error, Code::UNSUPPORTED, format!("not supported yet: {feature}"))
        .help(help)
        .into()
}

pub fn no_environments() -> Stop {
    unsupported("environments", "each package and each script declares its own dependencies")
}

fn no_native_packages() -> Stop {
    unsupported("native packages", "link the library with `#[link(\"name\")]`, or with `-l` and `-L`")
}

/// The folder of the manifest that a command in `from` is about. It need not have one yet.
fn package_folder(from: &Path) -> Outcome<PathBuf> {
    rok_project::project_folder(from).ok_or_else(|| {
        let message = format!("there is no package or `{MANIFEST}` in `{}` or above it", from.display());
        let help = "make a package with `rok init`, or name a script last, as in `rok add NAME --path DIR script.rok`";
        Diagnostic::new(Severity::Error, codes::NO_PACKAGE, message).help(help).into()
    })
}

/// Resolves the manifest of a folder or a script, and brings its lock file up to date.
fn resolve_at(
    driver: &Driver,
    front_end: &FrontEnd,
    path: Option<&Path>,
    adjust: impl FnOnce(&mut Request),
) -> Outcome<Resolved> {
    let path = path.unwrap_or(Path::new("."));
    let folder = path.is_dir().then(|| package_folder(path)).transpose()?;
    let location = Location { path: Some(path.into()), target_dir: None };
    let lone = folder.is_none().then(|| package::find(&location)).transpose()?;
    let (package, sources) =
        lone.map_or((None, Sources::default()), |(package, sources)| (Some(package), sources));
    let resolved = manifest::reading(driver, &sources, |reader| {
        let project = match (&package, &folder) {
            (Some(package), _) => rok_project::project_of(reader, package)?,
            (None, Some(folder)) => Project::in_folder(reader, folder)?,
            (None, None) => None,
        };
        project.map_or(Ok(Resolved::default()), |project| front_end.resolve(driver, reader, &project, adjust))
    })?;
    manifest::save_lock(&resolved).map(|()| resolved)
}

fn update(driver: &Driver, front_end: &FrontEnd, words: &[String]) -> Outcome {
    let (script, names) = match words.split_last() {
        Some((last, names)) if last.ends_with(".rok") || last.contains('/') => (Some(Path::new(last)), names),
        _ => (None, words),
    };
    let update = if names.is_empty() { Update::All } else { Update::Named(names.into()) };
    match resolve_at(driver, front_end, script, |request| request.update = update)?.new_lock {
        Some(_) => Ok(()),
        None => driver.reporter.progress("Fresh", "no pin has moved"),
    }
}

fn deps(driver: &Driver, front_end: &FrontEnd, path: Option<&Path>, includes_dev: bool) -> Outcome {
    let resolved = resolve_at(driver, front_end, path, |request| request.includes_dev = includes_dev)?;
    resolved.libraries.iter().try_for_each(|library| {
        let name = &library.name;
        let features: String =
            library.features.iter().map(|it| format!("--extern-feature={name}={it}\n")).collect();
        driver.reporter.print(format!("{name}={}\n{features}", library.root.display()))
    })
}
