//! The salsa database that the front end runs on.

use std::io;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use rok_backend::Backend;
use rok_hir::{Config, Files};

use crate::fingerprint::{Stamp, hash};

#[salsa::db]
pub struct Database {
    storage: salsa::Storage<Self>,
    config: Config,
    files: Files,
    backend: Arc<Backend>,
    /// The text of the root file, where it came through a pipe.
    piped: Option<Vec<u8>>,
    stamps: Mutex<Vec<Stamp>>,
}

impl Database {
    pub fn new(config: Config, piped: Option<Vec<u8>>, backend: Arc<Backend>) -> Self {
        let (storage, files, stamps) = Default::default();
        Self { storage, config, files, backend, piped, stamps }
    }

    /// Every path that has been read or tried, as it was then.
    pub fn stamps(&self) -> Vec<Stamp> {
        self.stamps.lock().unwrap_or_else(PoisonError::into_inner).clone()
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
        if let Some(piped) = self.piped.as_ref().filter(|_| path == self.config.root) {
            return Ok(piped.clone());
        }
        let contents = std::fs::read(path);
        let stamp = (path.into(), contents.as_ref().ok().map(hash));
        self.stamps.lock().unwrap_or_else(PoisonError::into_inner).push(stamp);
        contents
    }
}

#[salsa::db]
impl rok_types::Db for Database {
    fn oracle(&self) -> &dyn rok_ir::TypeOracle {
        &*self.backend
    }
}
