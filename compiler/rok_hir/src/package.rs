//! The packages of a compilation, and lists of what they define.

use std::path::{Path, PathBuf};

use crate::collect::{self, Location, ScopeId};
use crate::files::stdlib_folder;
use crate::resolve::{Namespace, Target};
use crate::{Db, DefId, DefKind, Name, Origin, Role, lower};

/// The packages that come with the compiler but are not part of `rok::`.
const BUNDLED: [&str; 2] = ["simd", "tensor"];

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

pub(crate) fn root_location(db: &dyn Db, root: DefId) -> Location {
    let config = db.config();
    let name = root.name(db).as_str();
    let file = match root.origin(db) {
        Origin::Local => config.root.clone(),
        Origin::Stdlib => stdlib_folder(db).join("lib.rok"),
        Origin::Bundled => stdlib_folder(db).join(name).join("lib.rok"),
        Origin::Dependency => {
            config.externs.iter().find(|entry| entry.0 == name).map_or_else(PathBuf::new, |it| it.1.clone())
        }
    };
    let folder = file.parent().unwrap_or(Path::new("")).to_owned();
    Location { file, folder }
}

/// The package that `name` means in the package of `from`. Its own module hides a bundled one.
pub(crate) fn package_named(db: &dyn Db, name: Name, from: DefId) -> Option<DefId> {
    let is_dependency = db.config().externs.iter().any(|entry| entry.0 == name.as_str());
    if is_dependency && !from.origin(db).ships_with_compiler() {
        return Some(DefId::root(db, Origin::Dependency, name));
    }
    let is_hidden = || ScopeId::of(from.package_root(db)).get(db).declared(name, Namespace::Types).is_some();
    (BUNDLED.contains(&name.as_str()) && !is_hidden()).then(|| DefId::root(db, Origin::Bundled, name))
}

pub(crate) fn dependencies(db: &dyn Db) -> impl Iterator<Item = DefId> {
    db.config().externs.iter().map(move |entry| DefId::root(db, Origin::Dependency, Name::new(&entry.0)))
}

/// The roots of the library, the package, its dependencies and the bundled packages that any of them names.
#[salsa::tracked(returns(deref))]
pub(crate) fn packages(db: &dyn Db) -> Vec<DefId> {
    let mut roots = vec![stdlib_root(db), local_root(db)];
    roots.extend(dependencies(db));
    let mut next = 1;
    while let Some(&root) = roots.get(next) {
        for name in BUNDLED.into_iter().filter(|name| mentions(db, root, name)) {
            let used = package_named(db, Name::new(name), root);
            roots.extend(used.filter(|used| !roots.contains(used)));
        }
        next += 1;
    }
    roots
}

/// Searching the text is enough: a package that is loaded and not used only costs time.
fn mentions(db: &dyn Db, root: DefId, word: &str) -> bool {
    file_modules(db, root).iter().any(|&module| collect::file_items(db, module).text.contains(word))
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
    if db.config().is_library {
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
