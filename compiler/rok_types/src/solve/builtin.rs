//! Built-in impls: structural ones, and those of `any Trait`.

use rok_hir::{DefId, LangItem};

use super::{Solver, Source};
use crate::generics::written_generics;
use crate::lower::Wanted;
use crate::predicate::{Predicate, TraitRef};
use crate::{Ty, TyKind, Tys, sum};

impl Solver<'_> {
    pub(super) fn prove_builtin(&mut self, trait_ref: TraitRef) -> Option<Source> {
        let self_type = trait_ref.self_type();
        if self_type.is_any() && self.any_offers(trait_ref) {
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
            _ if matches!(item, Reflect | Members | HandOff) => Some(Tys::EMPTY),
            TyKind::Adt(def, args) => {
                let is_derived =
                    rok_hir::adt_data(self.db, def).derives.iter().any(|(it, _)| *it == of_trait);
                is_derived.then(|| if item == Inspect { Tys::EMPTY } else { self.type_arguments(def, args) })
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

    fn type_arguments(&self, def: DefId, args: Tys) -> Tys {
        let params = written_generics(self.db, def).into_iter().flat_map(|generics| &generics.params);
        args.iter()
            .zip(params)
            .filter(|(_, param)| Wanted::for_param(self.db, param) == Wanted::Type)
            .map(|(arg, _)| arg)
            .collect()
    }
}
