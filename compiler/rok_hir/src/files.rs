//! Source files as database inputs, read on first use from disk or from the embedded library.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use indexmap::IndexMap;
use rok_diagnostics::{Diagnostic, FileId, SourceFiles, decode};
use rustc_hash::{FxBuildHasher, FxHashMap};
use salsa::{Durability, Setter};

use crate::collect::FileItems;
use crate::{Db, DefId};

/// The folder that the embedded files appear to be in.
const EMBEDDED_FOLDER: &str = "<stdlib>";
const EMBEDDED: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/stdlib.rs"));

/// The files that have been asked for. A clone shares them.
#[derive(Clone, Default)]
pub struct Files {
    /// In the order of their ids.
    table: Arc<Mutex<FileTable>>,
    /// What each module's file held when it last had no diagnostics. An edit is compared with that.
    faultless: Arc<Mutex<FxHashMap<DefId, Arc<FileItems>>>>,
}

type FileTable = IndexMap<PathBuf, File, FxBuildHasher>;

impl Files {
    fn table(&self) -> MutexGuard<'_, FileTable> {
        self.table.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn last_faultless(&self, module: DefId) -> Option<Arc<FileItems>> {
        self.faultless.lock().unwrap_or_else(PoisonError::into_inner).get(&module).cloned()
    }

    pub(crate) fn keep_faultless(&self, module: DefId, items: Arc<FileItems>) {
        self.faultless.lock().unwrap_or_else(PoisonError::into_inner).insert(module, items);
    }
}

#[salsa::input]
pub(crate) struct File {
    #[returns(copy)]
    pub id: FileId,
    pub contents: Contents,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Contents {
    Text(Arc<str>),
    /// Not UTF-8. The text serves only to show the place.
    Undecodable(Arc<str>, Box<Diagnostic>),
    Unreadable(io::ErrorKind),
}

impl Contents {
    fn new(id: FileId, bytes: io::Result<Vec<u8>>) -> Contents {
        match bytes.map(|bytes| decode(id, &bytes)) {
            Ok(decoded) => match decoded.error {
                None => Contents::Text(decoded.text.into()),
                Some(error) => Contents::Undecodable(decoded.text.into(), Box::new(error)),
            },
            Err(error) => Contents::Unreadable(error.kind()),
        }
    }

    pub fn text(&self) -> Option<&Arc<str>> {
        match self {
            Contents::Text(text) | Contents::Undecodable(text, _) => Some(text),
            Contents::Unreadable(_) => None,
        }
    }
}

pub(crate) fn stdlib_folder(db: &dyn Db) -> &Path {
    db.config().stdlib.as_deref().unwrap_or(Path::new(EMBEDDED_FOLDER))
}

pub(crate) fn open(db: &dyn Db, path: &Path) -> File {
    let mut table = db.files().table();
    if let Some(&file) = table.get(path) {
        return file;
    }
    let id = FileId(table.len() as u32);
    let (bytes, durability) = match path.strip_prefix(EMBEDDED_FOLDER) {
        Ok(name) => (read_embedded(name), Durability::HIGH),
        Err(_) => (db.read_file(path), Durability::LOW),
    };
    let file = File::builder(id, Contents::new(id, bytes)).durability(durability).new(db);
    table.insert(path.to_owned(), file);
    file
}

fn read_embedded(name: &Path) -> io::Result<Vec<u8>> {
    let name = name.to_string_lossy();
    let index = EMBEDDED.binary_search_by_key(&&*name, |entry| entry.0);
    index.map(|index| EMBEDDED[index].1.to_vec()).map_err(|_| io::ErrorKind::NotFound.into())
}

/// Replaces what the file at `path` holds, as an editor does with unsaved text.
pub fn set_file_contents(db: &mut dyn Db, path: &Path, bytes: io::Result<Vec<u8>>) {
    let file = open(db, path);
    let contents = Contents::new(file.id(db), bytes);
    if *file.contents(db) != contents {
        file.set_contents(db).to(contents);
    }
}

/// The id of a file that has been read.
pub fn file_id(db: &dyn Db, path: &Path) -> Option<FileId> {
    db.files().table().get_index_of(path).map(|index| FileId(index as u32))
}

/// Every file that has been read so far, so call it after the queries whose spans it is to explain.
pub fn source_files(db: &dyn Db) -> SourceFiles {
    let mut sources = SourceFiles::default();
    for (path, file) in db.files().table().iter() {
        if let Some(text) = file.contents(db).text() {
            sources.insert(file.id(db), path.to_string_lossy(), text.clone());
        }
    }
    sources
}

/// The paths on disk that have been looked at so far, whether or not a file was there.
pub fn source_paths(db: &dyn Db) -> Vec<PathBuf> {
    db.files().table().keys().filter(|path| !path.starts_with(EMBEDDED_FOLDER)).cloned().collect()
}
