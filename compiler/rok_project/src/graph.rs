//! Decides which packages a compilation has, and which of them each can name.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rok_hir::{Cfg, Level, Mount, Name, Origin, PackageData, PackageGraph};
use rok_target::Target;

use crate::{Package, Root, stdlib};

#[derive(Clone, Default)]
pub struct Options {
    /// The name and the root file of each dependency. Each sees all the others.
    pub externs: Vec<(String, PathBuf)>,
    pub target: Target,
    /// What `#[cfg]` finds true, besides the facts of the target.
    pub cfg: Vec<Cfg>,
    /// The levels of lints and groups, a later one winning.
    pub lints: Vec<(Name, Level)>,
    /// Which of the [`MOUNTED_FOLDERS`](crate::MOUNTED_FOLDERS) are modules of the library, or else of the program.
    pub mounted: Vec<&'static str>,
}

/// The graph for compiling one root of a package.
pub fn package_graph(package: &Package, root: Root, options: &Options) -> PackageGraph {
    let (file, own_library) = match root {
        Root::Library => (&package.library, &None),
        Root::Program => (&package.program, &package.library),
    };
    let own_library = own_library.iter().map(|file| (package.name.replace('-', "_"), file.clone()));
    let mut nodes = vec![(Name::new("pkg"), Origin::Local, file.clone().unwrap_or_default())];
    for (name, file) in options.externs.iter().cloned().chain(own_library) {
        if nodes.iter().all(|node| node.0.as_str() != name) {
            nodes.push((Name::new(&name), Origin::Dependency, file));
        }
    }
    let (first_bundled, library) = (nodes.len(), stdlib::folder());
    let bundled = |name| (Name::new(name), Origin::Bundled, library.join(name).join("lib.rok"));
    nodes.extend(stdlib::BUNDLED.map(bundled));
    let end = nodes.len();
    nodes.push((Name::new("rok"), Origin::Stdlib, library.join("lib.rok")));
    let with_edges = |(name, origin, root): (Name, Origin, PathBuf)| {
        let first = if origin.ships_with_compiler() { first_bundled } else { 1 };
        PackageData { name, origin, root, dependencies: (first..end).collect() }
    };

    let is_first_root = package.roots().next().is_some_and(|(first, _)| first == root);
    let mounted = options.mounted.iter().filter(|_| is_first_root && !package.is_anonymous);
    // Features and tests belong to the package being compiled.
    let is_shared = |(key, _): &Cfg| key == "debug_assertions" || key.starts_with("target_");
    let of_target = options.target.cfg().map(|(key, value)| (key.into(), Some(value)));
    let (shared_cfg, local_cfg) = options.cfg.iter().cloned().chain(of_target).partition(is_shared);
    PackageGraph {
        packages: nodes.into_iter().map(with_edges).collect(),
        is_library: root == Root::Library,
        mounts: mounted.filter_map(|name| mount(&package.folder, name)).collect(),
        shared_cfg,
        local_cfg,
        lints: options.lints.clone(),
    }
}

/// Absent if the package has no such folder, or that has no source file.
fn mount(package: &Path, name: &str) -> Option<Mount> {
    let paths = std::fs::read_dir(package.join(name)).ok()?.flatten().map(|entry| entry.path());
    let named = |path: PathBuf| {
        let module = path.file_name()?.to_str()?.strip_suffix(".rok")?;
        (!module.starts_with('.')).then(|| (module.to_owned(), path.clone()))
    };
    let files: BTreeMap<_, _> = paths.filter_map(named).collect();
    (!files.is_empty()).then(|| Mount { name: name.into(), files })
}
