//! Packages as their documentation sees them: what each module exports, and how its items are written.

use indexmap::IndexSet;
use rok_diagnostics::FileId;
use rok_syntax::ast;

use super::Resolver;
use super::browse::written_names;
use crate::collect::{Namespace, ScopeId, Target, file_items, packages, source};
use crate::{Db, DefId, Name, Origin, Role, Visibility};

/// The root module of each package that has been read.
pub fn package_roots(db: &dyn Db) -> impl Iterator<Item = (DefId, Origin)> {
    packages(db).iter().map(move |root| (*root, root.origin(db)))
}

/// The items that any package can name within the module, in the order of their names.
pub fn of_module(db: &dyn Db, module: DefId) -> Vec<(Name, DefId)> {
    let scope = ScopeId::of(module);
    let mut names = written_names(db, vec![scope]);
    names.sort_by_key(|name| name.as_str());
    let exported = |(name, namespace)| {
        let found = Resolver::new(db).in_scope(scope, name, namespace, module).ok()?;
        let Target::Def(def) = found.target else { return None };
        (found.visibility == Visibility::Public).then_some((name, def))
    };
    let candidates = names.into_iter().flat_map(|name| Namespace::BOTH.map(|namespace| (name, namespace)));
    candidates.filter_map(exported).collect::<IndexSet<_>>().into_iter().collect()
}

/// An item without those that it contains, and the text that its spans are of. It is empty for a package's root.
pub fn syntax(db: &dyn Db, def: DefId) -> (&ast::Item, &str) {
    let syntax = &source(db, def).syntax;
    (&syntax.node, syntax.file_text())
}

/// The file of a module that has its own, and the attributes and doc comments at the top of that.
pub fn own_file(db: &dyn Db, def: DefId) -> Option<(FileId, &[ast::Attribute])> {
    (def.role(db) == Role::FileModule)
        .then(|| file_items(db, def))
        .map(|items| (items.file, &items.attributes[..]))
}

/// The doc comments at the top of a module's own file.
pub fn file_docs(db: &dyn Db, def: DefId) -> String {
    own_file(db, def).map_or_else(String::new, |(_, attributes)| crate::attributes::docs(attributes))
}
