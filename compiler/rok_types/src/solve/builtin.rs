//! The impls that nobody writes: structural ones, and those of `any Trait`.

use rok_hir::{DefId, LangItem};

use super::{Solver, Source};
use crate::generics::{identity_args, written_generics};
use crate::impls::{Head, candidate_impls};
use crate::lower::{Wanted, projection_through};
use crate::predicate::{Predicate, TraitRef, elaborate};
use crate::{Ty, TyKind, Tys, sum};

impl Solver<'_> {
    pub(super) fn prove_builtin(&mut self, trait_ref: TraitRef) -> Option<Source> {
        let self_type = trait_ref.self_type();
        if self_type.is_any() && self.any_offers(self_type, trait_ref) {
            return Some(Source::Dynamic);
        }
        let needed = self.structural_needs(trait_ref)?;
        let is_homogeneous = trait_ref.args.iter().all(|arg| self.table.unify(arg, self_type));
        (is_homogeneous && self.prove_all(needed)).then_some(Source::Structural)
    }

    /// What a structural impl asks of the parts of the type, if there is one.
    pub(super) fn structural_needs(&mut self, trait_ref: TraitRef) -> Option<Vec<Predicate>> {
        let TraitRef { def, args } = trait_ref;
        let parts = self.structural_parts(def, trait_ref.self_type())?;
        Some(
            parts
                .iter()
                .map(|part| Predicate::Implements(TraitRef { def, args: args.map(|_| part) }))
                .collect(),
        )
    }

    fn structural_parts(&mut self, of_trait: DefId, ty: Ty) -> Option<Tys> {
        use LangItem::*;
        let item = rok_hir::lang_item_of(self.db, of_trait)?;
        let is_derivable =
            matches!(item, PartialEq | Eq | PartialOrd | Ord | Hash | Clone | Copy | Default | Debug);
        match ty.kind() {
            _ if matches!(item, Send | Sync) => self.thread_safety_parts(of_trait, ty),
            TyKind::Adt(def, args) => {
                let is_derived =
                    rok_hir::adt_data(self.db, def).derives.iter().any(|(it, _)| *it == of_trait);
                is_derived.then(|| self.type_arguments(def, args))
            }
            TyKind::Tuple(elements) if is_derivable => Some(elements),
            TyKind::Sum(terms) if item == Default => terms.contains(&Ty::none()).then_some(Tys::EMPTY),
            TyKind::Sum(terms) if is_derivable || matches!(item, Display | Error) => {
                Some(terms.map(sum::unlayered))
            }
            TyKind::None if is_derivable || item == Display => Some(Tys::EMPTY),
            TyKind::Never if is_derivable || matches!(item, Display | Error) => Some(Tys::EMPTY),
            TyKind::Function(_) if matches!(item, Clone | Copy) => Some(Tys::EMPTY),
            _ => None,
        }
    }

    fn thread_safety_parts(&mut self, of_trait: DefId, ty: Ty) -> Option<Tys> {
        let is_declared = candidate_impls(self.db, Some(of_trait), Head::of(ty)).next().is_some();
        match ty.kind() {
            _ if is_declared => None,
            TyKind::Param { .. } | TyKind::Projection(..) => None,
            TyKind::Adt(def, args) => Some(self.type_arguments(def, args)),
            TyKind::Tuple(parts) | TyKind::Sum(parts) => Some(parts.map(sum::unlayered)),
            TyKind::Array { element, .. } => Some(Tys::new(&[element])),
            _ => Some(Tys::EMPTY),
        }
    }

    fn type_arguments(&self, def: DefId, args: Tys) -> Tys {
        let params = written_generics(self.db, def).into_iter().flat_map(|generics| &generics.params);
        args.iter()
            .zip(params)
            .filter(|(_, param)| Wanted::for_param(self.db, param) == Wanted::Type)
            .map(|(arg, _)| arg)
            .collect()
    }

    /// What the bounds of the `any` type say about `subject`. An argument that they leave out is open.
    pub fn any_predicates(&mut self, any: Ty, subject: Ty) -> Vec<Predicate> {
        let TyKind::Any(bounds) = any.kind() else { return vec![] };
        let mut predicates = Vec::new();
        for bound in bounds.iter() {
            let TyKind::Bound { of_trait, args, bindings } = bound.kind() else { continue };
            let omitted = identity_args(self.db, of_trait).len().saturating_sub(args.len() + 1);
            let open: Vec<Ty> = (0..omitted).map(|_| self.table.fresh()).collect();
            let trait_ref = TraitRef {
                def: of_trait,
                args: [subject].into_iter().chain(args.iter()).chain(open).collect(),
            };
            predicates.push(Predicate::Implements(trait_ref));
            predicates.extend(bindings.iter().filter_map(|binding| match binding.kind() {
                TyKind::Binding(member, value) => {
                    let args = projection_through(self.db, trait_ref, member)?;
                    Some(Predicate::Equals(Ty::new(TyKind::Projection(member, args)), value))
                }
                _ => None,
            }));
        }
        predicates
    }

    fn any_offers(&mut self, any: Ty, trait_ref: TraitRef) -> bool {
        let offered =
            elaborate(self.db, self.any_predicates(any, any)).into_iter().filter_map(Predicate::as_trait_ref);
        offered.into_iter().any(|it| it.def == trait_ref.def && self.table.unify_all(it.args, trait_ref.args))
    }

    /// Whether a value of type `ty` may be stored in the `any` type.
    pub fn fits_any(&mut self, ty: Ty, any: Ty) -> bool {
        self.probe(|solver| {
            let needed = solver.any_predicates(any, ty);
            solver.prove_all(needed)
        })
    }
}
