//! The header of an impl: who may write it, and what its trait asks of the type.

use rok_hir::{DefId, ImplData, LangItem};

use super::coherence::is_numeric;
use super::{Checker, codes};
use crate::generics::identity_args;
use crate::items::{impl_self_type, impl_trait_ref};
use crate::predicate::{Predicate, TraitRef, implied_predicates, own_predicates};
use crate::{Db, Ty, TyKind};

impl Checker<'_> {
    pub(super) fn implementation(&mut self) {
        let (db, def) = (self.db, self.def);
        let data = rok_hir::impl_data(db, def);
        self.written_type(&data.self_type);
        data.of_trait.iter().for_each(|path| self.written_path(path));
        let trait_ref = impl_trait_ref(db, def).value;
        let header = trait_ref.map_or_else(|| vec![impl_self_type(db, def)], |it| it.args.to_vec());
        if header.iter().any(|ty| ty.has_error()) || trait_ref.is_some() != data.of_trait.is_some() {
            return;
        }
        self.determined_params(data, &header);
        if self.marker_rules(data, trait_ref.map(|it| it.def))
            && let Some(trait_ref) = trait_ref
            && self.is_permitted(data, trait_ref)
        {
            let mut needed = implied_predicates(db, trait_ref.def).value.clone();
            needed.extend(
                own_predicates(db, trait_ref.def)
                    .value
                    .iter()
                    .filter(|it| !needed.contains(it))
                    .collect::<Vec<_>>(),
            );
            let needed = needed.iter().map(|predicate| predicate.substitute(&trait_ref.args));
            self.require(needed, data.site, || format!("`{}` requires it", trait_ref.def.name(db)));
            self.marker_impl(trait_ref, data.site);
            self.members(data, trait_ref);
        }
    }

    /// A parameter must follow from the header, or from a bound on another parameter.
    fn determined_params(&mut self, data: &ImplData, header: &[Ty]) {
        let from_bounds =
            own_predicates(self.db, self.def).value.iter().flat_map(|predicate| match *predicate {
                Predicate::Implements(trait_ref) => trait_ref.args.iter().skip(1).collect(),
                Predicate::Equals(_, value) => vec![value],
            });
        let sources: Vec<Ty> = header.iter().copied().chain(from_bounds).collect();
        for (param, declared) in identity_args(self.db, self.def).iter().zip(&data.generics.params) {
            if !sources.iter().any(|source| source.contains(&mut |part| part == param)) {
                let message = format!("nothing determines the parameter `{}` of this impl", declared.name);
                self.error(
                    codes::MALFORMED_IMPL,
                    declared.site,
                    message,
                    "move it to the methods that use it",
                );
            }
        }
    }

    /// `Send` and `Sync` need `unsafe` or `!`, and no other trait takes either.
    fn marker_rules(&mut self, data: &ImplData, of_trait: Option<DefId>) -> bool {
        let item = of_trait.and_then(|def| rok_hir::lang_item_of(self.db, def));
        let (message, help) =
            match (matches!(item, Some(LangItem::Send | LangItem::Sync)), data.is_unsafe, data.is_negative) {
                (true, false, false) => {
                    ("an impl of `Send` or `Sync` must be `unsafe`", "write `unsafe impl`")
                }
                (true, true, true) => ("a negative impl cannot be `unsafe`", "remove `unsafe`"),
                (false, true, _) => ("`unsafe impl` is only for `Send` and `Sync`", "remove `unsafe`"),
                (false, _, true) => ("a negative impl is only for `Send` and `Sync`", "remove this impl"),
                _ => return true,
            };
        self.error(codes::MALFORMED_IMPL, data.site, message, help);
        false
    }

    fn is_permitted(&mut self, data: &ImplData, trait_ref: TraitRef) -> bool {
        let (db, package) = (self.db, self.def.package_root(self.db));
        let (name, ty) = (trait_ref.def.name(db), trait_ref.self_type());
        if trait_ref.def.package_root(db) == package {
            return true;
        } else if is_numeric(db, trait_ref.def) || trait_ref.def.attributes(db).is_sealed {
            let message = format!("`{name}` is sealed: only its own package can implement it");
            self.error(
                codes::ORPHAN_IMPL,
                data.site,
                message,
                "bound generic code by the operator traits, such as `Add`",
            );
        } else if !trait_ref.args.iter().any(|arg| belongs_to(db, self.normalize(arg), package)) {
            let message =
                format!("cannot implement `{name}` for `{}`: both come from other packages", ty.display(db));
            self.error(
                codes::ORPHAN_IMPL,
                data.site,
                message,
                "wrap the type in a struct of your own, or declare a trait of your own",
            );
        } else if matches!(ty.kind(), TyKind::Param { .. }) && !self.has_sealed_bound(ty) {
            let message = format!("cannot implement `{name}` for every type: it comes from another package");
            let help = "name each type, or bound the parameter by a sealed trait such as `Number`";
            self.error(codes::ORPHAN_IMPL, data.site, message, help);
        } else {
            return true;
        }
        false
    }

    /// Whether no other package can have a type that the parameter stands for.
    fn has_sealed_bound(&self, param: Ty) -> bool {
        let bounds =
            crate::predicate::elaborate(self.db, own_predicates(self.db, self.def).value.iter().copied());
        let mut traits =
            bounds.into_iter().filter_map(Predicate::as_trait_ref).filter(|it| it.self_type() == param);
        traits.any(|it| is_numeric(self.db, it.def) || it.def.attributes(self.db).is_sealed)
    }
}

fn belongs_to(db: &dyn Db, ty: Ty, package: DefId) -> bool {
    match ty.kind() {
        TyKind::Adt(def, _) | TyKind::Bound { of_trait: def, .. } => def.package_root(db) == package,
        TyKind::Sum(parts) | TyKind::Any(parts) => parts.iter().any(|part| belongs_to(db, part, package)),
        _ => false,
    }
}
