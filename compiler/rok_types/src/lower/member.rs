//! Associated types and constants named in a type: `T::Item`, `Self::LANES`, `<T as Trait>::Output`.

use rok_hir::{DefId, DefKind, Diagnostic, LangItem, Member, Name, Path, PathRoot};

use super::{Lowerer, Omitted, Wanted, inherited_member, projection_through};
use crate::generics::{generic_scopes, identity_args, written_generics};
use crate::items::{declared_type, impl_trait_ref};
use crate::lang::owning_trait;
use crate::predicate::{TraitRef, named_trait};
use crate::solve::Solver;
use crate::{ShapeProperty, Ty, TyKind, Tys, codes};

/// A member of a trait or an impl, with that owner's arguments.
type Found = (DefId, Tys);

impl Lowerer<'_> {
    /// The member at `position` in the path, looked up in `base`.
    pub fn member(&mut self, base: Ty, path: &Path, position: usize) -> Ty {
        let member = &path.members[position];
        if base.has_error() {
            return base;
        }
        if self.classify(base) == Wanted::Shape {
            return self.shape_member(base, member);
        }
        let found = match &path.root {
            PathRoot::Qualified { as_trait: Some(written), .. } if position == 0 => {
                match self.trait_ref(base, written) {
                    Some(trait_ref) => self.through(trait_ref, member.name).into_iter().collect(),
                    None => return Ty::error(),
                }
            }
            PathRoot::SelfType(_) | PathRoot::ImpliedSelf(_)
                if position == 0
                    && let Some(found) = self.in_enclosing_trait(base, member.name) =>
            {
                vec![found]
            }
            _ => self.candidates(base, member.name),
        };
        let is_bare = position == 0 && matches!(path.root, PathRoot::ImpliedSelf(_));
        match found[..] {
            [(def, args)] => self.member_type(def, args, member),
            [] => self.report(self.no_member(base, member, is_bare)),
            _ => {
                let (base, name) = (base.display(self.db), member.name);
                let error = Diagnostic::error(
                    codes::AMBIGUOUS_MEMBER,
                    member.site,
                    format!("`{base}::{name}` is ambiguous"),
                );
                self.report(error.help(format!("name the trait: `<{base} as Trait>::{name}`")))
            }
        }
    }

    fn no_member(&self, base: Ty, member: &Member, is_bare: bool) -> Diagnostic {
        let (name, shown) = (member.name, base.display(self.db));
        if is_bare {
            return Diagnostic::error(
                codes::NO_MEMBER,
                member.site,
                format!("cannot find the type `{name}`"),
            );
        }
        let help = matches!(base.kind(), TyKind::Param { .. })
            .then(|| format!("give `{shown}` a bound that declares `{name}`"));
        let message = format!("`{shown}` has no associated type or constant `{name}`");
        Diagnostic::error(codes::NO_MEMBER, member.site, message).maybe_help(help)
    }

    fn shape_member(&mut self, shape: Ty, member: &Member) -> Ty {
        match member.name.as_str() {
            "RANK" => Ty::new(TyKind::OfShape(ShapeProperty::Rank, shape)),
            "COUNT" => Ty::new(TyKind::OfShape(ShapeProperty::Count, shape)),
            other => self.report(
                Diagnostic::error(codes::NO_MEMBER, member.site, format!("a shape has no `{other}`"))
                    .help("a shape `S` has `S::RANK`, `S::COUNT` and `S[axis]`, and as a value `S::EXTENTS`"),
            ),
        }
    }

    fn member_type(&mut self, def: DefId, owner_args: Tys, member: &Member) -> Ty {
        let args = self.arguments(def, &owner_args, &member.args.positional, Omitted::Defaulted, member.site);
        match def.kind(self.db) {
            DefKind::Alias if owning_trait(self.db, def).is_some() => Ty::new(TyKind::Projection(def, args)),
            DefKind::Alias => {
                declared_type(self.db, def).value.map_or_else(Ty::error, |ty| ty.substitute(&args))
            }
            DefKind::Function => Ty::new(TyKind::Symbol(def, args)),
            _ => Ty::new(TyKind::Unevaluated(def, args)),
        }
    }

    fn through(&self, trait_ref: TraitRef, name: Name) -> Option<Found> {
        let member = inherited_member(self.db, trait_ref.def, name)?;
        Some((member, projection_through(self.db, trait_ref, member)?))
    }

    fn candidates(&mut self, base: Ty, name: Name) -> Vec<Found> {
        let mut found: Vec<Found> = Vec::new();
        for bound in self.written_bounds(base, name) {
            found.extend(self.through(bound, name).filter(|it| !found.contains(it)));
        }
        if found.is_empty() && self.member_depth == 0 {
            found = Solver::new(self.db, self.owner).members_named(base, name);
            // Every iterator is also an `IntoIterator`, with the same `Item`.
            let is_of = |member, item| owning_trait(self.db, member) == rok_hir::lang_item(self.db, item);
            if found.iter().any(|it| is_of(it.0, LangItem::Iterator)) {
                found.retain(|it| !is_of(it.0, LangItem::IntoIterator));
            }
        }
        found
    }

    /// `Self::name` within a trait that has it, or within an impl of one.
    fn in_enclosing_trait(&self, base: Ty, name: Name) -> Option<Found> {
        let trait_ref = generic_scopes(self.db, self.owner).find_map(|scope| match scope.kind(self.db) {
            DefKind::Trait => Some(TraitRef { def: scope, args: identity_args(self.db, scope) }),
            DefKind::Impl => {
                let written = named_trait(self.db, rok_hir::impl_data(self.db, scope).of_trait.as_ref()?)?;
                inherited_member(self.db, written, name).filter(|_| self.self_type(scope) == base)?;
                impl_trait_ref(self.db, scope).value
            }
            _ => None,
        })?;
        self.through(trait_ref, name).filter(|_| trait_ref.self_type() == base)
    }

    /// The bounds on `base` whose traits have `name`. Others are not lowered, as they may mention the member.
    fn written_bounds(&mut self, base: Ty, name: Name) -> Vec<TraitRef> {
        let db = self.db;
        let has_name =
            |bound: &Path| named_trait(db, bound).and_then(|def| inherited_member(db, def, name)).is_some();
        let mut bounds = Vec::new();
        for scope in generic_scopes(db, self.owner) {
            let predicates =
                written_generics(db, scope).into_iter().flat_map(|generics| &generics.predicates);
            for predicate in predicates.filter(|predicate| has_name(&predicate.bound)) {
                let lower = |it: &mut Lowerer| {
                    (it.ty(&predicate.subject) == base).then(|| it.trait_ref(base, &predicate.bound))
                };
                bounds.extend(self.nested(scope, lower).flatten().flatten());
            }
        }
        if let TyKind::Projection(associated, args) = base.kind() {
            let declared = Ty::new(TyKind::Projection(associated, identity_args(db, associated)));
            for bound in rok_hir::alias_data(db, associated).bounds.iter().filter(|bound| has_name(bound)) {
                let lowered = self.nested(associated, |it| it.trait_ref(declared, bound)).flatten();
                bounds.extend(lowered.map(|it| TraitRef { args: it.args.substitute(&args), ..it }));
            }
        }
        bounds
    }
}
