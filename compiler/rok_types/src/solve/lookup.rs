//! Finding the members that a type has by a name.

use rok_hir::{DefId, Name};

use super::{Outcome, Solver, Source};
use crate::impls::{Head, candidate_impls, trait_members_named};
use crate::items::impl_self_type;
use crate::lang::{member_named, members};
use crate::predicate::{Predicate, TraitRef, own_predicates};
use crate::{Ty, Tys};

impl Solver<'_> {
    /// The members of this name in the inherent impls that apply to `ty`.
    pub fn inherent_members(&mut self, ty: Ty, name: Name) -> Vec<DefId> {
        let db = self.db;
        let named = candidate_impls(db, None, Head::of(ty))
            .filter_map(|def| Some((def, member_named(db, def, name)?)));
        named
            .filter(|(def, _)| self.probe(|it| it.apply_impl(*def, ty)).is_some())
            .map(|(_, member)| member)
            .collect()
    }

    /// Infers the arguments with which an inherent impl is for `ty`.
    pub fn match_impl(&mut self, def: DefId, ty: Ty) -> Option<Tys> {
        let args = self.fresh_args(def);
        let self_type = self.normalize(impl_self_type(self.db, def).substitute(&args));
        (!self_type.has_error() && self.table.unify(self_type, ty)).then_some(args)
    }

    pub fn apply_impl(&mut self, def: DefId, ty: Ty) -> Option<Tys> {
        self.match_impl(def, ty).filter(|args| self.prove_impl_bounds(def, *args))
    }

    /// The bound that keeps an inherent impl with a member of this name from applying to `ty`.
    pub fn unmet_bound(&mut self, ty: Ty, name: Name) -> Option<TraitRef> {
        let db = self.db;
        let is_specific = |def: &DefId| Head::of(impl_self_type(db, *def)) != Head::Other;
        candidate_impls(db, None, Head::of(ty)).filter(is_specific).find_map(|def| {
            let args = member_named(db, def, name).and_then(|_| self.match_impl(def, ty))?;
            let mut bounds = own_predicates(db, def).value.iter().map(|bound| bound.substitute(&args));
            bounds.find(|bound| !self.may_hold(*bound))?.as_trait_ref()
        })
    }

    /// The trait for `ty`, with its other arguments open.
    pub fn open_trait_ref(&mut self, def: DefId, ty: Ty) -> TraitRef {
        TraitRef { def, args: [ty].into_iter().chain(self.fresh_args(def).iter().skip(1)).collect() }
    }

    /// The members of this name in traits that `ty` may implement, each with whether a bound in scope says so.
    pub fn trait_members(&mut self, ty: Ty, name: Name) -> Vec<(DefId, bool)> {
        let mut found = Vec::new();
        for (def, member) in trait_members_named(self.db, name) {
            let trait_ref = self.open_trait_ref(*def, ty);
            match self.probe(|it| it.select(trait_ref)) {
                Outcome::Fails => {}
                outcome => found
                    .push((*member, matches!(outcome, Outcome::Holds(Source::Assumption | Source::Dynamic)))),
            }
        }
        found
    }

    /// The members of this name for a type with no variables, each with the arguments of its impl or trait.
    pub fn members_named(&mut self, ty: Ty, name: Name) -> Vec<(DefId, Tys)> {
        let ty = self.normalize(ty);
        let mut found = Vec::new();
        for member in self.inherent_members(ty, name) {
            found.extend(
                member.parent(self.db).and_then(|def| self.apply_impl(def, ty)).map(|args| (member, args)),
            );
        }
        if found.is_empty() {
            for (def, member) in trait_members_named(self.db, name) {
                let trait_ref = self.open_trait_ref(*def, ty);
                let count = match self.select(trait_ref) {
                    Outcome::Holds(_) => 1,
                    // Several impls fit.
                    Outcome::Undecided => 2,
                    Outcome::Fails => 0,
                };
                found.extend(std::iter::repeat_n((*member, trait_ref.args), count));
            }
        }
        found.into_iter().map(|(member, args)| (member, args.map(|arg| self.table.resolve(arg)))).collect()
    }

    /// The names of all members of `ty`, for suggestions.
    pub fn member_names(&mut self, ty: Ty) -> Vec<Name> {
        let db = self.db;
        let mut owners: Vec<DefId> = candidate_impls(db, None, Head::of(ty)).collect();
        owners.retain(|def| self.probe(|it| it.apply_impl(*def, ty)).is_some());
        for def in rok_hir::all_traits(db).iter().copied() {
            let trait_ref = self.open_trait_ref(def, ty);
            if self.may_hold(Predicate::Implements(trait_ref)) {
                owners.push(def);
            }
        }
        owners.into_iter().flat_map(|owner| members(db, owner)).map(|(name, _)| *name).collect()
    }
}
