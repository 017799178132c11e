//! `Send` and `Sync`, which a type has if all that it holds has them (stdlib 2.13.9).

use rok_hir::{DefId, LangItem};

use super::{Outcome, Solver, Source};
use crate::impls::{Head, candidate_impls};
use crate::items::{declared_fields, impl_self_type};
use crate::predicate::TraitRef;
use crate::{Sharing, Ty, TyKind, Tys, sum};

impl Solver<'_> {
    pub(super) fn is_thread_safety(&self, of_trait: DefId) -> bool {
        matches!(rok_hir::lang_item_of(self.db, of_trait), Some(LangItem::Send | LangItem::Sync))
    }

    /// The types that need the trait for `ty` to have it. `None` if it cannot have it that way.
    pub(crate) fn thread_safety_parts(&mut self, of_trait: DefId, ty: Ty) -> Option<Tys> {
        let (db, head) = (self.db, Head::of(ty));
        let is_declared = candidate_impls(db, Some(of_trait), head).any(|def| {
            let declared = impl_self_type(db, def);
            match head {
                Head::Adt(_) if Head::of(declared) == head => true,
                _ => self.probe(|it| it.match_impl(def, ty)).is_some(),
            }
        });
        match ty.kind() {
            _ if is_declared => None,
            TyKind::Param { .. } | TyKind::Projection(..) | TyKind::Any(_) => None,
            // Only its bound says what a closure captures.
            TyKind::Function(function) if !function.is_c => {
                let is_send = rok_hir::lang_item_of(db, of_trait) == Some(LangItem::Send);
                (function.sharing >= if is_send { Sharing::Send } else { Sharing::Sync })
                    .then_some(Tys::EMPTY)
            }
            TyKind::Adt(def, args) => {
                let fields = declared_fields(db, def).value.iter().flat_map(|fields| fields.iter());
                Some(fields.map(|field| field.substitute(&args)).collect())
            }
            TyKind::Tuple(parts) | TyKind::Sum(parts) => Some(parts.map(sum::unlayered)),
            TyKind::Array { element, .. } => Some(Tys::new(&[element])),
            _ => Some(Tys::EMPTY),
        }
    }

    /// Runs `search` on the assumption that it succeeds, so that a type which holds itself is judged by its other parts.
    pub(super) fn coinductively(
        &mut self,
        goal: TraitRef,
        search: impl FnOnce(&mut Self) -> Outcome<Source>,
    ) -> Outcome<Source> {
        if self.assumed_goals.contains(&goal) {
            return Outcome::Holds(Source::Structural);
        }
        let settled_before = self.settled.len();
        self.assumed_goals.push(goal);
        let outcome = search(self);
        self.assumed_goals.pop();
        if !matches!(outcome, Outcome::Holds(_)) || goal.args.iter().any(Ty::has_variables) {
            // What succeeded meanwhile may have rested on the assumption.
            let since = self.settled.split_off(settled_before);
            self.settled.extend(since.into_iter().filter(|(_, outcome)| *outcome == Outcome::Fails));
        }
        outcome
    }
}
