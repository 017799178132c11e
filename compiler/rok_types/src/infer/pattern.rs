//! Patterns, checked against the type of the value that they are tried on.

use rok_hir::{self as hir, Diagnostic, PatternKind as Source, VariantShape};

use super::InferenceContext;
use super::path::Resolved;
use super::report::{counted, did_you_mean};
use crate::coverage::Coverage;
use crate::generics::has_untyped_params;
use crate::inference::{Resolution, typed_local};
use crate::typed::{Literal, Pattern, PatternId, PatternKind};
use crate::{Ty, TyKind, codes, sum};

impl InferenceContext<'_> {
    pub(super) fn pattern(&mut self, id: hir::PatternId, ty: Ty) -> PatternId {
        let source = self.source;
        let hir::Pattern { kind, site } = &source.patterns[id];
        let ty = self.progress_on(ty);
        let resolved = self.at(*site, |this| match kind {
            Source::Wildcard => this.new_pattern(PatternKind::Wildcard, ty),
            Source::Binding { local, inner } => this.binding(*local, *inner, ty),
            Source::TypeOrBinding { ty: written, .. } if ty.is_sum() || ty.is_any() => {
                this.bare_type(written, ty)
            }
            Source::TypeOrBinding { local, .. } => this.binding(*local, None, ty),
            Source::Typed { inner, ty: written } => this.typed_pattern(*inner, written, ty),
            Source::Literal(literal) => this.literal_pattern(*literal, ty),
            Source::Range { start, end, is_inclusive } => this.range_pattern(*start, *end, *is_inclusive, ty),
            Source::Tuple(elements) => this.tuple_pattern(elements, ty),
            Source::Path(path) => this.path_pattern(path, ty),
            Source::TupleStruct(path, elements) => this.tuple_struct_pattern(path, elements, ty),
            Source::Struct { path, fields, has_rest } => this.struct_pattern(path, fields, *has_rest, ty),
            Source::Or(alternatives) => {
                let alternatives =
                    alternatives.iter().map(|alternative| this.pattern(*alternative, ty)).collect();
                this.new_pattern(PatternKind::Or(alternatives), ty)
            }
            Source::Error => this.bad_pattern(None),
        });
        self.out.patterns.insert(id, resolved);
        resolved
    }

    pub(super) fn new_pattern(&mut self, kind: PatternKind, ty: Ty) -> PatternId {
        self.out.resolved_patterns.alloc(Pattern { kind, ty, site: self.site })
    }

    /// Tests a value of type `ty` for the type of `inner`. What a program writes means a term of the outer layer.
    pub(super) fn written_type_test(&mut self, ty: Ty, inner: PatternId) -> PatternId {
        let layers = sum::unshadowed(sum::tested_layers(ty, self.out.resolved_patterns[inner].ty), ty);
        self.new_pattern(PatternKind::TypeTest { inner, layers }, ty)
    }

    /// The terms of `ty` that these arms do not take whole.
    pub(super) fn uncovered(&self, ty: Ty, arms: &[PatternId]) -> Ty {
        let (patterns, table) = (&self.out.resolved_patterns, &self.solver.table);
        Coverage { db: self.db, environment: self.environment, patterns, table }.uncovered(ty, arms)
    }

    /// Gives a variable its type. The alternatives of an or-pattern declare the same one.
    pub(super) fn declare(&mut self, local: hir::LocalId, ty: Ty) {
        let Some(&first) = self.out.locals.get(local) else {
            self.hints.variable(local).into_iter().for_each(|hint| _ = self.unify(ty, hint));
            self.out.locals.insert(local, ty);
            return;
        };
        if !self.unify(first, ty) {
            let (name, ty, first) = (self.source.locals[local].name, self.show(ty), self.show(first));
            let message = format!("`{name}` is `{ty}` here, but `{first}` in an earlier alternative");
            self.report(
                self.error(codes::PATTERN, message)
                    .help("to bind either type, write one pattern `name: A | B`"),
            );
        }
    }

    fn bad_pattern(&mut self, error: Option<Diagnostic>) -> PatternId {
        self.out.diagnostics.extend(error);
        self.new_pattern(PatternKind::Error, Ty::error())
    }

    fn binding(&mut self, source: hir::LocalId, inner: Option<hir::PatternId>, ty: Ty) -> PatternId {
        let (name, local) = (self.source.locals[source].name, typed_local(source));
        if let TyKind::Adt(def, _) = ty.kind()
            && let data = hir::adt_data(self.db, def)
            && data.kind == hir::AdtKind::Enum
            && name.as_str().starts_with(|first: char| !first.is_lowercase())
            && data.variants.iter().any(|variant| variant.name == name)
        {
            let error = self.error(
                codes::PATTERN,
                format!("`{name}` would bind any value here, and not test for the variant"),
            );
            self.report(error.help(format!("write `{}::{name}`", def.name(self.db))));
        }
        let inner = inner.map(|inner| self.pattern(inner, ty));
        // `n @ 1..=9` on a sum binds the member that the inner pattern picked.
        if let Some(PatternKind::TypeTest { inner: member, layers }) =
            inner.map(|inner| self.out.resolved_patterns[inner].kind.clone())
        {
            let member_type = self.out.resolved_patterns[member].ty;
            self.declare(source, member_type);
            let inner = self.new_pattern(PatternKind::Binding { local, inner: Some(member) }, member_type);
            return self.new_pattern(PatternKind::TypeTest { inner, layers }, ty);
        }
        self.declare(source, ty);
        self.new_pattern(PatternKind::Binding { local, inner }, ty)
    }

    /// Whether a value of type `ty` can turn out to be a `target`. It infers what makes that so.
    pub(super) fn may_be(&mut self, ty: Ty, target: Ty) -> bool {
        if !matches!(target.kind(), TyKind::Layer(_)) && sum::has_term(self.shallow(ty), target) {
            return true;
        }
        let leaves = sum::alternatives(self.db, self.shallow(ty));
        let mut is_possible = leaves.is_empty();
        for wanted in sum::alternatives(self.db, self.shallow(target)) {
            is_possible |= leaves.contains(&wanted)
                || leaves.iter().any(|leaf| !leaf.is_variable() && self.unify(*leaf, wanted))
                || leaves.iter().any(|leaf| !wanted.is_none() && self.unify(*leaf, wanted))
                || leaves.iter().any(|leaf| self.may_hold_at_run_time(*leaf, wanted));
        }
        is_possible
    }

    /// Whether `ty` is that of an untyped parameter, so that a test which must fail may be meant for another call.
    pub(super) fn varies_by_call(&self, ty: Ty) -> bool {
        has_untyped_params(self.db, self.subject.def) && self.subject.args.contains(&self.resolve(ty))
    }

    fn may_hold_at_run_time(&mut self, leaf: Ty, wanted: Ty) -> bool {
        match (leaf.is_any(), wanted.is_any()) {
            (true, true) if !self.solver.fits_any(leaf, wanted) => {
                self.report(Diagnostic::unsupported(
                    self.site,
                    format!("testing an `any` for `{}`; test for a concrete type", self.show(wanted)),
                ));
                true
            }
            (true, _) => true,
            (false, true) => self.solver.fits_any(leaf, wanted),
            (false, false) => self.resolve(leaf).has_params() || self.resolve(wanted).has_params(),
        }
    }

    /// Builds a pattern for values of type `member`, within a test for that type if `ty` is wider.
    fn for_member(&mut self, ty: Ty, member: Ty, build: impl FnOnce(&mut Self) -> PatternId) -> PatternId {
        let is_same =
            if ty.is_sum() { self.resolve(ty) == self.resolve(member) } else { self.unify(ty, member) };
        if !is_same && !self.may_be(ty, member) {
            if self.varies_by_call(ty) {
                build(self);
                return self.new_pattern(PatternKind::Or(vec![]), ty);
            }
            let message = format!(
                "mismatched types: this pattern is for `{}`, but the value is `{}`",
                self.show(member),
                self.show(ty)
            );
            self.report(self.error(codes::PATTERN, message));
            build(self);
            return self.bad_pattern(None);
        }
        let inner = build(self);
        self.out.resolved_patterns[inner].ty = self.resolve(member);
        if is_same { inner } else { self.written_type_test(self.resolve(ty), inner) }
    }

    pub(super) fn typed_pattern(
        &mut self,
        inner: hir::PatternId,
        written: &hir::TypeRef,
        ty: Ty,
    ) -> PatternId {
        let target = self.lower(written);
        self.for_member(ty, target, |this| this.pattern(inner, target))
    }

    fn bare_type(&mut self, written: &hir::TypeRef, ty: Ty) -> PatternId {
        let target = self.lower(written);
        self.for_member(ty, target, |this| this.new_pattern(PatternKind::Wildcard, target))
    }

    /// Every literal but `none`.
    fn typed_literal(&mut self, literal: hir::Literal) -> Option<(Literal, Ty)> {
        Some((Literal::of(literal)?, self.literal_type(literal)))
    }

    fn literal_pattern(&mut self, literal: hir::Literal, ty: Ty) -> PatternId {
        let Some((literal, member)) = self.typed_literal(literal) else {
            if !ty.is_sum() && !ty.is_any() && !ty.is_none() && !ty.has_params() && !self.has_error(ty) {
                if self.varies_by_call(ty) {
                    return self.new_pattern(PatternKind::Or(vec![]), ty);
                }
                return self.bad_pattern(Some(
                    self.error(
                        codes::PATTERN,
                        format!("a value of type `{}` is never `none`", self.show(ty)),
                    ),
                ));
            }
            let inner = self.new_pattern(PatternKind::Wildcard, Ty::none());
            return if ty.is_none() {
                inner
            } else {
                self.new_pattern(PatternKind::TypeTest { inner, layers: crate::Tys::EMPTY }, ty)
            };
        };
        self.pick_number(ty, member);
        self.for_member(ty, member, |this| this.new_pattern(PatternKind::Literal(literal), member))
    }

    /// Gives a number in a pattern the member of a sum that it would be stored as.
    fn pick_number(&mut self, ty: Ty, number: Ty) {
        if self.solver.table.is_literal(number) && (ty.is_sum() || ty.is_any()) {
            self.admits(if ty.is_any() { number } else { ty }, number);
            self.default_literal(number);
        }
    }

    fn range_pattern(
        &mut self,
        start: hir::Literal,
        end: hir::Literal,
        is_inclusive: bool,
        ty: Ty,
    ) -> PatternId {
        use Literal::{Char, Integer};
        let ((start, member), (end, other)) = match (self.typed_literal(start), self.typed_literal(end)) {
            (Some(start @ (Integer(_) | Char(_), _)), Some(end)) if self.unify(start.1, end.1) => {
                (start, end)
            }
            _ => {
                return self.bad_pattern(Some(self.error(
                    codes::PATTERN,
                    "a range pattern needs two integers of one type, or two `char`s",
                )));
            }
        };
        let is_empty = match (start, end) {
            (Integer(start), Integer(end)) => start > end || (start == end && !is_inclusive),
            (Char(start), Char(end)) => start > end || (start == end && !is_inclusive),
            _ => true,
        };
        if is_empty {
            return self.bad_pattern(Some(
                self.error(codes::PATTERN, "this range pattern is empty: its start is not below its end"),
            ));
        }
        self.pick_number(ty, other);
        self.for_member(ty, member, |this| {
            this.new_pattern(PatternKind::Range { start, end, is_inclusive }, member)
        })
    }

    fn tuple_pattern(&mut self, written: &hir::Positional, ty: Ty) -> PatternId {
        let count = written.elements.len();
        let fits = |it: &Ty| matches!(self.shallow(*it).kind(), TyKind::Tuple(all) if all.len() == count || (written.rest.is_some() && all.len() > count));
        let member = sum::alternatives(self.db, ty).into_iter().find(fits).map(|it| self.shallow(it));
        let member =
            member.unwrap_or_else(|| Ty::tuple((0..count).map(|_| self.fresh()).collect::<Vec<_>>()));
        let TyKind::Tuple(types) = member.kind() else { return self.bad_pattern(None) };
        self.for_member(ty, member, |this| this.positional(written, member, 0, &types))
    }

    fn positional(&mut self, written: &hir::Positional, ty: Ty, variant: u32, types: &[Ty]) -> PatternId {
        let skipped = types.len().saturating_sub(written.elements.len());
        let (before, rest) = written.rest.unwrap_or((written.elements.len(), None));
        let mut fields = Vec::new();
        for (position, element) in written.elements.iter().enumerate() {
            let index = if position < before { position } else { position + skipped };
            fields.push((
                index as u32,
                self.pattern(*element, types.get(index).copied().unwrap_or_else(Ty::error)),
            ));
        }
        let inner = self.new_pattern(PatternKind::Variant { variant, fields }, ty);
        let Some(rest) = rest else { return inner };
        self.declare(rest, Ty::tuple(types.iter().copied().skip(before).take(skipped)));
        if !matches!(ty.kind(), TyKind::Tuple(_)) {
            return self.bad_pattern(Some(
                self.error(codes::PATTERN, "`..name` binds the rest of a tuple only").help("write `..`"),
            ));
        }
        self.new_pattern(
            PatternKind::Rest {
                local: typed_local(rest),
                start: before as u32,
                end: (before + skipped) as u32,
                inner,
            },
            ty,
        )
    }

    fn path_pattern(&mut self, path: &hir::Path, ty: Ty) -> PatternId {
        if self.names_type_only(path) {
            return self.bare_type(
                &hir::TypeRef { kind: hir::TypeRefKind::Path(path.clone()), site: path.site },
                ty,
            );
        }
        match self.resolve_path(path) {
            Resolved::Constructor(member, variant) => {
                let declared = self.variant(member, variant);
                let is_type_test =
                    (ty.is_sum() || ty.is_any()) && self.adt_kind(member) != Some(hir::AdtKind::Enum);
                if !declared.fields.is_empty() && !is_type_test {
                    let rest = if declared.shape == VariantShape::Tuple { "(..)" } else { " { .. }" };
                    let error = self.error(codes::PATTERN, format!("`{}` has fields", declared.name));
                    return self.bad_pattern(Some(error.help(format!("write `{}{rest}`", declared.name))));
                }
                self.any_of_variant(ty, member, variant)
            }
            Resolved::Value(Resolution::Const(constant), member)
                if self.shallow(member).as_primitive().is_some() =>
            {
                self.for_member(ty, member, |this| this.new_pattern(PatternKind::Const(constant), member))
            }
            Resolved::Value(..) => self.bad_pattern(Some(
                self.error(codes::PATTERN, "only a `const` number, `bool`, `char` or `str` can be a pattern")
                    .help("compare in a guard: `x if x == VALUE`"),
            )),
            Resolved::Error => self.bad_pattern(None),
            Resolved::Function(_) => {
                self.bad_pattern(Some(self.error(codes::PATTERN, "a function cannot be a pattern")))
            }
        }
    }

    fn any_of_variant(&mut self, ty: Ty, member: Ty, variant: u32) -> PatternId {
        self.for_member(ty, member, |this| {
            this.new_pattern(PatternKind::Variant { variant, fields: vec![] }, member)
        })
    }

    /// The pattern of `value is Enum::Variant`, if that is what is written.
    pub(super) fn variant_test(&mut self, written: &hir::TypeRef, ty: Ty) -> Option<PatternId> {
        let hir::TypeRefKind::Path(path) = &written.kind else { return None };
        let (member, variant) = self.at(written.site, |this| this.resolve_variant(path))?;
        Some(self.any_of_variant(ty, member, variant))
    }

    fn tuple_struct_pattern(&mut self, path: &hir::Path, written: &hir::Positional, ty: Ty) -> PatternId {
        let Some((member, variant)) = self.resolve_constructor(path, VariantShape::Tuple) else {
            return self.positional(written, Ty::error(), 0, &[]);
        };
        let declared = self.variant(member, variant);
        let (given, count) = (written.elements.len(), declared.fields.len());
        if given > count || (given < count && written.rest.is_none()) {
            let message =
                format!("`{}` has {}, but this pattern has {given}", declared.name, counted(count, "field"));
            self.report(
                self.error(codes::FIELDS, message).help("`..` stands for the fields that are left out"),
            );
        }
        let named = declared.fields.iter().zip(&written.elements);
        for (field, _) in named.filter(|(_, it)| self.source.patterns[**it].kind != Source::Wildcard) {
            self.require_field_visible(member, field, self.site);
        }
        self.for_member(ty, member, |this| {
            let types = this.field_types(member, variant);
            this.positional(written, member, variant, &types)
        })
    }

    fn struct_pattern(
        &mut self,
        path: &hir::Path,
        written: &[hir::FieldPattern],
        has_rest: bool,
        ty: Ty,
    ) -> PatternId {
        let Some((member, variant)) = self.resolve_constructor(path, VariantShape::Named) else {
            written.iter().for_each(|field| _ = self.pattern(field.pattern, Ty::error()));
            return self.bad_pattern(None);
        };
        if self.adt_kind(member) == Some(hir::AdtKind::Union) {
            return self.bad_pattern(Some(
                self.error(codes::PATTERN, "a union cannot be taken apart by a pattern")
                    .help("read one of its fields in an `unsafe` block"),
            ));
        }
        let declared = self.variant(member, variant);
        let missing: Vec<_> =
            declared.fields.iter().filter(|field| written.iter().all(|it| it.name != field.name)).collect();
        if let Some(first) = missing.first().filter(|_| {
            !has_rest && written.iter().all(|it| declared.fields.iter().any(|field| field.name == it.name))
        }) {
            self.report(
                self.error(
                    codes::FIELDS,
                    format!("this pattern does not mention the field `{}`", first.name),
                )
                .help("add it, or end the pattern with `..`"),
            );
        }
        self.for_member(ty, member, |this| {
            let types = this.field_types(member, variant);
            let mut fields: Vec<(u32, PatternId)> = Vec::new();
            for field in written {
                let taken: Vec<u32> = fields.iter().map(|(index, _)| *index).collect();
                let index = this.named_field(member, declared, field.name, field.name_site, &taken);
                let pattern =
                    this.pattern(field.pattern, index.map_or_else(Ty::error, |index| types[index as usize]));
                fields.extend(index.map(|index| (index, pattern)));
            }
            this.new_pattern(PatternKind::Variant { variant, fields }, member)
        })
    }

    /// The position of a field that a literal or a pattern names.
    pub(super) fn named_field(
        &mut self,
        ty: Ty,
        variant: &hir::Variant,
        name: hir::Name,
        site: hir::Site,
        taken: &[u32],
    ) -> Option<u32> {
        let Some(index) = variant.fields.iter().position(|field| field.name == name) else {
            let error = Diagnostic::error(
                codes::NO_MEMBER,
                site,
                format!("`{}` has no field `{name}`", variant.name),
            );
            self.report(error.maybe_help(did_you_mean(name, variant.fields.iter().map(|field| field.name))));
            return None;
        };
        if taken.contains(&(index as u32)) {
            self.report(Diagnostic::error(codes::FIELDS, site, format!("the field `{name}` is given twice")));
            return None;
        }
        self.require_field_visible(ty, &variant.fields[index], site);
        Some(index as u32)
    }
}
