//! Which package each open document belongs to.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::ffi::OsString;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use lsp_types::Uri;
use percent_encoding::{percent_decode_str, percent_encode};
use rok_diagnostics::Source;
use rok_hir::{DefId, PackageGraph, browse};
use rok_mir::Rechecker;
use rok_project::{Database, MOUNTED_FOLDERS, ManifestError, Package, Root};
use tempfile::TempDir;

use crate::Setup;
use crate::documents::Documents;
use crate::uris::RESERVED;

pub struct OpenPackage {
    pub db: Database,
    pub rechecker: Rechecker,
    pub manifest_error: Option<ManifestError>,
}

pub struct Workspace {
    pub setup: Setup,
    pub documents: Arc<Documents>,
    /// By root file.
    pub packages: BTreeMap<PathBuf, OpenPackage>,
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
        Workspace { setup, documents: Arc::default(), packages: BTreeMap::new(), library: OnceCell::new() }
    }

    pub fn refresh(&mut self, path: &Path) {
        self.packages.values_mut().for_each(|package| package.db.refresh(path));
    }

    pub fn refresh_all(&mut self) {
        // A root, a dependency or a file of tests may have come or gone.
        self.packages.retain(|root, package| {
            let (now, manifest_error) = graph(&self.setup, &self.documents, root);
            package.manifest_error = manifest_error;
            *rok_hir::graph(&package.db) == now
        });
        for package in self.packages.values_mut() {
            package.rechecker = Rechecker::default();
            package.db.refresh_all();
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
        let is_manifest = path.ends_with("rok.lock") || path.extension().is_some_and(|it| it == "rokon");
        if is_manifest || self.library.get().into_iter().flatten().any(|copies| path.starts_with(copies)) {
            return None;
        }
        let candidates: Vec<PathBuf> = match package_around(path) {
            Some(package) => package.roots().map(|(_, root)| root.to_owned()).collect(),
            None => {
                let scripts = self.packages.keys().filter(|root| *root != path).cloned();
                let beside = ["lib.rok", "main.rok"].map(|name| path.with_file_name(name));
                scripts.chain(beside.into_iter().filter(|root| root.is_file())).collect()
            }
        };
        let owner = candidates.into_iter().find(|root| {
            let db = self.package(root);
            module_of(db, path).is_some_and(|module| module.is_local(db))
        });
        Some(owner.unwrap_or_else(|| path.to_owned()))
    }

    /// The roots of every package that could name what the file declares: its own, and the open ones.
    pub fn roots_around(&mut self, path: &Path) -> Vec<PathBuf> {
        let mut roots = self.open_roots();
        roots.extend(self.root_for(path));
        let beside: Vec<Package> = roots.iter().filter_map(|root| package_around(root)).collect();
        roots.extend(beside.iter().flat_map(Package::roots).map(|(_, root)| root.to_owned()));
        roots.sort();
        roots.dedup();
        roots.iter().for_each(|root| _ = self.package(root));
        roots
    }

    pub fn package(&mut self, root: &Path) -> &Database {
        let Workspace { setup, documents, packages, .. } = self;
        let open = || {
            let (graph, manifest_error) = graph(setup, documents, root);
            let db = Database::new(graph, documents.clone(), setup.oracle.clone());
            OpenPackage { db, rechecker: Rechecker::default(), manifest_error }
        };
        &packages.entry(root.to_owned()).or_insert_with(open).db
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
    browse::module_of_file(db, rok_hir::file_id(db, path)?)
}

/// Without the manifest's dependencies, if that has an error.
fn graph(setup: &Setup, documents: &Documents, root: &Path) -> (PackageGraph, Option<ManifestError>) {
    let mut options = setup.options.clone();
    options.cfg.extend(["test", "debug_assertions"].map(|flag| (flag.to_owned(), None)));
    options.externs.retain(|(_, file)| file != root);
    options.mounted = MOUNTED_FOLDERS.into();
    let kind = if root.ends_with("lib.rok") { Root::Library } else { Root::Program };
    let package = package_around(root).filter(|package| package.roots().any(|(_, file)| file == root));
    let alone =
        || Package { library: (kind == Root::Library).then(|| root.into()), ..Package::anonymous(root) };
    let mut package = package.unwrap_or_else(alone);
    let error = rok_project::apply_manifest(&mut package, &mut options, documents);
    (rok_project::package_graph(&package, kind, &options), error)
}

fn package_around(path: &Path) -> Option<Package> {
    Package::containing(path, &[&["src"][..], &MOUNTED_FOLDERS].concat())
}
