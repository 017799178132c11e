//! Making tuples, structs, variants and ranges.

use rok_hir::{self as hir, ExprId, LangItem, VariantShape};

use super::arguments::{Argument, Callee};
use super::path::wrong_shape;
use super::{Expected, InferenceContext};
use crate::inference::{self, CallKind, Resolution};
use crate::mlir::is_mlir_backed;
use crate::{Instance, Ty, TyKind, codes, is_raw_pointer};

impl InferenceContext<'_> {
    pub(super) fn tuple(&mut self, elements: &[ExprId], expected: Expected) -> Ty {
        let mut elements = self.expand_spreads(
            elements.iter().map(|element| Argument::positional(self.source, *element)).collect(),
        );
        if let Some(spread) = elements.iter().find(|element| element.spread.is_some()) {
            self.out.diagnostics.extend(self.bad_spread(spread));
            return self.abandon_call(&elements);
        }
        let count = elements.len();
        let wanted = self.expected_member(expected, |_, ty| match ty.kind() {
            TyKind::Tuple(types) if types.len() == count => Some(types),
            _ => None,
        });
        let types = wanted.unwrap_or_else(|| (0..count).map(|_| self.fresh()).collect());
        for (element, ty) in elements.iter_mut().zip(types.iter()) {
            if self.check_argument(element, ty).is_never() {
                self.obligations.add_fallback(ty, Ty::never());
            }
        }
        Ty::new(TyKind::Tuple(types))
    }

    /// Reports a type whose values only the compiler makes.
    fn is_opaque(&mut self, ty: Ty) -> bool {
        let source = match () {
            _ if is_mlir_backed(self.db, ty) => "the result of `__mlir_op`",
            _ if is_raw_pointer(self.db, ty) => "a function of `rok::bare`",
            _ => return false,
        };
        self.report(
            self.error(codes::WRONG_KIND, format!("a value of `{}` cannot be written", self.show(ty)))
                .help(format!("get one from {source}")),
        );
        true
    }

    /// A unit struct or variant, or the function that makes a tuple one.
    pub(super) fn constructor_value(&mut self, id: ExprId, ty: Ty, variant: u32, expected: Expected) -> Ty {
        let declared = self.variant(ty, variant);
        match declared.shape {
            _ if self.is_opaque(ty) => Ty::error(),
            VariantShape::Unit => {
                self.anticipate(ty, expected);
                self.resolved(id, Resolution::Constructor(variant), ty)
            }
            VariantShape::Named => self.fail(wrong_shape(declared, self.site)),
            VariantShape::Tuple => {
                declared.fields.iter().for_each(|field| self.require_field_visible(ty, field, self.site));
                let types = self.field_types(ty, variant);
                self.resolved(id, Resolution::Constructor(variant), Ty::function(types, ty, Ty::never()))
            }
        }
    }

    pub(super) fn call_constructor(
        &mut self,
        id: ExprId,
        ty: Ty,
        variant: u32,
        args: &[hir::Argument],
        expected: Expected,
    ) -> Ty {
        let (declared, args) = (self.variant(ty, variant), Argument::written(self.source, args));
        if declared.shape != VariantShape::Tuple {
            self.report(wrong_shape(declared, self.site));
            return self.abandon_call(&args);
        }
        declared.fields.iter().for_each(|field| self.require_field_visible(ty, field, self.site));
        self.anticipate(ty, expected);
        let callee = Callee::positional(format!("`{}`", declared.name), self.field_types(ty, variant));
        let id = (id, CallKind::Direct);
        match self.arguments(id, &callee, args) {
            Some(_) => {
                self.complete_call(id, inference::Callee::Constructor(variant), &callee, ty, Ty::never())
            }
            None => Ty::error(),
        }
    }

    pub(super) fn struct_literal(
        &mut self,
        id: ExprId,
        path: &hir::Path,
        written: &[hir::FieldInit],
        base: Option<ExprId>,
        expected: Expected,
    ) -> Ty {
        let Some((ty, variant)) =
            self.resolve_constructor(path, VariantShape::Named).filter(|(ty, _)| !self.is_opaque(*ty))
        else {
            return self.abandon_call(
                &written
                    .iter()
                    .map(|field| Argument::positional(self.source, field.value))
                    .collect::<Vec<_>>(),
            );
        };
        self.anticipate(ty, expected);
        let (declared, types) = (self.variant(ty, variant), self.field_types(ty, variant));
        self.out.resolutions.insert(id, Resolution::Constructor(variant));
        let mut taken = Vec::new();
        for field in written {
            let index = self.named_field(ty, declared, field.name, field.name_site, &taken);
            self.check(field.value, index.map_or_else(Ty::error, |index| types[index as usize]));
            taken.extend(index);
        }
        match (self.adt_kind(ty), base) {
            _ if taken.len() < written.len() => ty,
            (Some(hir::AdtKind::Union), None) if taken.len() == 1 => ty,
            (Some(hir::AdtKind::Union), _) => {
                self.fail(self.error(codes::FIELDS, "a union literal sets exactly one field"))
            }
            (Some(hir::AdtKind::Struct), Some(base)) => self.with_base(ty, &taken, base),
            (_, Some(_)) => {
                self.fail(self.error(codes::FIELDS, "only a struct can take its other fields from `..base`"))
            }
            (_, None) => self.with_defaults(ty, variant, &taken),
        }
    }

    fn with_base(&mut self, ty: Ty, given: &[u32], base: ExprId) -> Ty {
        self.check(base, ty);
        for (_, field) in (0..).zip(&self.variant(ty, 0).fields).filter(|(index, _)| !given.contains(index)) {
            self.require_field_visible(ty, field, self.site_of(base));
        }
        ty
    }

    fn with_defaults(&mut self, ty: Ty, variant: u32, given: &[u32]) -> Ty {
        let TyKind::Adt(_, args) = ty.kind() else { return Ty::error() };
        let (declared, types) = (self.variant(ty, variant), self.field_types(ty, variant));
        let mut is_given = vec![false; types.len()];
        given.iter().for_each(|index| is_given[*index as usize] = true);
        let mut missing = Vec::new();
        for (index, field) in declared.fields.iter().enumerate().filter(|(index, _)| !is_given[*index]) {
            match field.default {
                Some(def) => _ = self.check_default(Instance { def, args }, types[index]),
                None => missing.push(field),
            }
        }
        if let Some(hidden) = missing.iter().find(|field| {
            !field.visibility.reaches(self.db, self.subject.def)
                && self.adt_kind(ty) != Some(hir::AdtKind::Enum)
        }) {
            let message = format!(
                "`{}` cannot be built here, as its field `{}` is private",
                declared.name, hidden.name
            );
            self.report(
                self.error(codes::PRIVATE, message).help("call a function of its module that makes one"),
            );
        } else if !missing.is_empty() {
            let names: Vec<String> =
                missing.iter().take(8).map(|field| format!("`{}`", field.name)).collect();
            let noun = if missing.len() == 1 { "field" } else { "fields" };
            self.report(self.error(
                codes::FIELDS,
                format!("this `{}` is missing the {noun} {}", declared.name, names.join(", ")),
            ));
        }
        ty
    }

    pub(super) fn range(
        &mut self,
        start: Option<ExprId>,
        end: Option<ExprId>,
        is_inclusive: bool,
        expected: Expected,
    ) -> Ty {
        let item = match (start.is_some(), end.is_some(), is_inclusive) {
            (true, true, false) => LangItem::Range,
            (true, true, true) => LangItem::RangeInclusive,
            (true, false, _) => LangItem::RangeFrom,
            (false, true, false) => LangItem::RangeTo,
            (false, true, true) => LangItem::RangeToInclusive,
            (false, false, _) => LangItem::RangeFull,
        };
        let bound = self.fresh();
        let ty = self
            .lang_type(item, if item == LangItem::RangeFull { &[] } else { std::slice::from_ref(&bound) });
        if ty.has_error() {
            return self.missing_from_library(item.name());
        }
        self.anticipate(ty, expected);
        start.into_iter().chain(end).for_each(|source| _ = self.check(source, bound));
        ty
    }
}
