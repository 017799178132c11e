//! The checker's queries, on a database with no MLIR behind it.

mod incremental;

use std::path::Path;
use std::sync::{Arc, Mutex};

use rok_diagnostics::{Colour, render};
use rok_hir::{Config, Files};
use rok_ir::{MlirClass, MlirType, Storage};

#[salsa::db]
struct Database {
    storage: salsa::Storage<Self>,
    config: Config,
    files: Files,
    executed: Arc<Mutex<Vec<salsa::DatabaseKeyIndex>>>,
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

impl Database {
    fn new() -> Database {
        let executed = Arc::<Mutex<Vec<_>>>::default();
        let log = executed.clone();
        let storage = salsa::Storage::new(Some(Box::new(move |event| {
            if let salsa::EventKind::WillExecute { database_key } = event.kind {
                log.lock().unwrap().push(database_key);
            }
        })));
        Database {
            storage,
            config: Config { root: "main.rok".into(), ..Config::default() },
            files: Files::default(),
            executed,
        }
    }

    /// Checks the text, and gives the name of each query that ran.
    fn check(&mut self, text: &str) -> Vec<String> {
        rok_hir::set_file_contents(self, Path::new("main.rok"), Ok(text.into()));
        assert_eq!(rok_types::package_diagnostics(self), []);
        let executed = std::mem::take(&mut *self.executed.lock().unwrap());
        let name = |key| format!("{key:?}").split('(').next().unwrap_or_default().to_owned();
        salsa::attach(self, || executed.iter().map(name).collect())
    }
}

#[test]
fn every_declaration_and_body_of_the_libraries_checks() {
    let check = || {
        let mut db = Database::new();
        db.check("use simd::*; use tensor::*;");
        let (found, sources) = (rok_types::stdlib_diagnostics(&db), rok_hir::source_files(&db));
        found.iter().map(|it| render(it, &sources, Colour::Never)).collect::<String>()
    };
    let report = std::thread::Builder::new().stack_size(64 << 20).spawn(check).unwrap().join().unwrap();
    assert!(report.is_empty(), "{report}");
}
