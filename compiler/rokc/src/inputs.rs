//! The files besides rok sources that go into a build.

use std::env;
use std::path::{Path, PathBuf};

use indexmap::IndexSet;
use rok_ir::{Extensions, Library};
use rok_target::Target;

use crate::files::folder_of;
use crate::fingerprint::{Stamp, stamp};

/// Plugins with their catalogues, patterns with what they include, schedules, and files that a pass names.
/// Absent if one is a pipe, which can be read only once.
pub fn of_extensions(extensions: &Extensions) -> Option<Vec<Stamp>> {
    if !extensions.files().all(|file| file.is_file()) {
        return None;
    }
    let mut paths: IndexSet<PathBuf> = extensions.files().cloned().collect();
    paths.extend(extensions.dialects.iter().map(|dialect| rok_plugin::catalogue_beside(dialect)));
    for file in &extensions.patterns {
        add_includes(file, folder_of(file), &mut paths);
    }
    let words = extensions.passes.iter().flat_map(|pass| pass.split(['{', '}', '=', ',', ' ', '"']));
    paths.extend(words.map(PathBuf::from).filter(|word| word.is_file()));
    Some(paths.into_iter().map(stamp).collect())
}

/// Follows PDLL's `#include` and TableGen's `include`, to each place where the name may be found.
fn add_includes(file: &Path, searched: &Path, paths: &mut IndexSet<PathBuf>) {
    let text = std::fs::read_to_string(file).unwrap_or_default();
    let directives =
        text.lines().filter_map(|line| line.trim_start_matches([' ', '\t', '#']).strip_prefix("include"));
    for name in directives.filter_map(|rest| rest.split('"').nth(1)) {
        for path in [PathBuf::from(name), searched.join(name)] {
            if paths.insert(path.clone()) && path.is_file() {
                add_includes(&path, searched, paths);
            }
        }
    }
}

/// Each file that the linker might choose, present or not. Absent if one of the libraries is somewhere else.
pub fn of_libraries<'a>(
    libraries: impl Iterator<Item = &'a Library>,
    search_paths: &[PathBuf],
    target: &Target,
) -> Option<Vec<Stamp>> {
    let mut stamps = Vec::new();
    for library in libraries {
        let candidates = candidates_for(library, search_paths, target);
        // The linker takes the first that it finds.
        let chosen = candidates.iter().position(|path| path.is_file())?;
        stamps.extend(candidates.into_iter().take(chosen + 1).map(stamp));
    }
    Some(stamps)
}

/// The paths at which the linker looks for a library, in its order.
pub fn candidates_for(
    Library { name, is_static }: &Library,
    search_paths: &[PathBuf],
    target: &Target,
) -> Vec<PathBuf> {
    let mut folders = search_paths.to_vec();
    folders.extend(env::var_os("LIBRARY_PATH").iter().flat_map(env::split_paths));
    folders.extend(target.library_folders().map(PathBuf::from));
    let kinds: &[&str] = if *is_static { &["a"] } else { &["so", "a"] };
    let in_folder = |folder: PathBuf| kinds.iter().map(move |kind| folder.join(format!("lib{name}.{kind}")));
    folders.into_iter().flat_map(in_folder).collect()
}
