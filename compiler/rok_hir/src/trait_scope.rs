//! Which traits' methods a body may call.

use crate::collect::{Namespace, ScopeId, Target, scopes};
use crate::lower::impl_data;
use crate::resolve::{NameError, Resolver, imported_traits};
use crate::{Db, DefId, DefKind, PathRoot};

/// Whether code in `from` can call the trait's methods with a dot. Every trait of `rok::` is in scope.
pub fn is_trait_in_scope(db: &dyn Db, trait_: DefId, from: DefId) -> bool {
    let is_implemented_around = || {
        let mut impls = from.ancestors(db).filter(|def| def.kind(db) == DefKind::Impl);
        impls.any(|def| {
            impl_data(db, def).of_trait.as_ref().is_some_and(|it| it.root == PathRoot::Def(trait_))
        })
    };
    let has_trait = |scope: ScopeId| {
        let found = Resolver::new(db).in_scope(scope, trait_.name(db), Namespace::Types, from);
        match found {
            Ok(found) if found.target == Target::Def(trait_) => true,
            Err(NameError::Ambiguous(first, second)) => [first, second].contains(&Target::Def(trait_)),
            _ => imported_traits(db, scope.owner).contains(&trait_),
        }
    };
    let item = from.item(db);
    let blocks = (0..scopes(db, item).len() as u32).map(|index| ScopeId { owner: item, index });
    let outer = ScopeId::around(db, item).into_iter().flat_map(|scope| scope.outwards(db));
    trait_.is_in_stdlib(db) || blocks.chain(outer).any(has_trait) || is_implemented_around()
}
