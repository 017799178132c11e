//! Reads manifests, and keeps their text for the diagnostics that point into them.

use std::io;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use rok_diagnostics::{Diagnostic, FileId, SourceFiles, decode};

use crate::{Outcome, cannot};

pub struct Reader<'a> {
    read: &'a dyn Fn(&Path) -> io::Result<Vec<u8>>,
    /// Paths within this folder are shown relative to it.
    base: PathBuf,
    /// An edited file that is not saved yet.
    draft: Option<(PathBuf, String)>,
    pub sources: SourceFiles,
    pub warnings: Vec<Diagnostic>,
}

pub(crate) struct File {
    pub id: FileId,
    /// With no byte-order mark, and `\n` for each line break.
    pub text: Arc<str>,
    pub as_saved: String,
}

impl<'a> Reader<'a> {
    pub fn new(read: &'a dyn Fn(&Path) -> io::Result<Vec<u8>>, base: PathBuf) -> Self {
        Self { read, base, draft: None, sources: SourceFiles::default(), warnings: vec![] }
    }

    /// From now on, takes `text` for the contents of the file.
    pub fn pretend(&mut self, path: &Path, text: &str) {
        self.draft = Some((path.into(), text.into()));
    }

    pub fn shown(&self, path: &Path) -> PathBuf {
        match path.strip_prefix(&self.base) {
            Ok(within) if within.as_os_str().is_empty() => ".".into(),
            Ok(within) => within.into(),
            Err(_) => path.into(),
        }
    }

    /// Absent if there is no such file.
    pub(crate) fn file(&mut self, path: &Path) -> Outcome<Option<File>> {
        let draft = self.draft.as_ref().filter(|(edited, _)| edited == path);
        let bytes = match draft.map_or_else(|| (self.read)(path), |(_, text)| Ok(text.clone().into())) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Ok(None),
            read => read.map_err(cannot("read", &self.shown(path)))?,
        };
        let decoded = decode(self.sources.next_id(), &bytes);
        let text: Arc<str> = decoded.text.into();
        let id = self.sources.add(self.shown(path).to_string_lossy(), text.clone());
        let as_saved = String::from_utf8_lossy(&bytes).into();
        decoded.error.map_or(Ok(Some(File { id, text, as_saved })), Err)
    }
}

/// The way from the folder `from` to `to`. Both are canonical.
pub fn relative_path(from: &Path, to: &Path) -> PathBuf {
    let shared = from.components().zip(to.components()).take_while(|(left, right)| left == right).count();
    let up = from.components().skip(shared).map(|_| Component::ParentDir);
    let path: PathBuf = up.chain(to.components().skip(shared)).collect();
    if path.as_os_str().is_empty() { ".".into() } else { path }
}
