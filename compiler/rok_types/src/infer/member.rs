//! Fields, and the lookup of methods and associated items.

use rok_hir::{self as hir, DefId, DefKind, Diagnostic, ExprId, Name, Site};

use super::report::did_you_mean;
use super::{InferenceContext, habits};
use crate::generics::generic_scopes;
use crate::impls::trait_members_named;
use crate::inference::Resolution;
use crate::items::{declared_fields, impl_trait_ref};
use crate::{Ty, TyKind, Tys, codes, sum};

impl InferenceContext<'_> {
    pub(super) fn field_types(&mut self, ty: Ty, variant: u32) -> Tys {
        let types = self.solver.field_types(ty, variant);
        self.take_undecided();
        types
    }

    pub(super) fn require_field_visible(&mut self, ty: Ty, field: &hir::Field, site: Site) {
        if self.adt_kind(ty) != Some(hir::AdtKind::Enum) {
            self.require_visible(field.visibility, site, |it| {
                format!("the field `{}` of `{}`", field.name, it.show(ty))
            });
        }
    }

    fn field_names(&self, ty: Ty) -> Vec<Name> {
        match ty.kind() {
            TyKind::Tuple(elements) => {
                (0..elements.len()).map(|index| Name::new(&index.to_string())).collect()
            }
            TyKind::Adt(..) if self.adt_kind(ty) != Some(hir::AdtKind::Enum) => {
                self.variant(ty, 0).fields.iter().map(|field| field.name).collect()
            }
            _ => vec![],
        }
    }

    pub(super) fn has_field(&self, ty: Ty, name: Name) -> bool {
        self.field_names(ty).contains(&name)
    }

    pub(super) fn field(&mut self, id: ExprId, base: ExprId, name: Name, site: Site) -> Ty {
        self.value(base);
        let ty = self.known_type(base);
        if ty.kind() == TyKind::Any(Tys::EMPTY) {
            return self.resolved(id, Resolution::DynamicField, ty);
        }
        self.read_field(id, ty, name, site)
    }

    pub(super) fn read_field(&mut self, id: ExprId, ty: Ty, name: Name, site: Site) -> Ty {
        let field = self.field_of(id, ty, name, site);
        if self.adt_kind(ty) == Some(hir::AdtKind::Union) {
            self.require_unsafe("reading a field of a union");
        }
        field
    }

    pub(super) fn field_of(&mut self, id: ExprId, ty: Ty, name: Name, site: Site) -> Ty {
        let names = self.field_names(ty);
        let Some(index) = names.iter().position(|each| *each == name) else {
            if ty.has_error() {
                return Ty::error();
            }
            let is_method = !self.solver.inherent_members(ty, name).is_empty()
                || !self.solver.trait_members(ty, name).is_empty();
            let help = if is_method {
                Some(format!("`{name}` is a method: call it, as in `.{name}()`"))
            } else {
                did_you_mean(name, names)
            };
            let error = Diagnostic::error(
                codes::NO_MEMBER,
                site,
                format!("`{}` has no field `{name}`", self.show(ty)),
            );
            return self.fail(error.maybe_help(help.or_else(|| self.narrowing_help(ty))));
        };
        let field_type = match ty.kind() {
            TyKind::Adt(def, args) => {
                self.require_field_visible(ty, &self.variant(ty, 0).fields[index], site);
                self.instantiate(declared_fields(self.db, def).value[0][index], args)
            }
            _ => self.field_types(ty, 0)[index],
        };
        self.resolved(id, Resolution::Field(index as u32, field_type), field_type)
    }

    fn narrowing_help(&self, ty: Ty) -> Option<String> {
        match ty.kind() {
            TyKind::Sum(terms) if terms.contains(&Ty::none()) => {
                Some("the value may be `none`: use `?.`, `??` or `if let`".to_owned())
            }
            TyKind::Sum(_) | TyKind::Any(_) => {
                Some("narrow the value first, with `is` or a `match`".to_owned())
            }
            _ => None,
        }
    }

    fn is_method(&self, def: DefId) -> bool {
        def.kind(self.db) == DefKind::Function && hir::function_data(self.db, def).has_self
    }

    /// The members that `ty.name` or `ty::name` may mean. Inherent ones win over those of traits (3.5.2).
    pub(super) fn candidates(&mut self, ty: Ty, name: Name, is_method: bool) -> Vec<DefId> {
        let suits = |this: &Self, def: DefId| {
            if is_method { this.is_method(def) } else { def.kind(this.db) != DefKind::Alias }
        };
        let mut inherent = self.solver.inherent_members(ty, name);
        inherent.retain(|def| suits(self, *def));
        let is_visible = |def: &DefId| def.visibility(self.db).reaches(self.db, self.subject.def);
        if inherent.iter().any(is_visible) {
            inherent.retain(is_visible);
            return inherent;
        }
        let mut found = self.solver.trait_members(ty, name);
        let db = self.db;
        found.retain(|(def, is_assumed)| {
            suits(self, *def) && (*is_assumed || def.parent(db).is_some_and(|it| self.is_in_scope(it)))
        });
        // A bound wins over an impl, the user's trait over the library's, and an impl's own trait over others.
        let enclosing = generic_scopes(db, self.subject.def)
            .find(|it| it.kind(db) == DefKind::Impl)
            .and_then(|it| impl_trait_ref(db, it).value);
        let rank = |(def, is_assumed): &(DefId, bool)| {
            (
                *is_assumed,
                !def.is_in_stdlib(db),
                def.is_in_stdlib(db) && def.parent(db) == enclosing.map(|it| it.def),
            )
        };
        let best = found.iter().map(rank).max();
        found.retain(|candidate| Some(rank(candidate)) == best);
        if found.is_empty() { inherent } else { found.into_iter().map(|(def, _)| def).collect() }
    }

    fn is_in_scope(&self, of_trait: DefId) -> bool {
        let is_implemented_here = |scope: DefId| {
            scope.kind(self.db) == DefKind::Impl
                && impl_trait_ref(self.db, scope).value.is_some_and(|it| it.def == of_trait)
        };
        hir::is_trait_in_scope(self.db, of_trait, self.subject.def)
            || generic_scopes(self.db, self.subject.def).any(is_implemented_here)
    }

    /// The member, with the arguments of its trait or impl. It reports why there is none.
    pub(super) fn find_associated(
        &mut self,
        ty: Ty,
        member: &hir::Member,
        is_method: bool,
    ) -> Option<(DefId, Tys)> {
        if self.shallow(ty).kind() == TyKind::Error {
            return None;
        }
        let mut found = self.candidates(ty, member.name, is_method);
        if found.len() > 1 && self.resolve(ty).has_variables() {
            self.solver
                .table
                .variables_in(ty)
                .into_iter()
                .for_each(|variable| self.default_literal(Ty::new(TyKind::Variable(variable))));
            found = self.candidates(ty, member.name, is_method);
        }
        let [def] = found[..] else {
            if self.resolve(ty).has_variables() {
                self.hints.note_stall();
            }
            if !self.has_error(ty) {
                let error = if found.is_empty() {
                    self.no_member(ty, member, is_method)
                } else {
                    self.ambiguous(ty, member, &found)
                };
                self.report(error);
            }
            return None;
        };
        self.require_visible(def.visibility(self.db), member.site, |it| {
            format!("`{}` of `{}`", member.name, it.show(ty))
        });
        let owner = def.parent(self.db)?;
        let args = match owner.kind(self.db) {
            DefKind::Trait => self.solver.open_trait_ref(owner, ty).args,
            _ => self.solver.match_impl(owner, ty)?,
        };
        self.take_undecided();
        Some((def, args))
    }

    fn ambiguous(&self, ty: Ty, member: &hir::Member, found: &[DefId]) -> Diagnostic {
        let (name, shown) = (member.name, self.show(ty));
        let traits: Vec<Name> = found
            .iter()
            .filter_map(|def| crate::lang::owning_trait(self.db, *def))
            .map(|it| it.name(self.db))
            .collect();
        let error = Diagnostic::error(
            codes::AMBIGUOUS_MEMBER,
            member.site,
            format!("`{name}` is ambiguous for `{shown}`"),
        );
        match traits[..] {
            [first, second, ..] => error
                .note(format!("both `{first}` and `{second}` have it"))
                .help(format!("name the trait: `{first}::{name}(..)`, or `<{shown} as {first}>::{name}`")),
            _ => error.note("several impls have it").help("write the generic arguments of the type"),
        }
    }

    fn no_member(&mut self, ty: Ty, member: &hir::Member, is_method: bool) -> Diagnostic {
        let (name, shown) = (member.name, self.show(ty));
        let what = match self.adt_kind(ty) {
            _ if is_method => "method",
            Some(hir::AdtKind::Enum) => "variant or associated item",
            _ => "associated function or constant",
        };
        let help = self.no_member_help(ty, name, is_method);
        Diagnostic::error(codes::NO_MEMBER, member.site, format!("`{shown}` has no {what} `{name}`"))
            .maybe_help(help)
    }

    fn no_member_help(&mut self, ty: Ty, name: Name, is_method: bool) -> Option<String> {
        let (db, shown) = (self.db, self.show(ty));
        if name.as_str() == "to_string" {
            return Some("write `f\"{value}\"`".to_owned());
        }
        let mut names = self.solver.member_names(ty);
        if let Some(own) = habits::rok_method(name, &names) {
            return Some(format!("in rok, that is `{own}`"));
        }
        if let Some(help) = habits::on_optional(name).filter(|_| sum::without_none(ty).is_some()) {
            return Some(help.to_owned());
        }
        if name.as_str() == "join" && self.solver.implements(ty, hir::LangItem::Iterator) {
            return Some("write `.collect::<List<str>>().join(..)`".to_owned());
        }
        if let Some(element) = self.as_lang_type(ty, hir::LangItem::Slice)
            && self.solver.member_names(self.lang_type(hir::LangItem::List, &element)).contains(&name)
            && !names.contains(&name)
            && !matches!(name.as_str(), "map" | "capacity")
        {
            return Some(habits::READ_ONLY_SLICE.to_owned());
        }
        if is_method && !self.candidates(ty, name, false).is_empty() {
            return Some(format!("`{name}` takes no `self`: call it as `{shown}::{name}(..)`"));
        }
        if let Some(of_trait) =
            self.solver.trait_members(ty, name).first().and_then(|(def, _)| def.parent(db))
        {
            return Some(format!(
                "the trait `{}` has it: add `use {};`",
                of_trait.name(db),
                of_trait.path(db)
            ));
        }
        if let Some(unmet) = self.solver.unmet_bound(ty, name) {
            return Some(format!(
                "it needs `{}` to implement `{}`",
                self.show(unmet.self_type()),
                self.show(unmet.as_bound())
            ));
        }
        let offering = trait_members_named(db, name)
            .iter()
            .map(|(of_trait, _)| *of_trait)
            .min_by_key(|it| it.is_in_stdlib(db));
        if let (TyKind::Adt(def, _), false) = (ty.kind(), is_method) {
            names.extend(hir::adt_data(db, def).variants.iter().map(|variant| variant.name));
        }
        match (ty.kind(), offering.map(|it| it.name(db))) {
            (TyKind::Param { .. }, Some(of_trait)) => Some(format!("add the bound `{shown}: {of_trait}`")),
            (TyKind::Sum(_) | TyKind::Any(_), _) => self.narrowing_help(ty),
            _ if matches!(name.as_str(), "cloned" | "copied") => {
                Some("remove it: an iterator gives copies".into())
            }
            _ if offering == hir::lang_item(db, hir::LangItem::Iterator)
                && names.contains(&Name::new("iter")) =>
            {
                Some(format!("write `.iter().{name}(..)`"))
            }
            (_, of_trait) => did_you_mean(name, names)
                .or(of_trait
                    .map(|it| format!("the trait `{it}` has it, and `{shown}` does not implement that"))),
        }
    }
}
