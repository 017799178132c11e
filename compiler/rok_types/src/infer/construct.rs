//! Making tuples, structs, variants and ranges.

use rok_hir::{self as hir, LangItem, VariantShape};

use super::arguments::{Callee, Given};
use super::path::wrong_shape;
use super::{Checker, Expected};
use crate::mlir::is_mlir_backed;
use crate::typed::*;
use crate::{Ty, TyKind, codes, is_raw_pointer};

impl Checker<'_> {
    pub(super) fn tuple(&mut self, elements: &[hir::ExprId], expected: Expected) -> ExprId {
        let mut elements = self.expand_spreads(
            elements.iter().map(|element| Given::positional(self.source, *element)).collect(),
        );
        if let Some(spread) = elements.iter().find(|element| element.is_collection) {
            self.diagnostics.extend(self.bad_spread(spread));
            return self.abandon_call(&elements);
        }
        let count = elements.len();
        let wanted = self.expected_member(expected, |_, ty| match ty.kind() {
            TyKind::Tuple(types) if types.len() == count => Some(types),
            _ => None,
        });
        let types = wanted.unwrap_or_else(|| (0..count).map(|_| self.fresh()).collect());
        let mut values = Vec::with_capacity(count);
        for (element, ty) in elements.iter_mut().zip(types.iter()) {
            let value = self.check_argument(element, ty);
            self.pending.fallbacks.extend(self.ty(value).is_never().then_some((ty, Ty::never())));
            values.push(value);
        }
        let mut setup = Vec::new();
        if elements.iter().any(|element| element.setup.is_some()) {
            for (element, value) in elements.iter().zip(&mut values) {
                setup.extend(element.setup);
                *value = self.keep(*value, &mut setup);
            }
        }
        let tuple = self.build.construct(Ty::new(TyKind::Tuple(types)), 0, values);
        self.build.sequence(setup, tuple)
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
    pub(super) fn constructor_value(&mut self, ty: Ty, variant: u32, expected: Expected) -> ExprId {
        let declared = self.variant(ty, variant);
        match declared.shape {
            _ if self.is_opaque(ty) => self.build.error(),
            VariantShape::Unit => {
                self.anticipate(ty, expected);
                self.build.construct(ty, variant, [])
            }
            VariantShape::Named => self.fail(wrong_shape(declared, self.build.site)),
            VariantShape::Tuple => {
                declared
                    .fields
                    .iter()
                    .for_each(|field| self.require_field_visible(ty, field, self.build.site));
                let types = self.field_types(ty, variant);
                let params: Vec<LocalId> = types.iter().map(|field| self.build.temporary(field)).collect();
                let fields: Vec<ExprId> = params.iter().map(|param| self.build.read(*param)).collect();
                let body = self.build.construct(ty, variant, fields);
                self.build.expr(
                    ExprKind::Closure(Closure { captures: vec![], shared: vec![], params, body }),
                    Ty::function(types, ty, Ty::never()),
                )
            }
        }
    }

    pub(super) fn call_constructor(
        &mut self,
        ty: Ty,
        variant: u32,
        args: &[hir::Argument],
        expected: Expected,
    ) -> ExprId {
        let (declared, args) = (self.variant(ty, variant), Given::written(self.source, args));
        if declared.shape != VariantShape::Tuple {
            self.report(wrong_shape(declared, self.build.site));
            return self.abandon_call(&args);
        }
        declared.fields.iter().for_each(|field| self.require_field_visible(ty, field, self.build.site));
        self.anticipate(ty, expected);
        let callee = Callee::positional(format!("`{}`", declared.name), self.field_types(ty, variant));
        let Some(arguments) = self.arguments(&callee, args) else { return self.build.error() };
        let value = self.build.construct(ty, variant, arguments.values);
        self.build.sequence(arguments.setup, value)
    }

    pub(super) fn struct_literal(
        &mut self,
        path: &hir::Path,
        written: &[hir::FieldInit],
        base: Option<hir::ExprId>,
        expected: Expected,
    ) -> ExprId {
        let Some((ty, variant)) =
            self.resolve_constructor(path, VariantShape::Named).filter(|(ty, _)| !self.is_opaque(*ty))
        else {
            return self.abandon_call(
                &written.iter().map(|field| Given::positional(self.source, field.value)).collect::<Vec<_>>(),
            );
        };
        self.anticipate(ty, expected);
        let (declared, types) = (self.variant(ty, variant), self.field_types(ty, variant));
        let (mut fields, mut taken) = (Vec::with_capacity(types.len()), Vec::new());
        for field in written {
            let index = self.named_field(ty, declared, field.name, field.name_site, &taken);
            let value = self.check(field.value, index.map_or_else(Ty::error, |index| types[index as usize]));
            taken.extend(index);
            fields.extend(index.map(|index| (index, value)));
        }
        match (self.adt_kind(ty), base) {
            _ if taken.len() < written.len() => self.build.expr(ExprKind::Error, ty),
            (Some(hir::AdtKind::Union), None) if fields.len() == 1 => {
                self.build.expr(ExprKind::Construct { variant, fields }, ty)
            }
            (Some(hir::AdtKind::Union), _) => {
                self.fail(self.error(codes::FIELDS, "a union literal sets exactly one field"))
            }
            (Some(hir::AdtKind::Struct), Some(base)) => self.with_base(ty, fields, base),
            (_, Some(_)) => {
                self.fail(self.error(codes::FIELDS, "only a struct can take its other fields from `..base`"))
            }
            (_, None) => self.with_defaults(ty, variant, fields),
        }
    }

    fn with_base(&mut self, ty: Ty, mut fields: Vec<(u32, ExprId)>, base: hir::ExprId) -> ExprId {
        let mut statements = Vec::new();
        for (_, value) in &mut fields {
            *value = self.keep(*value, &mut statements);
        }
        let base = self.check(base, ty);
        let base = self.keep(base, &mut statements);
        for (index, field_type) in (0..).zip(self.field_types(ty, 0).iter()) {
            if fields.iter().all(|(taken, _)| *taken != index) {
                self.require_field_visible(ty, &self.variant(ty, 0).fields[index as usize], self.site(base));
                fields.push((index, self.build.field(base, index, field_type)));
            }
        }
        let value = self.build.expr(ExprKind::Construct { variant: 0, fields }, ty);
        self.build.sequence(statements, value)
    }

    fn with_defaults(&mut self, ty: Ty, variant: u32, mut fields: Vec<(u32, ExprId)>) -> ExprId {
        let TyKind::Adt(_, args) = ty.kind() else { return self.build.error() };
        let (declared, types) = (self.variant(ty, variant), self.field_types(ty, variant));
        let mut is_given = vec![false; types.len()];
        fields.iter().for_each(|(index, _)| is_given[*index as usize] = true);
        let mut missing = Vec::new();
        for (index, field) in declared.fields.iter().enumerate().filter(|(index, _)| !is_given[*index]) {
            match field.default {
                Some(def) => fields
                    .push((index as u32, self.default_value(Some(Instance { def, args }), types[index]))),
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
        self.build.expr(ExprKind::Construct { variant, fields }, ty)
    }

    pub(super) fn range(
        &mut self,
        start: Option<hir::ExprId>,
        end: Option<hir::ExprId>,
        is_inclusive: bool,
        expected: Expected,
    ) -> ExprId {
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
            return self.call_library(None, item.name(), vec![], expected, super::pending::Reason::Unstated);
        }
        self.anticipate(ty, expected);
        let mut fields = Vec::new();
        for (name, source) in [("start", start), ("end", end)] {
            let index = self.variant(ty, 0).fields.iter().position(|field| field.name.as_str() == name);
            fields.extend(index.zip(source).map(|(index, source)| (index as u32, self.check(source, bound))));
        }
        self.with_defaults(ty, 0, fields)
    }
}
