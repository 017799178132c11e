//! Decides which packages a compilation has, and which of them each can name.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

use rok_hir::{Cfg, Level, Mount, Name, Origin, PackageData, PackageGraph};
use rok_packages::{FeatureChoice, Library, LintLevel, Resolved, code_name};
use rok_target::Target;

use crate::{Package, Root, stdlib};

const FEATURE: &str = "feature";

#[derive(Clone, Default)]
pub struct Options {
    /// The name and the root file of each library that every package sees.
    pub externs: Vec<(String, PathBuf)>,
    /// The name of a library, and a feature that is on in it.
    pub extern_features: Vec<(String, String)>,
    /// What the manifest adds. Each of its libraries is seen only by the packages that declare it.
    pub resolved: Resolved,
    /// What [`apply_manifest`](crate::apply_manifest) turns on.
    pub features: FeatureChoice,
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
    // Features and tests belong to the package being compiled.
    let is_shared = |(key, _): &Cfg| key == "debug_assertions" || key.starts_with("target_");
    let of_target = options.target.cfg().map(|(key, value)| (key.into(), Some(value)));
    let given = options.cfg.iter().cloned().chain(features(&options.resolved.features));
    let (shared_cfg, local_cfg): (Vec<_>, Vec<_>) = given.chain(of_target).partition(is_shared);

    let own_library = own_library.clone().map(|root| Library {
        name: code_name(&package.name),
        root,
        features: local_cfg
            .iter()
            .filter(|(key, _)| key == FEATURE)
            .filter_map(|(_, name)| name.clone())
            .collect(),
        dependencies: options.resolved.dependencies.clone(),
    });
    let libraries = libraries(options, own_library);
    let index_of: HashMap<&str, usize> = libraries.iter().map(|it| it.name.as_str()).zip(1..).collect();
    let bundled = libraries.len() + 1..libraries.len() + 1 + stdlib::BUNDLED.len();
    let edges = |declared: &[String]| -> Vec<usize> {
        let names = options.externs.iter().map(|(name, _)| name).chain(declared);
        names.filter_map(|name| index_of.get(name.as_str()).copied()).chain(bundled.clone()).collect()
    };
    let node = |name: &str, origin, root, dependencies, cfg| PackageData {
        name: Name::new(name),
        origin,
        root,
        dependencies,
        cfg,
    };

    let own_name = (root == Root::Program && package.library.is_some()).then(|| code_name(&package.name));
    let declared: Vec<_> = options.resolved.dependencies.iter().cloned().chain(own_name).collect();
    let mut packages =
        vec![node("pkg", Origin::Local, file.clone().unwrap_or_default(), edges(&declared), local_cfg)];
    packages.extend(libraries.iter().map(|it| {
        node(
            &it.name,
            Origin::Dependency,
            it.root.clone(),
            edges(&it.dependencies),
            features(&it.features).collect(),
        )
    }));
    let shipped = |name, origin, root| {
        node(name, origin, stdlib::folder().join(root), bundled.clone().collect(), vec![])
    };
    packages.extend(stdlib::BUNDLED.map(|name| shipped(name, Origin::Bundled, format!("{name}/lib.rok"))));
    packages.push(shipped("rok", Origin::Stdlib, "lib.rok".into()));

    let is_first_root = package.roots().next().is_some_and(|(first, _)| first == root);
    let mounted = options.mounted.iter().filter(|_| is_first_root && !package.is_anonymous);
    PackageGraph {
        packages,
        is_library: root == Root::Library,
        mounts: mounted.filter_map(|name| mount(&package.folder, name)).collect(),
        shared_cfg,
        lints: options.resolved.lints.iter().map(lint).chain(options.lints.iter().copied()).collect(),
    }
}

/// Those of `--extern`, those of the manifest, and the package's own. The first of a name replaces the others.
fn libraries(options: &Options, own: Option<Library>) -> Vec<Library> {
    let declared = &options.resolved.libraries;
    let given =
        options.externs.iter().map(|(name, root)| match declared.iter().find(|it| it.name == *name) {
            Some(replaced) => Library { root: root.clone(), ..replaced.clone() },
            None => {
                let dependencies = own.iter().map(|own| own.name.clone()).collect();
                Library { name: name.clone(), root: root.clone(), features: vec![], dependencies }
            }
        });
    let mut seen = HashSet::new();
    let all = given.chain(declared.iter().cloned()).chain(own.clone());
    let mut libraries: Vec<_> = all.filter(|library| seen.insert(library.name.clone())).collect();
    for library in &mut libraries {
        let given = options.extern_features.iter().filter(|(name, _)| *name == library.name);
        library.features.extend(given.map(|(_, feature)| feature.clone()));
    }
    libraries
}

fn features(names: &[String]) -> impl Iterator<Item = Cfg> {
    names.iter().map(|name| (FEATURE.into(), Some(name.clone())))
}

fn lint((name, level): &(String, LintLevel)) -> (Name, Level) {
    let level = match level {
        LintLevel::Allow => Level::Allow,
        LintLevel::Warn => Level::Warn,
        LintLevel::Deny => Level::Deny,
    };
    (Name::new(name), level)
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
