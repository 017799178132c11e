//! Lowers small packages that live in memory.

mod imports;
mod incremental;
mod lowering;
mod packages;

use std::io;
use std::path::Path;
use std::sync::{Arc, Mutex};

use rok_hir::{Config, Files};

#[salsa::db]
struct Database {
    storage: salsa::Storage<Self>,
    config: Config,
    files: Files,
    /// The queries that have run.
    log: Arc<Mutex<Vec<salsa::DatabaseKeyIndex>>>,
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

impl Database {
    /// The first file is the root.
    fn with(config: Config, files: &[(&str, &str)]) -> Database {
        let log = Arc::<Mutex<Vec<_>>>::default();
        let recorded = log.clone();
        let storage = salsa::Storage::new(Some(Box::new(move |event| {
            if let salsa::EventKind::WillExecute { database_key } = event.kind {
                recorded.lock().unwrap().push(database_key);
            }
        })));
        let mut db = Database {
            storage,
            config: Config { root: files[0].0.into(), ..config },
            files: Files::default(),
            log,
        };
        files.iter().for_each(|(path, text)| db.write(path, text));
        db
    }

    fn of(text: &str) -> Database {
        Database::with(Config::default(), &[("main.rok", text)])
    }

    fn write(&mut self, path: &str, text: &str) {
        rok_hir::set_file_contents(self, Path::new(path), Ok(text.into()));
    }

    /// Each message, followed by its help.
    fn errors(&self) -> Vec<String> {
        let describe = |it: rok_diagnostics::Diagnostic| [vec![it.message], it.help].concat().join("; ");
        rok_hir::diagnostics(self).into_iter().map(describe).collect()
    }
}

/// The source has no errors, and its HIR has the fragment.
#[track_caller]
fn lowers(text: &str, fragment: &str) {
    let db = Database::of(text);
    assert_eq!(db.errors(), [""; 0]);
    let dump = rok_hir::dump(&db);
    assert!(dump.contains(fragment), "no `{fragment}` in:\n{dump}");
}

/// The source has one error, whose message or help has the fragment.
#[track_caller]
fn rejects(text: &str, fragment: &str) {
    let errors = Database::of(text).errors();
    assert!(matches!(&errors[..], [only] if only.contains(fragment)), "wanted `{fragment}`, got {errors:#?}");
}
