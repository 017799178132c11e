//! Packages on disk: a folder with `src/main.rok`, `src/lib.rok` or both, or else a lone file.

use std::path::{Path, PathBuf};

pub use rok_packages::{LIBRARY_ROOT, PROGRAM_ROOT};

/// The folders beside `src` whose files can be modules of the package.
pub const MOUNTED_FOLDERS: [&str; 2] = ["tests", "benches"];

pub struct Package {
    pub name: String,
    /// Empty for the current folder, so that paths within it print short.
    pub folder: PathBuf,
    /// Where builds put their results.
    pub target: PathBuf,
    pub program: Option<PathBuf>,
    pub library: Option<PathBuf>,
    /// Whether it is one file, with no folder of its own.
    pub is_anonymous: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Root {
    Library,
    Program,
}

impl Package {
    /// The program of one file and its modules.
    pub fn anonymous(file: &Path) -> Self {
        let folder = file.parent().unwrap_or(Path::new("")).to_owned();
        Self {
            name: file.file_stem().unwrap_or_default().to_string_lossy().into(),
            target: folder.join("target"),
            folder,
            program: Some(file.into()),
            library: None,
            is_anonymous: true,
        }
    }

    /// The package in `folder`, or the nearest one above it. `folder` is absolute.
    pub fn at_or_above(folder: &Path) -> Option<Self> {
        folder.ancestors().find(|folder| is_package(folder)).map(Self::in_folder)
    }

    /// The nearest package that has `path` within one of its folders of these names. `path` is absolute.
    pub fn containing(path: &Path, names: &[&str]) -> Option<Self> {
        let named = path.ancestors().filter(|folder| names.iter().any(|name| folder.ends_with(name)));
        named.filter_map(Path::parent).find(|folder| is_package(folder)).map(Self::in_folder)
    }

    fn in_folder(folder: &Path) -> Self {
        let root = |name| Some(folder.join(name)).filter(|root| root.is_file());
        Self {
            name: folder.file_name().map_or("main".into(), |name| name.to_string_lossy().into()),
            target: folder.join("target"),
            program: root(PROGRAM_ROOT),
            library: root(LIBRARY_ROOT),
            folder: folder.into(),
            is_anonymous: false,
        }
    }

    /// Shortens the paths that are within `base`.
    pub fn relative_to(mut self, base: &Path) -> Self {
        if let Ok(folder) = self.folder.strip_prefix(base).map(Path::to_owned) {
            self.target = folder.join("target");
            self.program = self.program.map(|_| folder.join(PROGRAM_ROOT));
            self.library = self.library.map(|_| folder.join(LIBRARY_ROOT));
            self.folder = folder;
        }
        self
    }

    /// The library comes first, as the program depends on it.
    pub fn roots(&self) -> impl Iterator<Item = (Root, &Path)> {
        let both = [(Root::Library, &self.library), (Root::Program, &self.program)];
        both.into_iter().filter_map(|(root, file)| Some((root, file.as_deref()?)))
    }
}

pub fn is_package(folder: &Path) -> bool {
    [PROGRAM_ROOT, LIBRARY_ROOT].iter().any(|root| folder.join(root).is_file())
}

/// The root file of a dependency, given as that file or as a folder above it.
pub fn library_root(path: &Path) -> Option<PathBuf> {
    [path.join(LIBRARY_ROOT), path.join("lib.rok"), path.into()].into_iter().find(|root| root.is_file())
}
