//! The open documents, which are read in place of their files.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use lsp_types::Uri;
use rok_project::FileSystem;

pub struct Document {
    /// As the editor spells it.
    pub uri: Uri,
    pub text: String,
    pub version: i32,
}

#[derive(Default)]
pub struct Documents(Mutex<BTreeMap<PathBuf, Document>>);

impl Documents {
    pub fn lock(&self) -> MutexGuard<'_, BTreeMap<PathBuf, Document>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl FileSystem for Documents {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let unsaved = self.lock().get(path).map(|document| document.text.clone().into_bytes());
        unsaved.map_or_else(|| std::fs::read(path), Ok)
    }
}
