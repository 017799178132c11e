//! The packages of a compilation, as `rok_project` describes them.

use std::collections::BTreeMap;
use std::path::PathBuf;

use crate::{Level, Name};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PackageGraph {
    /// The package being compiled comes first. The standard library is among them.
    pub packages: Vec<PackageData>,
    /// Whether the first is a library, which has no entry point and no top-level statements.
    pub is_library: bool,
    /// Folders of modules that the first has beside its `src`.
    pub mounts: Vec<Mount>,
    /// The flags and `key = "value"` pairs that `#[cfg]` finds true in every package.
    pub shared_cfg: Vec<Cfg>,
    /// The levels of lints and groups, a later one winning. Attributes override them.
    pub lints: Vec<(Name, Level)>,
}

pub type Cfg = (String, Option<String>);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PackageData {
    /// No two packages have both the same name and the same origin.
    pub name: Name,
    pub origin: Origin,
    /// Its `main.rok` or `lib.rok`, or a lone file, as diagnostics are to show it.
    pub root: PathBuf,
    /// The packages that it can name, as indices into the graph's. The first of a name wins.
    pub dependencies: Vec<usize>,
    /// What `#[cfg]` finds true in this package alone, such as `test` and its features.
    pub cfg: Vec<Cfg>,
}

/// Where a package comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Origin {
    Local,
    Dependency,
    Stdlib,
    /// It comes with the compiler but is not part of `rok::`, and is read only if a package names it.
    Bundled,
}

impl Origin {
    pub fn ships_with_compiler(self) -> bool {
        matches!(self, Origin::Stdlib | Origin::Bundled)
    }
}

/// A folder beside `src`, such as `tests`, whose files are modules within the module of that name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mount {
    pub name: String,
    /// By the module's name.
    pub files: BTreeMap<String, PathBuf>,
}
