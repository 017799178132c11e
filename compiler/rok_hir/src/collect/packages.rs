//! The packages of a compilation, and the files and items of each.

use std::path::Path;

use super::{Location, Namespace, ScopeId, file_defs, graph, submodules, written_items};
use crate::{Db, DefId, Name, Origin, PackageData};

/// The most files in a package. `#[path]` can name one file many times, and so double the modules with each file.
pub(crate) const MAX_FILES: usize = 1 << 16;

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

pub(super) fn data_of(db: &dyn Db, root: DefId) -> Option<&PackageData> {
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

/// The [`required_packages`], and the bundled packages that any of them names.
#[salsa::tracked(returns(deref))]
pub(crate) fn packages(db: &dyn Db) -> Vec<DefId> {
    let mut roots = required_packages(db);
    let mut next = 1;
    while let Some(&root) = roots.get(next) {
        for package in visible_from(db, root).filter(|package| package.origin == Origin::Bundled) {
            let used = package_named(db, package.name, root).filter(|used| !roots.contains(used));
            roots.extend(used.filter(|used| is_named_in(db, root, *used)));
        }
        next += 1;
    }
    roots
}

/// The package, then those that it uses, directly or not, and the library.
#[salsa::tracked(returns(deref))]
pub(crate) fn reachable_packages(db: &dyn Db, root: DefId) -> Vec<DefId> {
    let mut roots = indexmap::IndexSet::from([root]);
    let mut next = 0;
    while let Some(&user) = roots.get_index(next).filter(|user| !user.is_in_stdlib(db)) {
        let is_used = |it: &&PackageData| match it.origin {
            Origin::Bundled => is_named_in(db, user, root_of(db, it)),
            origin => origin != Origin::Stdlib,
        };
        roots.extend(visible_from(db, user).filter(is_used).map(|package| root_of(db, package)));
        next += 1;
    }
    roots.insert(stdlib_root(db));
    roots.into_iter().collect()
}

/// The package that `pkg` meant in the template that this name comes from.
pub(crate) fn package_of_template(db: &dyn Db, name: Name, from: DefId) -> Option<DefId> {
    let name = name.as_str().strip_prefix(rok_syntax::FOREIGN_PACKAGE_PREFIX)?;
    reachable_packages(db, from.package_root(db))
        .iter()
        .skip(1)
        .copied()
        .find(|it| it.name(db).as_str() == name)
}

fn is_named_in(db: &dyn Db, root: DefId, package: DefId) -> bool {
    file_modules(db, root).iter().any(|&module| names_package(db, module, package))
}

/// Whether a path or an import in the module's file has the package's name in it.
#[salsa::tracked(returns(copy))]
fn names_package(db: &dyn Db, module: DefId, package: DefId) -> bool {
    let (items, name) = (written_items(db, module), package.name(db));
    items.imported_names().any(|imported| imported == name)
        || rok_syntax::is_path_prefix(&items.text, name.as_str())
}

/// The modules of a package that have files, the root first.
#[salsa::tracked(returns(deref))]
pub(crate) fn file_modules(db: &dyn Db, root: DefId) -> Vec<DefId> {
    let mut modules = vec![root];
    let mut next = 0;
    while let Some(&module) = modules.get(next).filter(|_| modules.len() <= MAX_FILES) {
        modules.extend(submodules(db, module));
        next += 1;
    }
    modules
}

/// Every definition of a package but its anonymous constants, file by file in source order.
#[salsa::tracked(returns(deref))]
pub(crate) fn package_items(db: &dyn Db, root: DefId) -> Vec<DefId> {
    let items = file_modules(db, root).iter().flat_map(|&module| file_defs(db, module));
    std::iter::once(root).chain(items.copied()).collect()
}
