//! The database trait, and the description of what to compile.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use crate::{Files, Level, Name};

#[salsa::db]
pub trait Db: salsa::Database {
    /// The same for the life of the database.
    fn config(&self) -> &Config;

    fn files(&self) -> &Files;

    /// Called once for each file. [`set_file_contents`](crate::set_file_contents) records later changes.
    fn read_file(&self, path: &Path) -> io::Result<Vec<u8>> {
        std::fs::read(path)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Config {
    /// The package's `main.rok` or `lib.rok`, or a lone file, as diagnostics are to show it.
    pub root: PathBuf,
    /// A library has no entry point and no top-level statements.
    pub is_library: bool,
    /// Each dependency's name and `lib.rok`.
    pub externs: Vec<(String, PathBuf)>,
    pub mounts: Vec<Mount>,
    /// The flags and `key = "value"` pairs that `#[cfg]` finds true, besides those of the target.
    pub cfg: Vec<(String, Option<String>)>,
    /// The levels of lints and groups, a later one winning. Attributes override them.
    pub lints: Vec<(Name, Level)>,
    /// A folder to read the standard library from, in place of the embedded one.
    pub stdlib: Option<PathBuf>,
}

impl Config {
    /// An executable with no dependencies, and the standard library that `ROKC_STDLIB` names, if any.
    pub fn new(root: impl Into<PathBuf>) -> Config {
        let stdlib = std::env::var_os("ROKC_STDLIB").filter(|folder| !folder.is_empty()).map(PathBuf::from);
        Config { root: root.into(), stdlib, ..Config::default() }
    }
}

/// A folder beside `src`, such as `tests`, whose files are modules within the module of that name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mount {
    pub name: String,
    /// By the module's name.
    pub files: BTreeMap<String, PathBuf>,
}

impl Mount {
    /// Absent if the package has no such folder, or that has no source file.
    pub fn of(package: &Path, name: &str) -> Option<Mount> {
        let paths = std::fs::read_dir(package.join(name)).ok()?.flatten().map(|entry| entry.path());
        let named = |path: PathBuf| {
            let module = path.file_name()?.to_str()?.strip_suffix(".rok")?;
            (!module.starts_with('.')).then(|| (module.to_owned(), path.clone()))
        };
        let files: BTreeMap<_, _> = paths.filter_map(named).collect();
        (!files.is_empty()).then(|| Mount { name: name.into(), files })
    }
}
