//! All that queries read: the package graph and the source files. They change only between queries.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use rok_diagnostics::{Diagnostic, FileId, SourceFiles, decode};
use rustc_hash::{FxBuildHasher, FxHashMap};
use salsa::{Durability, Setter};

use super::demand::{demanded_files, is_on_demand};
use super::{
    FileItems, file_items, file_modules, module_file, packages, paths_read_by, required_packages,
    written_items,
};
use crate::{Db, DefId, PackageGraph};

#[salsa::input(singleton)]
struct Inputs {
    graph: PackageGraph,
    /// Every path that has been tried, in the order of the files' ids.
    files: IndexMap<PathBuf, File, FxBuildHasher>,
}

#[salsa::input]
pub(crate) struct File {
    #[returns(copy)]
    pub id: FileId,
    pub contents: Contents,
    /// As they are on disk, for `include_bytes!` and `include_str!`.
    pub bytes: Result<Vec<u8>, io::ErrorKind>,
    #[returns(copy)]
    pub identity: Option<FileIdentity>,
    /// What each module in it held when it last had no diagnostics. An edit is compared with that.
    pub last_valid: FxHashMap<DefId, Arc<FileItems>>,
}

/// The same for all the paths that lead to one file: its device and its inode.
pub type FileIdentity = (u64, u64);

/// What was found at a path.
pub struct FileData {
    pub bytes: io::Result<Vec<u8>>,
    pub identity: Option<FileIdentity>,
    /// Whether it is part of the compiler. After an edit, salsa skips the queries that read only such files.
    pub is_embedded: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Contents {
    Text(Arc<str>),
    /// Not UTF-8. The text serves only to show the place.
    Undecodable(Arc<str>, Box<Diagnostic>),
    Unreadable(io::ErrorKind),
}

impl Contents {
    fn new(id: FileId, bytes: &Result<Vec<u8>, io::ErrorKind>) -> Contents {
        match bytes.as_ref().map(|bytes| decode(id, bytes)) {
            Ok(decoded) => match decoded.error {
                None => Contents::Text(decoded.text.into()),
                Some(error) => Contents::Undecodable(decoded.text.into(), Box::new(error)),
            },
            Err(error) => Contents::Unreadable(*error),
        }
    }

    pub fn text(&self) -> Option<&Arc<str>> {
        match self {
            Contents::Text(text) | Contents::Undecodable(text, _) => Some(text),
            Contents::Unreadable(_) => None,
        }
    }
}

/// Call it once for a database, and then [`add_missing_files`].
pub fn set_graph(db: &mut dyn Db, graph: PackageGraph) {
    _ = Inputs::builder(graph, IndexMap::default()).durability(Durability::HIGH).new(db);
}

pub fn graph(db: &dyn Db) -> &PackageGraph {
    Inputs::get(db).graph(db)
}

/// Absent until the path has been tried. Call it only from a small query, as it changes with every new file.
pub(crate) fn file_at(db: &dyn Db, path: &Path) -> Option<File> {
    Inputs::get(db).files(db).get(path).copied()
}

pub(crate) fn is_file(db: &dyn Db, path: &Path) -> bool {
    #[salsa::tracked(returns(copy))]
    fn has_text(db: &dyn Db, _: Inputs, path: PathBuf) -> bool {
        file_at(db, &path).is_some_and(|file| file.contents(db).text().is_some())
    }
    has_text(db, Inputs::get(db), path.into())
}

pub(crate) fn bytes_at(db: &dyn Db, path: PathBuf) -> Result<&[u8], io::ErrorKind> {
    #[salsa::tracked(returns(copy))]
    fn file(db: &dyn Db, _: Inputs, path: PathBuf) -> Option<File> {
        file_at(db, &path)
    }
    file(db, Inputs::get(db), path)
        .ok_or(io::ErrorKind::NotFound)?
        .bytes(db)
        .as_deref()
        .map_err(|error| *error)
}

/// Adds the files that the packages' modules are in. Each round of files may declare more modules.
pub fn add_missing_files(db: &mut dyn Db, read: impl FnMut(&Path) -> FileData) {
    add_modules(db, false, read);
}

/// The same, with the modules of the library that nothing has asked for.
pub fn add_whole_library(db: &mut dyn Db, read: impl FnMut(&Path) -> FileData) {
    add_modules(db, true, read);
}

fn add_modules(db: &mut dyn Db, wants_all: bool, mut read: impl FnMut(&Path) -> FileData) {
    loop {
        add_declared_files(db, &mut read);
        let paths = demanded_files(db, wants_all);
        if paths.is_empty() {
            return;
        }
        add_files(db, paths.iter().map(|path| (path.clone(), read(path))).collect());
    }
}

fn add_declared_files(db: &mut dyn Db, mut read: impl FnMut(&Path) -> FileData) {
    let mut roots = required_packages(db);
    while !roots.is_empty() {
        for root in roots {
            while let paths @ [_, ..] = missing_files(db, root) {
                let found: Vec<_> = paths.iter().map(|path| (path.clone(), read(path))).collect();
                add_files(db, found);
            }
        }
        roots = packages(db).iter().copied().filter(|root| !missing_files(db, *root).is_empty()).collect();
    }
}

#[salsa::tracked(returns(deref))]
fn missing_files(db: &dyn Db, root: DefId) -> Vec<PathBuf> {
    let modules = file_modules(db, root).iter().filter(|&&module| !is_on_demand(db, module));
    let wanted = modules.flat_map(|&module| paths_read_by(db, module));
    let missing: IndexSet<_> = wanted.filter(|path| file_at(db, path).is_none()).collect();
    missing.into_iter().map(Path::to_owned).collect()
}

fn add_files(db: &mut dyn Db, found: Vec<(PathBuf, FileData)>) {
    let inputs = Inputs::get(db);
    let mut files = inputs.set_files(db).to(IndexMap::default());
    for (path, FileData { bytes, identity, is_embedded }) in found {
        let id = FileId(2 * files.len() as u32);
        let durability = if is_embedded { Durability::HIGH } else { Durability::LOW };
        let bytes = bytes.map_err(|error| error.kind());
        let file = File::builder(id, Contents::new(id, &bytes), bytes, identity, FxHashMap::default());
        files.insert(path, file.durability(durability).new(db));
    }
    inputs.set_files(db).to(files);
}

/// Replaces what a file holds, if it has been tried before. Follow it with [`add_missing_files`].
pub fn change_file(db: &mut dyn Db, path: &Path, data: FileData) {
    let Some(file) = file_at(db, path) else { return };
    if file.identity(db) != data.identity {
        file.set_identity(db).to(data.identity);
    }
    let bytes = data.bytes.map_err(|error| error.kind());
    if *file.bytes(db) == bytes {
        return;
    }
    let contents = Contents::new(file.id(db), &bytes);
    let modules = packages(db).iter().flat_map(|&root| file_modules(db, root));
    let within = modules.filter(|&&module| module_file(db, module) == Ok(file));
    let items = within.map(|&module| (module, written_items(db, module)));
    let valid = items.filter(|(_, items)| items.diagnostics.is_empty());
    let mut last_valid = file.last_valid(db).clone();
    last_valid.extend(valid.map(|(module, items)| (module, items.clone())));
    file.set_last_valid(db).to(last_valid);
    file.set_contents(db).to(contents);
    _ = file.set_bytes(db).to(bytes);
}

/// The id of a path that has been tried.
pub fn file_id(db: &dyn Db, path: &Path) -> Option<FileId> {
    file_at(db, path).map(|file| file.id(db))
}

pub fn source_files(db: &dyn Db) -> SourceFiles {
    let mut sources = SourceFiles::default();
    for (path, file) in Inputs::get(db).files(db) {
        if let Some(text) = file.contents(db).text() {
            sources.insert(file.id(db), path.to_string_lossy(), text.clone());
        }
    }
    for &module in packages(db).iter().flat_map(|&root| file_modules(db, root)) {
        let items = file_items(db, module);
        if let Some(map) = &items.map {
            sources.insert_expanded(items.text_file(), items.file, items.text.clone(), map.clone());
        }
    }
    sources
}

/// The paths that have been tried, whether or not a file was there.
pub fn source_paths(db: &dyn Db) -> impl Iterator<Item = &Path> {
    Inputs::get(db).files(db).keys().map(PathBuf::as_path)
}
