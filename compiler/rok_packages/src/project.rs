//! The manifest that a build starts from: that of a package, or of a script.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use rok_diagnostics::{Diagnostic, Severity};

use crate::git::{cache_folder, entry_name};
use crate::manifest::Manifest;
use crate::script::Script;
use crate::{Declaration, LOCK_FILE, LintLevel, MANIFEST, Outcome, Reader, codes};

pub struct Project {
    /// The package's folder, or the script's file. It is canonical.
    pub path: PathBuf,
    pub is_script: bool,
    pub(crate) manifest: Manifest,
}

impl Project {
    /// Absent if the folder has no manifest. `folder` is canonical.
    pub fn in_folder(reader: &mut Reader, folder: &Path) -> Outcome<Option<Self>> {
        warn_of_misnamed(reader, folder);
        let manifest = Manifest::in_folder(reader, folder)?;
        Ok(manifest.map(|manifest| Self { path: folder.into(), is_script: false, manifest }))
    }

    /// Absent if none of its files has a block.
    pub fn of_script(reader: &mut Reader, file: &Path) -> Outcome<Option<Self>> {
        let manifest = Script::read(reader, file)?.manifest;
        let path = file.canonicalize().unwrap_or_else(|_| file.into());
        Ok(manifest.map(|manifest| Self { path, is_script: true, manifest }))
    }

    /// The root file of a script, and then those of its modules.
    pub fn files_of_script(reader: &mut Reader, file: &Path) -> Outcome<Vec<PathBuf>> {
        Ok(Script::read(reader, file)?.files)
    }

    /// Where its lock file and its `target` folder go: for a script, in the cache.
    pub fn home(&self) -> Outcome<PathBuf> {
        if !self.is_script {
            return Ok(self.path.clone());
        }
        Ok(cache_folder()?.join("scripts").join(entry_name(self.path.as_os_str())))
    }

    /// Its dependencies, as a manifest in this canonical folder would declare them.
    pub fn declarations_for(&self, folder: &Path) -> Outcome<Vec<Declaration>> {
        self.manifest.refuse_native()?;
        let dependencies = self.manifest.dependencies.iter();
        let moved = dependencies.map(|it| Declaration {
            source: it.declared.source.moved(&it.folder, folder),
            ..it.declared.clone()
        });
        Ok(moved.collect())
    }

    /// Those that `lints_from` leads to come first, so that the manifest's own win.
    pub(crate) fn lints(&self, reader: &mut Reader) -> Outcome<Vec<(String, LintLevel)>> {
        let (mut folder, mut next) = (self.path.clone(), self.manifest.lints_from.clone());
        let (mut seen, mut chain) = (HashSet::from([folder.clone()]), vec![self.manifest.lints.clone()]);
        while let Some(written) = next {
            let missing = || {
                Diagnostic::error(
                    codes::MANIFEST,
                    written.span,
                    format!("`{}` has no `{MANIFEST}`", written.value),
                )
                .help("`lints_from` names a folder, relative to this manifest")
            };
            folder = folder
                .join(&written.value)
                .canonicalize()
                .ok()
                .filter(|it| it.is_dir())
                .ok_or_else(missing)?;
            if !seen.insert(folder.clone()) {
                return Err(Diagnostic::error(codes::CYCLE, written.span, "`lints_from` forms a cycle"));
            }
            let manifest = Manifest::in_folder(reader, &folder)?.ok_or_else(missing)?;
            chain.push(manifest.lints);
            next = manifest.lints_from;
        }
        Ok(chain.into_iter().rev().flatten().collect())
    }
}

fn warn_of_misnamed(reader: &mut Reader, folder: &Path) {
    for entry in std::fs::read_dir(folder).into_iter().flatten().flatten() {
        let name = entry.file_name();
        let is_meant = |right: &&str| name != **right && name.eq_ignore_ascii_case(right);
        if let Some(right) = [MANIFEST, LOCK_FILE].into_iter().find(is_meant) {
            let message = format!("`{}` is not read", reader.shown(&entry.path()).display());
            let warning = Diagnostic::new(Severity::Warning, codes::MISNAMED, message);
            reader.warnings.push(warning.help(format!("name it `{right}`, in lowercase")));
        }
    }
}
