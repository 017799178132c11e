//! A database that reads an open document in place of its file.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use lsp_types::Uri;
use rok_hir::{Config, Files};
use rok_ir::TypeOracle;
use rok_mir::Rechecker;

pub struct Document {
    /// As the editor spells it.
    pub uri: Uri,
    pub text: String,
    pub version: i32,
}

/// The open documents. A clone shares them.
#[derive(Clone, Default)]
pub struct Documents(Arc<Mutex<BTreeMap<PathBuf, Document>>>);

impl Documents {
    pub fn lock(&self) -> MutexGuard<'_, BTreeMap<PathBuf, Document>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[salsa::db]
pub struct Database {
    storage: salsa::Storage<Self>,
    config: Config,
    files: Files,
    documents: Documents,
    oracle: Arc<dyn TypeOracle>,
    pub rechecker: RefCell<Rechecker>,
}

impl Database {
    pub fn new(config: Config, documents: Documents, oracle: Arc<dyn TypeOracle>) -> Self {
        let (storage, files, rechecker) = Default::default();
        Database { storage, config, files, documents, oracle, rechecker }
    }

    /// Reads a file again, if the package has asked for it before.
    pub fn refresh(&mut self, path: &Path) {
        if rok_hir::file_id(self, path).is_some() {
            let contents = rok_hir::Db::read_file(self, path);
            rok_hir::set_file_contents(self, path, contents);
        }
    }
}

#[salsa::db]
impl salsa::Database for Database {}

#[salsa::db]
impl rok_hir::Db for Database {
    fn config(&self) -> &Config {
        &self.config
    }

    fn files(&self) -> &Files {
        &self.files
    }

    fn read_file(&self, path: &Path) -> io::Result<Vec<u8>> {
        let unsaved = self.documents.lock().get(path).map(|document| document.text.clone().into_bytes());
        unsaved.map_or_else(|| std::fs::read(path), Ok)
    }
}

#[salsa::db]
impl rok_types::Db for Database {
    fn oracle(&self) -> &dyn TypeOracle {
        &*self.oracle
    }
}
