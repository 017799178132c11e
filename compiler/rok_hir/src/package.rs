//! Lists of what whole packages define.

use crate::collect::{
    self, Namespace, ScopeId, Target, dependencies, file_modules, graph, local_root, package_items, packages,
};
use crate::{Db, DefId, DefKind, Name, Role, lower};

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

/// Whether some package names the bundled `autodiff`.
pub fn uses_autodiff(db: &dyn Db) -> bool {
    shipped_packages(db).any(|root| root.name(db).as_str() == "autodiff")
}

fn all_of_kind(db: &dyn Db, kind: DefKind) -> Vec<DefId> {
    let items = packages(db).iter().flat_map(|&root| package_items(db, root));
    items.copied().filter(|def| def.kind(db) == kind).collect()
}

/// The impls of the library, the package and the packages that it uses, nested ones too.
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
