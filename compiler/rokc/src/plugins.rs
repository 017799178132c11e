//! Adds the plugins, passes, patterns and schedules of manifests to those of the command line.

use std::path::{Path, PathBuf};

use memchr::memmem;
use rok_ir::Extensions;
use rok_packages::Plugins;

use crate::reporter::Outcome;
use crate::{Driver, files};

/// The function by which MLIR loads the passes of a library, and that for its dialects.
const PASS_ENTRY: &[u8] = b"mlirGetPassPluginInfo";
const DIALECT_ENTRY: &[u8] = b"mlirGetDialectPluginInfo";

/// The steps of the command line run first. A file that is named twice is loaded once.
pub fn extend(driver: &Driver, mut extensions: Extensions, declared: &Plugins) -> Outcome<Extensions> {
    let given = std::mem::take(&mut extensions.dialects);
    for plugin in &declared.plugins {
        let file = if plugin.is_dir() { build(driver, plugin, false)? } else { plugin.clone() };
        let contents = files::read(&file)?;
        let has = |entry| contents.starts_with(b"\x7fELF") && memmem::find(&contents, entry).is_some();
        if has(PASS_ENTRY) {
            add_once(&mut extensions.pass_libraries, &file);
        }
        if has(DIALECT_ENTRY) || !has(PASS_ENTRY) {
            add_once(&mut extensions.dialects, &file);
        }
    }
    let declared_count = extensions.dialects.len();
    let is_new = |file: &PathBuf| !contains(&extensions.dialects[..declared_count], file);
    let given: Vec<_> = given.into_iter().filter(is_new).collect();
    extensions.dialects.extend(given);
    extensions.passes.extend(declared.passes.iter().cloned());
    declared.patterns.iter().for_each(|file| add_once(&mut extensions.patterns, file));
    declared.schedules.iter().for_each(|file| add_once(&mut extensions.schedules, file));
    Ok(extensions)
}

fn contains(files: &[PathBuf], file: &Path) -> bool {
    file.canonicalize()
        .is_ok_and(|real| files.iter().any(|other| other.canonicalize().is_ok_and(|it| it == real)))
}

fn add_once(files: &mut Vec<PathBuf>, file: &Path) {
    if !contains(files, file) {
        files.push(file.into());
    }
}

/// Builds the plugin in a folder unless it is up to date, and gives its library.
pub fn build(driver: &Driver, folder: &Path, announces_fresh: bool) -> Outcome<PathBuf> {
    let llvm = rok_backend::llvm_version().map_err(|error| *error)?;
    let compiler = format!("{} {llvm}", env!("CARGO_PKG_VERSION"));
    let _turn = files::lock(folder);
    let built = rok_plugin::build(folder, &compiler).map_err(|error| *error)?;
    if announces_fresh || !built.is_fresh {
        driver.reporter.progress(if built.is_fresh { "Fresh" } else { "Built" }, built.library.display())?;
    }
    Ok(built.library)
}
