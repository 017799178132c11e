//! Whether a type's fields and other traits can support what it derives.

use rok_hir::{AdtData, AdtKind, DefId, LangItem, Site};

use super::{Checker, codes, unmet};
use crate::generics::identity_args;
use crate::items::declared_fields;
use crate::lower::Wanted;
use crate::predicate::{Predicate, TraitRef, implied_predicates, required_predicates};
use crate::solve::Solver;
use crate::{Ty, TyKind};

impl Checker<'_> {
    pub(super) fn derive(&mut self, data: &AdtData, of_trait: DefId, site: Site) {
        let (db, def) = (self.db, self.def);
        let (name, item) = (of_trait.name(db), rok_hir::lang_item_of(db, of_trait));
        let own_args = identity_args(db, def);
        let self_type = Ty::new(TyKind::Adt(def, own_args));
        let args_for = |ty: Ty| identity_args(db, of_trait).map(|_| ty);
        let has_trait = |ty: Ty| Predicate::Implements(TraitRef { def: of_trait, args: args_for(ty) });

        // The derived impl asks the trait of each type parameter.
        let params = own_args
            .iter()
            .zip(&data.generics.params)
            .filter(|(_, it)| Wanted::for_param(db, it) == Wanted::Type);
        let mut solver = Solver::closed(db);
        solver.assume(
            required_predicates(db, def).into_iter().chain(params.map(|(ty, _)| has_trait(ty))).collect(),
        );

        let supertraits =
            implied_predicates(db, of_trait).value.iter().map(|it| it.substitute(&args_for(self_type)));
        if let Some(missing) =
            supertraits.filter(|it| !solver.may_hold(*it)).find_map(Predicate::as_trait_ref)
        {
            let missing = missing.def.name(db);
            let message = format!("`{}` derives `{name}`, which needs `{missing}`", def.name(db));
            return self.error(codes::DERIVE, site, message, format!("derive `{missing}` too"));
        }
        if let Some((message, help)) = self.obstacle(data, item, self_type) {
            return self.error(codes::DERIVE, site, format!("cannot derive `{name}`: {message}"), help);
        }
        for (field_site, ty) in self.fields_in_need(data, item) {
            if !solver.may_hold(has_trait(ty)) {
                let error = unmet(&mut solver, has_trait(ty), field_site);
                self.diagnostics.push(error.also(site, format!("deriving `{name}` needs it of each field")));
            }
        }
    }

    fn obstacle(
        &mut self,
        data: &AdtData,
        item: Option<LangItem>,
        ty: Ty,
    ) -> Option<(&'static str, &'static str)> {
        match item? {
            LangItem::Pod
                if data.kind == AdtKind::Struct
                    && !(data.repr.is_c || data.repr.is_transparent || data.repr.is_packed) =>
            {
                Some(("its layout is left to the compiler", "add `#[repr(C)]`"))
            }
            marker @ (LangItem::Copy | LangItem::Pod) => self.marker_obstacle(marker, ty),
            LangItem::Default if data.kind == AdtKind::Enum && data.variants.is_empty() => {
                Some(("the enum has no variants", "add one"))
            }
            LangItem::Clone | LangItem::Inspect => None,
            _ => data
                .mlir_type
                .as_ref()
                .map(|_| ("the type has `#[mlir_type]`, and so no fields", "write the impl with ops")),
        }
    }

    /// `Default` builds one variant, and takes the defaults that its fields have.
    fn fields_in_need(&self, data: &AdtData, item: Option<LangItem>) -> Vec<(Site, Ty)> {
        let is_default = item == Some(LangItem::Default);
        let chosen = data.variants.iter().position(|variant| variant.is_default).unwrap_or(0);
        let variants = data.variants.iter().zip(&declared_fields(self.db, self.def).value).enumerate();
        variants
            .filter(|(index, _)| item != Some(LangItem::Inspect) && (!is_default || *index == chosen))
            .flat_map(|(_, (variant, types))| variant.fields.iter().zip(types.iter()))
            .filter(|(field, _)| !is_default || field.default.is_none())
            .map(|(field, ty)| (field.ty.site, ty))
            .collect()
    }
}
