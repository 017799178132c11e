//! A record of a build's settings and files.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use rok_backend::LLVM_LIBRARIES;
use serde::{Deserialize, Serialize};

/// A file's path, with the hash of its contents if it could be read.
pub type Stamp = (PathBuf, Option<u64>);

#[derive(Serialize, Deserialize)]
pub struct Fingerprint {
    /// A hash of the options and of the compiler's identity.
    settings: u64,
    /// The inputs and the outputs.
    files: Vec<Stamp>,
    /// As they were shown.
    pub warnings: Vec<String>,
}

impl Fingerprint {
    pub fn new(settings: &impl Hash, files: Vec<Stamp>, warnings: Vec<String>) -> Self {
        Self { settings: with_compiler(settings), files, warnings }
    }

    /// The record at `path`, if nothing that it lists has changed.
    pub fn if_fresh(path: &Path, settings: &impl Hash) -> Option<Self> {
        let record: Self = postcard::from_bytes(&std::fs::read(path).ok()?).ok()?;
        let is_unchanged = |old: &Stamp| stamp(old.0.clone()) == *old;
        (record.settings == with_compiler(settings) && record.files.iter().all(is_unchanged))
            .then_some(record)
    }

    /// A path that is not UTF-8 cannot be recorded, and then the next build is simply not fresh.
    pub fn to_bytes(&self) -> Vec<u8> {
        postcard::to_stdvec(self).unwrap_or_default()
    }
}

pub fn stamp(path: PathBuf) -> Stamp {
    let contents = path.is_file().then(|| std::fs::read(&path).ok()).flatten();
    (path, contents.as_ref().map(hash))
}

pub fn hash(value: &impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

fn with_compiler(settings: &impl Hash) -> u64 {
    let identity = |path: PathBuf| path.metadata().ok().map(|file| (file.len(), file.modified().ok()));
    // Upgrading LLVM changes its folder.
    hash(&(settings, std::env::current_exe().ok().and_then(identity), identity(LLVM_LIBRARIES.into())))
}
