//! What generic code may assume, and what its users must prove.

use indexmap::IndexSet;
use rok_hir::{DefId, DefKind, PathRoot};
use rustc_hash::FxBuildHasher;

use crate::generics::{generic_scopes, identity_args, written_generics};
use crate::lower::{Lowered, Lowerer};
use crate::{Db, Ty, Tys};

/// A trait with its arguments, `Self` first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct TraitRef {
    pub def: DefId,
    pub args: Tys,
}

impl TraitRef {
    pub fn self_type(self) -> Ty {
        self.args.first().copied().unwrap_or_else(Ty::error)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Predicate {
    Implements(TraitRef),
    /// An associated type or a computed constant, and the type that it comes to.
    Equals(Ty, Ty),
}

impl Predicate {
    pub fn map(self, mut convert: impl FnMut(Ty) -> Ty) -> Predicate {
        match self {
            Predicate::Implements(TraitRef { def, args }) => {
                Predicate::Implements(TraitRef { def, args: args.map(convert) })
            }
            Predicate::Equals(computed, value) => {
                Predicate::Equals(computed.map_children(&mut convert), convert(value))
            }
        }
    }

    pub fn substitute(self, args: &[Ty]) -> Predicate {
        self.map(|ty| ty.substitute(args))
    }

    pub fn as_trait_ref(self) -> Option<TraitRef> {
        match self {
            Predicate::Implements(trait_ref) => Some(trait_ref),
            Predicate::Equals(..) => None,
        }
    }
}

fn no_predicates(_: &dyn Db, _: salsa::Id, _: DefId) -> Lowered<Vec<Predicate>> {
    Lowered::default()
}

/// The bounds and the `where` clause that `def` itself has.
#[salsa::tracked(cycle_result = no_predicates)]
pub(crate) fn own_predicates(db: &dyn Db, def: DefId) -> Lowered<Vec<Predicate>> {
    let mut lowerer = Lowerer::new(db, def);
    let mut predicates = Vec::new();
    for written in written_generics(db, def).iter().flat_map(|generics| &generics.predicates) {
        let subject = lowerer.ty(&written.subject);
        predicates.extend(lowerer.bound(subject, &written.bound));
    }
    lowerer.finish(predicates)
}

/// What holds of every type that implements a trait, or that an associated type stands for.
#[salsa::tracked(cycle_result = no_predicates)]
pub(crate) fn implied_predicates(db: &dyn Db, def: DefId) -> Lowered<Vec<Predicate>> {
    let args = identity_args(db, def);
    let (subject, bounds) = match def.kind(db) {
        DefKind::Trait => (args[0], &rok_hir::trait_data(db, def).supertraits),
        _ => (Ty::new(crate::TyKind::Projection(def, args)), &rok_hir::alias_data(db, def).bounds),
    };
    let mut lowerer = Lowerer::new(db, def);
    let mut predicates: Vec<_> = bounds.iter().flat_map(|bound| lowerer.bound(subject, bound)).collect();
    let is_about_subject =
        |predicate: &&Predicate| predicate.as_trait_ref().is_none_or(|it| it.self_type() == subject);
    predicates.extend(own_predicates(db, def).value.iter().filter(is_about_subject));
    lowerer.finish(predicates)
}

/// What a use of `def` must prove, in terms of its own parameters.
pub(crate) fn required_predicates(db: &dyn Db, def: DefId) -> Vec<Predicate> {
    let mut predicates = Vec::new();
    for scope in generic_scopes(db, def) {
        if scope.kind(db) == DefKind::Trait {
            predicates.push(Predicate::Implements(TraitRef { def: scope, args: identity_args(db, scope) }));
        }
        predicates.extend(&own_predicates(db, scope).value);
    }
    predicates
}

/// The predicates with everything that their supertraits add.
pub(crate) fn elaborate(db: &dyn Db, predicates: impl IntoIterator<Item = Predicate>) -> Vec<Predicate> {
    // Ends the search in supertraits that grow without end, which are reported where they are declared.
    const MAX_PREDICATES: usize = 1024;
    let mut all: IndexSet<Predicate, FxBuildHasher> = predicates.into_iter().collect();
    let mut next = 0;
    while let Some(predicate) = all.get_index(next).copied().filter(|_| next < MAX_PREDICATES) {
        if let Some(TraitRef { def, args }) = predicate.as_trait_ref() {
            all.extend(implied_predicates(db, def).value.iter().map(|implied| implied.substitute(&args)));
        }
        next += 1;
    }
    all.into_iter().collect()
}

/// Each item of a trait assumes all the traits above it, so without a limit checking would be quadratic.
pub(crate) const MAX_SUPERTRAITS: usize = 256;

/// A trait and the traits above it, found without lowering any type. Past the limit, only some of them.
#[salsa::tracked(returns(deref))]
pub(crate) fn with_supertraits(db: &dyn Db, def: DefId) -> Vec<DefId> {
    let mut all = IndexSet::<DefId, FxBuildHasher>::from_iter([def]);
    let mut next = 0;
    while let Some(&current) = all.get_index(next).filter(|_| all.len() <= MAX_SUPERTRAITS + 1) {
        all.extend(
            rok_hir::trait_data(db, current).supertraits.iter().filter_map(|path| named_trait(db, path)),
        );
        next += 1;
    }
    all.into_iter().collect()
}

pub(crate) fn named_trait(db: &dyn Db, path: &rok_hir::Path) -> Option<DefId> {
    match path.root {
        PathRoot::Def(def) if def.kind(db) == DefKind::Trait && path.members.is_empty() => Some(def),
        _ => None,
    }
}
