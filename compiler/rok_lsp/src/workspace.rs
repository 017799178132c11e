//! Which package each open document belongs to.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::ffi::OsString;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Component, Path, PathBuf};

use lsp_types::Uri;
use percent_encoding::{percent_decode_str, percent_encode};
use rok_diagnostics::Source;
use rok_hir::{Config, Db, DefId, Mount, browse};
use tempfile::TempDir;

use crate::Setup;
use crate::database::{Database, Documents};
use crate::uris::RESERVED;

const MOUNTED: [&str; 2] = ["tests", "benches"];

pub struct Workspace {
    pub setup: Setup,
    pub documents: Documents,
    /// By root file.
    pub packages: BTreeMap<PathBuf, Database>,
    /// Copies of the embedded library's files, for the editor to show.
    library: OnceCell<Option<TempDir>>,
}

/// A document that is no file has its whole URI for a path.
pub fn path_of(uri: &Uri) -> PathBuf {
    match uri.scheme().map(|scheme| scheme.as_str()) {
        Some("file") => OsString::from_vec(percent_decode_str(uri.path().as_str()).collect()).into(),
        _ => uri.as_str().into(),
    }
}

impl Workspace {
    pub fn new(setup: Setup) -> Self {
        Workspace {
            setup,
            documents: Documents::default(),
            packages: BTreeMap::new(),
            library: OnceCell::new(),
        }
    }

    pub fn refresh(&mut self, path: &Path) {
        self.packages.values_mut().for_each(|db| db.refresh(path));
    }

    pub fn refresh_all(&mut self) {
        // A root or a file of tests may have come or gone.
        self.packages.retain(|root, db| *db.config() == config(&self.setup, root));
        for db in self.packages.values_mut() {
            db.rechecker.take();
            rok_hir::source_paths(db).iter().for_each(|path| db.refresh(path));
        }
    }

    /// Drops the packages that no open document is in, and gives the roots of the rest.
    pub fn open_roots(&mut self) -> Vec<PathBuf> {
        let paths: Vec<PathBuf> = self.documents.lock().keys().cloned().collect();
        let mut roots: Vec<PathBuf> = paths.iter().filter_map(|path| self.root_for(path)).collect();
        roots.sort();
        roots.dedup();
        self.packages.retain(|root, _| roots.contains(root));
        roots
    }

    /// The root of the package that has the file among its modules. Any other file is a program of its own.
    pub fn root_for(&mut self, path: &Path) -> Option<PathBuf> {
        if self.library.get().into_iter().flatten().any(|copies| path.starts_with(copies)) {
            return None;
        }
        let folder = sources_around(path);
        let scripts = self.packages.keys().filter(|root| *root != path && folder.is_none()).cloned();
        let beside = path.parent().filter(|_| folder.is_none()).map(roots_in).unwrap_or_default();
        let candidates: Vec<PathBuf> =
            folder.as_deref().map(roots_in).into_iter().flatten().chain(scripts).chain(beside).collect();
        let owner = candidates.into_iter().find(|root| {
            module_of(self.package(root), path).is_some_and(|it| it.is_local(&self.packages[root]))
        });
        Some(owner.unwrap_or_else(|| path.to_owned()))
    }

    pub fn package(&mut self, root: &Path) -> &mut Database {
        let Workspace { setup, documents, packages, .. } = self;
        let open = || Database::new(config(setup, root), documents.clone(), setup.oracle.clone());
        packages.entry(root.to_owned()).or_insert_with(open)
    }

    /// The editor's name for a file of the user's.
    pub fn uri_of(&self, path: &Path) -> Option<Uri> {
        if let Some(document) = self.documents.lock().get(path) {
            return Some(document.uri.clone());
        }
        let encoded = percent_encode(path.as_os_str().as_bytes(), RESERVED);
        path.is_absolute().then(|| format!("file://{encoded}").parse().ok())?
    }

    /// The same for any source, which is written out first if it is embedded.
    pub fn uri_to_show(&self, source: &Source) -> Option<Uri> {
        let path = Path::new(source.path());
        self.uri_of(path).or_else(|| {
            let copies = self.library.get_or_init(|| TempDir::with_prefix("rok-library-").ok()).as_ref()?;
            let within: PathBuf =
                path.components().skip(1).filter(|it| matches!(it, Component::Normal(_))).collect();
            let copy = copies.path().join(within);
            std::fs::create_dir_all(copy.parent()?)
                .and_then(|()| std::fs::write(&copy, source.text()))
                .ok()?;
            self.uri_of(&copy)
        })
    }
}

pub fn module_of(db: &Database, path: &Path) -> Option<DefId> {
    // Listing the modules is what reads their files.
    rok_hir::all_traits(db);
    browse::module_of_file(db, rok_hir::file_id(db, path)?)
}

fn config(setup: &Setup, root: &Path) -> Config {
    let flags = ["test", "debug_assertions"].map(|flag| (flag.to_owned(), None));
    let others = setup.externs.iter().filter(|(_, file)| file != root).cloned();
    let sources =
        root.parent().filter(|it| it.ends_with("src") && roots_in(it).first().is_some_and(|it| it == root));
    let mount = |name: &&str| Mount::of(sources?.parent()?, name);
    Config {
        is_library: root.ends_with("lib.rok"),
        externs: others.chain(own_library(root)).collect(),
        mounts: MOUNTED.iter().filter_map(mount).collect(),
        lints: setup.lints.clone(),
        cfg: setup.cfg.iter().cloned().chain(flags).collect(),
        ..Config::new(root)
    }
}

/// The `src` of the package that the file is in.
fn sources_around(path: &Path) -> Option<PathBuf> {
    let may_be_within = |folder: &&Path| MOUNTED.iter().chain(&["src"]).any(|name| folder.ends_with(name));
    let mut beside = path.ancestors().filter(may_be_within).map(|folder| folder.with_file_name("src"));
    beside.find(|sources| !roots_in(sources).is_empty())
}

fn roots_in(folder: &Path) -> Vec<PathBuf> {
    ["lib.rok", "main.rok"].map(|name| folder.join(name)).into_iter().filter(|root| root.is_file()).collect()
}

/// A package's program depends on its library, under the name of the package's folder.
fn own_library(root: &Path) -> Option<(String, PathBuf)> {
    let library =
        root.ends_with("src/main.rok").then(|| root.with_file_name("lib.rok")).filter(|it| it.is_file())?;
    Some((root.ancestors().nth(2)?.file_name()?.to_string_lossy().replace('-', "_"), library))
}
