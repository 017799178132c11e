//! A database whose files live in memory, with no MLIR behind it.

use std::io;
use std::path::Path;
use std::sync::{Arc, Mutex};

use rok_hir::{Config, Files};
use rok_ir::{MlirClass, MlirType, Storage};

#[salsa::db]
pub struct Database {
    storage: salsa::Storage<Self>,
    config: Config,
    files: Files,
    executed: Arc<Mutex<Vec<salsa::DatabaseKeyIndex>>>,
}

impl Database {
    /// The first file is the root.
    pub fn with(config: Config, files: &[(&str, &str)]) -> Database {
        let executed = Arc::<Mutex<Vec<_>>>::default();
        let log = executed.clone();
        let storage = salsa::Storage::new(Some(Box::new(move |event| {
            if let salsa::EventKind::WillExecute { database_key } = event.kind {
                log.lock().unwrap().push(database_key);
            }
        })));
        let config = Config { root: files[0].0.into(), ..config };
        let mut db = Database { storage, config, files: Files::default(), executed };
        files.iter().for_each(|(path, text)| db.write(path, text));
        db
    }

    /// A program of one file, `main.rok`.
    pub fn of(text: &str) -> Database {
        Database::with(Config::default(), &[("main.rok", text)])
    }

    pub fn write(&mut self, path: &str, contents: impl AsRef<[u8]>) {
        rok_hir::set_file_contents(self, Path::new(path), Ok(contents.as_ref().to_vec()));
    }

    /// How often each of the named queries runs during `work`.
    pub fn runs<const N: usize>(&self, queries: [&str; N], work: impl FnOnce(&Self)) -> [usize; N] {
        self.executed.lock().unwrap().clear();
        work(self);
        let executed = self.executed.lock().unwrap();
        let calls: Vec<String> =
            salsa::attach(self, || executed.iter().map(|key| format!("{key:?}")).collect());
        queries.map(|query| calls.iter().filter(|call| call.split('(').next() == Some(query)).count())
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

    fn read_file(&self, _: &Path) -> io::Result<Vec<u8>> {
        Err(io::ErrorKind::NotFound.into())
    }
}

#[salsa::db]
impl rok_types::Db for Database {
    fn oracle(&self) -> &dyn rok_ir::TypeOracle {
        &Credulous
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
