//! A project whose files live in memory, with no MLIR behind it.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use rok_hir::FileIdentity;
use rok_ir::{MlirClass, MlirType, Storage};
use rok_project::{Database, FileSystem, Options, Package, Root, package_graph};

pub struct Project {
    pub db: Database,
    files: Arc<Memory>,
    executed: Arc<Mutex<Vec<salsa::DatabaseKeyIndex>>>,
}

impl Project {
    /// The first file is the root.
    pub fn with(options: &Options, files: &[(&str, &str)]) -> Project {
        let executed = Arc::<Mutex<Vec<_>>>::default();
        let log = executed.clone();
        let storage = salsa::Storage::new(Some(Box::new(move |event| {
            if let salsa::EventKind::WillExecute { database_key } = event.kind {
                log.lock().unwrap().push(database_key);
            }
        })));
        let graph = package_graph(&Package::anonymous(files[0].0.as_ref()), Root::Program, options);
        let files = files.iter().map(|(path, text)| (path.into(), text.as_bytes().into()));
        let files = Arc::new(Memory(Mutex::new(files.collect())));
        Project {
            db: Database::with_storage(storage, graph, files.clone(), Arc::new(Credulous)),
            files,
            executed,
        }
    }

    /// A program of one file, `main.rok`.
    pub fn of(text: &str) -> Project {
        Project::with(&Options::default(), &[("main.rok", text)])
    }

    pub fn write(&mut self, path: &str, contents: impl AsRef<[u8]>) {
        self.executed.lock().unwrap().clear();
        self.files.0.lock().unwrap().insert(path.into(), contents.as_ref().into());
        self.db.refresh(path.as_ref());
    }

    /// How often each of the named queries runs for the last write, or else since the start, and during `work`.
    pub fn runs<const N: usize>(&self, queries: [&str; N], work: impl FnOnce(&Database)) -> [usize; N] {
        work(&self.db);
        let executed = std::mem::take(&mut *self.executed.lock().unwrap());
        let calls: Vec<String> =
            salsa::attach(&self.db, || executed.iter().map(|key| format!("{key:?}")).collect());
        queries.map(|query| calls.iter().filter(|call| call.split('(').next() == Some(query)).count())
    }
}

struct Memory(Mutex<HashMap<PathBuf, Vec<u8>>>);

impl FileSystem for Memory {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.0.lock().unwrap().get(path).cloned().ok_or(io::ErrorKind::NotFound.into())
    }

    fn identity(&self, _: &Path) -> Option<FileIdentity> {
        None
    }
}

/// Takes every text for a type that can be stored.
struct Credulous;

impl rok_ir::TypeOracle for Credulous {
    fn resolve_type(&self, text: &str) -> Result<MlirType, String> {
        let storage = Some(Storage { size: 8, align: 8, has_pointers: false });
        Ok(MlirType { text: text.to_owned(), class: MlirClass::Other, storage })
    }
}
