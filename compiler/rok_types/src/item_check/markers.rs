//! `Pod` and `Copy` have no members, and promise something of a type's fields. An impl must keep that promise.

use rok_hir::{AdtKind, LangItem, Site};

use super::{Checker, codes};
use crate::items::declared_fields;
use crate::predicate::{Predicate, TraitRef};
use crate::{Ty, TyKind, Tys, sum};

impl Checker<'_> {
    pub(super) fn marker_impl(&mut self, trait_ref: TraitRef, site: Site) {
        let (db, name) = (self.db, trait_ref.def.name(self.db));
        let item = rok_hir::lang_item_of(db, trait_ref.def);
        let Some(item @ (LangItem::Pod | LangItem::Copy)) = item.filter(|_| !self.def.is_in_stdlib(db))
        else {
            return;
        };
        let ty = self.normalize(trait_ref.self_type());
        if let Some((reason, help)) = self.marker_obstacle(item, ty) {
            let message = format!("cannot implement `{name}` for `{}`: {reason}", ty.display(db));
            return self.error(codes::MALFORMED_IMPL, site, message, help);
        }
        let parts: Vec<Ty> = match ty.kind() {
            TyKind::Adt(def, args) => {
                let fields = declared_fields(db, def).value.iter().flat_map(|fields| fields.iter());
                fields.map(|field| field.substitute(&args)).collect()
            }
            TyKind::Sum(terms) => terms.iter().map(sum::unlayered).collect(),
            _ => vec![],
        };
        let has_trait = |part| Predicate::Implements(TraitRef { args: Tys::new(&[part]), ..trait_ref });
        self.require(parts.into_iter().map(has_trait), site, || format!("`{name}` needs it of each field"));
    }

    /// What rules the trait out for a type, whatever its fields are, and the fix.
    pub(super) fn marker_obstacle(&mut self, item: LangItem, ty: Ty) -> Option<(&'static str, &'static str)> {
        if self.solver.implements(ty, LangItem::Drop) {
            return Some((
                "the type implements `Drop`",
                "a resource that is released once cannot be copied freely",
            ));
        }
        let is_plain_struct = matches!(ty.kind(), TyKind::Adt(def, _) if {
            let data = rok_hir::adt_data(self.db, def);
            data.kind == AdtKind::Struct && data.repr.niche.is_none() && data.mlir_type.is_none()
        });
        (item == LangItem::Pod && !is_plain_struct).then_some((
            "some bit patterns are not values of the type",
            "only a struct of `Pod` fields can be `Pod`, with no `#[niche]` or `#[mlir_type]`",
        ))
    }
}
