//! The salsa database that the front end runs on.

use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::sync::Arc;

use rok_hir::{FileData, FileIdentity, PackageGraph};
use rok_ir::TypeOracle;

use crate::stdlib;

/// Where the user's source files come from.
pub trait FileSystem: Send + Sync {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>>;

    fn identity(&self, path: &Path) -> Option<FileIdentity> {
        path.metadata().ok().map(|status| (status.dev(), status.ino()))
    }
}

#[salsa::db]
pub struct Database {
    storage: salsa::Storage<Self>,
    files: Arc<dyn FileSystem>,
    oracle: Arc<dyn TypeOracle>,
}

impl Database {
    /// Reads and parses every file that the first package of the graph reaches.
    pub fn new(graph: PackageGraph, files: Arc<dyn FileSystem>, oracle: Arc<dyn TypeOracle>) -> Self {
        Self::with_storage(salsa::Storage::default(), graph, files, oracle)
    }

    /// For a storage that reports its events.
    pub fn with_storage(
        storage: salsa::Storage<Self>,
        graph: PackageGraph,
        files: Arc<dyn FileSystem>,
        oracle: Arc<dyn TypeOracle>,
    ) -> Self {
        let mut db = Self { storage, files, oracle };
        rok_hir::set_graph(&mut db, graph);
        db.add_missing_files();
        db
    }

    /// Reads the modules of the standard library that the packages do not name, too.
    pub fn load_whole_library(&mut self) {
        let files = self.files.clone();
        rok_hir::add_whole_library(self, |path| read(&*files, path));
    }

    /// Reads a file again, if the packages have asked for it before.
    pub fn refresh(&mut self, path: &Path) {
        if rok_hir::file_id(self, path).is_some() {
            self.change(path, read(&*self.files, path));
        }
    }

    pub fn refresh_all(&mut self) {
        let paths = rok_hir::source_paths(self).filter(|path| !stdlib::is_embedded(path));
        let found: Vec<_> = paths.map(|path| (path.to_owned(), read(&*self.files, path))).collect();
        found.into_iter().for_each(|(path, data)| rok_hir::change_file(self, &path, data));
        self.add_missing_files();
    }

    /// Pretends that a file holds `text`, until it is refreshed.
    pub fn overlay(&mut self, path: &Path, text: String) {
        let identity = self.files.identity(path);
        self.change(path, FileData { bytes: Ok(text.into()), identity, is_embedded: false });
    }

    fn change(&mut self, path: &Path, data: FileData) {
        rok_hir::change_file(self, path, data);
        self.add_missing_files();
    }

    fn add_missing_files(&mut self) {
        let files = self.files.clone();
        rok_hir::add_missing_files(self, |path| read(&*files, path));
    }
}

fn read(files: &dyn FileSystem, path: &Path) -> FileData {
    match stdlib::read(path) {
        Some(bytes) => FileData { bytes, identity: None, is_embedded: true },
        None => FileData { bytes: files.read(path), identity: files.identity(path), is_embedded: false },
    }
}

#[salsa::db]
impl salsa::Database for Database {}

#[salsa::db]
impl rok_hir::Db for Database {}

#[salsa::db]
impl rok_types::Db for Database {
    fn evaluator(&self) -> &dyn rok_types::constant::Evaluator {
        &rok_const::Interpreter
    }

    fn oracle(&self) -> &dyn TypeOracle {
        &*self.oracle
    }
}
