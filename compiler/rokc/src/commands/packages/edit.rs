//! `rok add` and `rok remove`.

use std::path::{Path, PathBuf};

use rok_diagnostics::{Diagnostic, Severity};
use rok_packages::{
    Declaration, Draft, FeatureChoice, GitSource, MANIFEST, Project, Reader, Reference, Resolved, Source,
};

use super::{NO_REGISTRY, no_native_packages, package_folder, unsupported};
use crate::cli::AddArgs;
use crate::manifest::{self, FrontEnd};
use crate::package::Sources;
use crate::reporter::{Outcome, Stop};
use crate::{Driver, codes, files};

/// The file to edit. Both paths are canonical.
struct Subject {
    file: PathBuf,
    folder: PathBuf,
    is_script: bool,
}

impl Subject {
    fn find(script: Option<&Path>) -> Outcome<Self> {
        let Some(script) = script else {
            let folder = package_folder(Path::new("."))?;
            return Ok(Self { file: folder.join(MANIFEST), folder, is_script: false });
        };
        let file = script.canonicalize().map_err(Stop::cannot("read", script))?;
        Ok(Self { folder: files::folder_of(&file).into(), file, is_script: true })
    }

    fn draft(&self, reader: &mut Reader) -> rok_packages::Outcome<Draft> {
        if !self.is_script {
            return Draft::of_manifest(reader, &self.file);
        }
        let draft = Draft::of_script(reader, &self.file)?;
        if rok_project::project_folder(&self.folder).is_some() && !draft.has_block()? {
            let message = format!(
                "`{}` is in a package, whose dependencies it has",
                reader.shown(&self.file).display()
            );
            let help = format!("leave its name out, to change the package's `{MANIFEST}`");
            return Err(Diagnostic::new(Severity::Error, codes::WRONG_KIND_OF_PACKAGE, message).help(help));
        }
        Ok(draft)
    }

    /// Resolves the manifest as it would be, with all that it can turn on.
    fn resolve(
        &self,
        driver: &Driver,
        front_end: &FrontEnd,
        reader: &mut Reader,
        draft: &Draft,
    ) -> rok_packages::Outcome<Resolved> {
        reader.pretend(&self.file, &draft.text);
        let project = match self.is_script {
            true => Project::of_script(reader, &self.file)?,
            false => Project::in_folder(reader, &self.folder)?,
        };
        project.map_or(Ok(Resolved::default()), |project| {
            front_end.resolve(driver, reader, &project, |request| {
                request.features = FeatureChoice { has_all: true, ..FeatureChoice::default() };
                request.includes_dev = true;
            })
        })
    }

    /// Saves nothing if `change` fails.
    fn edit(
        &self,
        driver: &Driver,
        change: impl FnOnce(&mut Reader, &mut Draft) -> rok_packages::Outcome<Resolved>,
    ) -> Outcome {
        let _turn = files::lock(&self.folder);
        let (resolved, draft) = manifest::reading(driver, &Sources::default(), |reader| {
            let mut draft = self.draft(reader)?;
            Ok((change(reader, &mut draft)?, draft))
        })?;
        match self.file.exists() {
            true => files::rewrite(&self.file, draft.text.as_bytes())?,
            false => files::write(&self.file, draft.text.as_bytes(), files::PLAIN)?,
        }
        manifest::save_lock(&resolved)
    }
}

pub fn add(driver: &Driver, front_end: &FrontEnd, arguments: &AddArgs) -> Outcome {
    let (source, features) = (source(arguments)?, front_end.options.features());
    let subject = Subject::find(arguments.script.as_deref())?;
    let here = Path::new(".").canonicalize().map_err(Stop::cannot("read", Path::new(".")))?;
    let declaration = Declaration {
        name: arguments.name.clone(),
        source: source.moved(&here, &subject.folder),
        is_dev: arguments.dev,
        is_optional: arguments.optional,
        features: features.named,
        has_default_features: !features.has_no_default,
    };
    subject.edit(driver, |reader, draft| {
        draft.add(&declaration)?;
        subject.resolve(driver, front_end, reader, draft)
    })?;
    driver.reporter.progress("Added", &arguments.name)
}

fn source(arguments: &AddArgs) -> Outcome<Source> {
    if arguments.native {
        return Err(no_native_packages());
    }
    let is_from_registry = arguments.name.contains('@') || arguments.registry.is_some();
    match (&arguments.path, &arguments.git) {
        (Some(path), _) if !is_from_registry => Ok(Source::Path(path.clone())),
        (_, Some(url)) if !is_from_registry => {
            let AddArgs { rev, tag, branch, .. } = arguments;
            let named = [
                rev.clone().map(Reference::Revision),
                tag.clone().map(Reference::Tag),
                branch.clone().map(Reference::Branch),
            ];
            let reference = named.into_iter().flatten().next().unwrap_or(Reference::Default);
            let source = GitSource { url: url.clone(), reference };
            source.check().map_err(Stop::Usage).map(|()| Source::Git(source))
        }
        _ => Err(unsupported("packages from a registry", NO_REGISTRY)),
    }
}

pub fn remove(
    driver: &Driver,
    front_end: &FrontEnd,
    name: &str,
    script: Option<&Path>,
    is_dev: bool,
) -> Outcome {
    let subject = Subject::find(script)?;
    subject.edit(driver, |reader, draft| {
        draft.remove(name, if is_dev { &["dev_deps"] } else { &["deps", "dev_deps"] })?;
        match subject.resolve(driver, front_end, reader, draft) {
            // Otherwise, of two dependencies that are broken, neither could be removed.
            Err(error) if error.code != rok_packages::codes::LOCKED => {
                reader.warnings.push(Diagnostic { severity: Severity::Warning, ..error });
                Ok(Resolved::default())
            }
            resolved => resolved,
        }
    })?;
    driver.reporter.progress("Removed", name)
}
