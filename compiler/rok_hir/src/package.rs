//! The packages of a compilation, and lists of what they define.

use std::path::Path;

use crate::collect::{self, Location, ScopeId};
use crate::resolve::{Namespace, Target};
use crate::{Db, DefId, DefKind, Name, Origin, PackageData, Role, graph, lower};

/// `#[path]` can name one file many times, and so double the modules with each file.
pub(crate) const MOST_FILES: usize = 1 << 16;

/// The root module of the package being compiled.
#[salsa::tracked(returns(copy))]
pub fn local_root(db: &dyn Db) -> DefId {
    DefId::root(db, Origin::Local, Name::new("pkg"))
}

#[salsa::tracked(returns(copy))]
pub(crate) fn stdlib_root(db: &dyn Db) -> DefId {
    DefId::root(db, Origin::Stdlib, Name::new("rok"))
}

fn root_of(db: &dyn Db, package: &PackageData) -> DefId {
    DefId::root(db, package.origin, package.name)
}

fn data_of(db: &dyn Db, root: DefId) -> Option<&PackageData> {
    graph(db).packages.iter().find(|it| (it.name, it.origin) == (root.name(db), root.origin(db)))
}

pub(crate) fn root_location(db: &dyn Db, root: DefId) -> Option<Location> {
    let file = data_of(db, root)?.root.clone();
    Some(Location { folder: file.parent().unwrap_or(Path::new("")).to_owned(), file })
}

/// The packages that the package of `root` can name.
fn visible_from(db: &dyn Db, root: DefId) -> impl Iterator<Item = &PackageData> {
    let indices = data_of(db, root).into_iter().flat_map(|package| &package.dependencies);
    indices.map(|index| &graph(db).packages[*index])
}

/// The package that `name` means in the package of `from`. Its own module hides a bundled one.
pub(crate) fn package_named(db: &dyn Db, name: Name, from: DefId) -> Option<DefId> {
    // Most names are no package's, and this is quicker than finding the root.
    graph(db).packages.iter().find(|package| package.name == name)?;
    let root = from.package_root(db);
    let found = visible_from(db, root).find(|package| package.name == name)?;
    let is_hidden = || ScopeId::of(root).get(db).declared(name, Namespace::Types).is_some();
    (found.origin != Origin::Bundled || !is_hidden()).then(|| root_of(db, found))
}

pub(crate) fn dependencies(db: &dyn Db) -> impl Iterator<Item = DefId> {
    let packages = graph(db).packages.iter().filter(|package| package.origin == Origin::Dependency);
    packages.map(move |package| root_of(db, package))
}

/// The roots of the library, the package and its dependencies.
pub(crate) fn required_packages(db: &dyn Db) -> Vec<DefId> {
    [stdlib_root(db), local_root(db)].into_iter().chain(dependencies(db)).collect()
}

/// The same, and the bundled packages that any of them names.
#[salsa::tracked(returns(deref))]
pub(crate) fn packages(db: &dyn Db) -> Vec<DefId> {
    let mut roots = required_packages(db);
    let mut next = 1;
    while let Some(&root) = roots.get(next) {
        for package in visible_from(db, root).filter(|package| package.origin == Origin::Bundled) {
            let used = package_named(db, package.name, root).filter(|used| !roots.contains(used));
            let is_named =
                |used: &DefId| file_modules(db, root).iter().any(|&it| names_package(db, it, *used));
            roots.extend(used.filter(is_named));
        }
        next += 1;
    }
    roots
}

/// Whether a path or an import in the module's file has the package's name in it.
#[salsa::tracked(returns(copy))]
fn names_package(db: &dyn Db, module: DefId, package: DefId) -> bool {
    let (items, name) = (collect::file_items(db, module), package.name(db));
    items.imported_names().any(|imported| imported == name)
        || rok_syntax::is_path_prefix(&items.text, name.as_str())
}

/// The modules of a package that have files, the root first.
#[salsa::tracked(returns(deref))]
pub(crate) fn file_modules(db: &dyn Db, root: DefId) -> Vec<DefId> {
    let mut modules = vec![root];
    let mut next = 0;
    while let Some(&module) = modules.get(next).filter(|_| modules.len() <= MOST_FILES) {
        modules.extend(collect::file_defs(db, module).iter().filter(|def| def.role(db) == Role::FileModule));
        next += 1;
    }
    modules
}

/// Every definition of a package but its anonymous constants, file by file in source order.
#[salsa::tracked(returns(deref))]
pub(crate) fn package_items(db: &dyn Db, root: DefId) -> Vec<DefId> {
    let items = file_modules(db, root).iter().flat_map(|&module| collect::file_defs(db, module));
    std::iter::once(root).chain(items.copied()).collect()
}

pub(crate) fn package_defs(db: &dyn Db, root: DefId) -> Vec<DefId> {
    let mut defs = vec![];
    for &item in package_items(db, root) {
        let mut next = defs.len();
        defs.push(item);
        while let Some(&def) = defs.get(next) {
            defs.extend(lower::findings(db, def).flat_map(|found| &found.constants).map(|it| it.def));
            next += 1;
        }
    }
    defs
}

/// Every definition of the package: members, nested items and anonymous constants too.
#[salsa::tracked(returns(deref))]
pub fn local_defs(db: &dyn Db) -> Vec<DefId> {
    package_defs(db, local_root(db))
}

/// The same for the packages that were given as dependencies.
#[salsa::tracked(returns(deref))]
pub fn dependency_defs(db: &dyn Db) -> Vec<DefId> {
    dependencies(db).flat_map(|root| package_defs(db, root)).collect()
}

/// The same for `rok::` and the bundled packages that the package uses.
#[salsa::tracked(returns(deref))]
pub fn stdlib_defs(db: &dyn Db) -> Vec<DefId> {
    shipped_packages(db).flat_map(|root| package_defs(db, root)).collect()
}

pub(crate) fn shipped_packages(db: &dyn Db) -> impl Iterator<Item = DefId> {
    packages(db).iter().copied().filter(move |root| root.origin(db).ships_with_compiler())
}

fn all_of_kind(db: &dyn Db, kind: DefKind) -> Vec<DefId> {
    let items = packages(db).iter().flat_map(|&root| package_items(db, root));
    items.copied().filter(|def| def.kind(db) == kind).collect()
}

/// Those of the library, the package and the packages that it uses, nested ones too.
#[salsa::tracked(returns(deref))]
pub fn all_impls(db: &dyn Db) -> Vec<DefId> {
    all_of_kind(db, DefKind::Impl)
}

#[salsa::tracked(returns(deref))]
pub fn all_traits(db: &dyn Db) -> Vec<DefId> {
    all_of_kind(db, DefKind::Trait)
}

/// `main`, written or implicit.
#[salsa::tracked(returns(copy))]
pub fn entry_point(db: &dyn Db) -> Option<DefId> {
    if graph(db).is_library {
        return None;
    }
    let root = local_root(db);
    match ScopeId::of(root).get(db).declared(Name::new("main"), Namespace::Values).map(|it| it.target) {
        Some(Target::Def(main)) if main.kind(db) == DefKind::Function => Some(main),
        _ => collect::file_defs(db, root).iter().copied().find(|def| def.role(db) == Role::ImplicitMain),
    }
}

/// The libraries that `#[link]` names, each with whether it is static.
pub fn link_libraries(db: &dyn Db) -> Vec<(Name, bool)> {
    let modules = packages(db).iter().flat_map(|&root| file_modules(db, root));
    let libraries = modules.flat_map(|&module| &collect::file_items(db, module).libraries);
    libraries.copied().collect::<indexmap::IndexSet<_>>().into_iter().collect()
}
