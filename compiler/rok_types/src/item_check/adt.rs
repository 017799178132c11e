//! Structs, enums and unions: their fields, discriminants and representation.

use rok_hir::{AdtData, AdtKind, Diagnostic, Primitive, VariantShape};
use rustc_hash::FxHashMap;

use super::{Checker, codes};
use crate::generics::identity_args;
use crate::items::{declared_fields, declared_type};
use crate::{Ty, TyKind, discriminants, unpackable_fields, unpackable_message};

impl Checker<'_> {
    pub(super) fn adt(&mut self) {
        let data = rok_hir::adt_data(self.db, self.def);
        let place = if data.kind == AdtKind::Enum { "an enum" } else { "a struct" };
        for (variant, types) in data.variants.iter().zip(&declared_fields(self.db, self.def).value) {
            for (field, ty) in variant.fields.iter().zip(types.iter()) {
                self.written_type(&field.ty);
                let ty = self.normalize(ty);
                self.stored(ty, field.ty.site, place);
            }
        }
        let ty = Ty::new(TyKind::Adt(self.def, identity_args(self.db, self.def)));
        for (position, field) in unpackable_fields(self.db, ty) {
            let (message, help) = unpackable_message(self.db, ty, field);
            self.error(codes::MALFORMED_TYPE, data.variants[0].fields[position].ty.site, message, help);
        }
        if let Some((message, help)) = form_error(data).or_else(|| repr_error(data)) {
            self.error(codes::MALFORMED_TYPE, data.site, message, help);
        } else if data.kind == AdtKind::Enum {
            self.discriminants(data);
        }
        if let (Some((_, site)), Some(ty)) = (&data.mlir_type, declared_type(self.db, self.def).value) {
            self.computed(ty, *site);
        }
        data.derives.iter().for_each(|&(of_trait, site)| self.derive(data, of_trait, site));
    }

    fn discriminants(&mut self, data: &AdtData) {
        if data.repr.tag.is_none() && data.variants.iter().all(|variant| variant.discriminant.is_none()) {
            return;
        }
        let tag = data.repr.tag.unwrap_or(Primitive::I64);
        let mut seen = FxHashMap::default();
        for (variant, value) in data.variants.iter().zip(discriminants(self.db, self.def)) {
            let error = |message| Diagnostic::error(codes::MALFORMED_TYPE, variant.site, message);
            if let Some(first) = seen.insert(value, variant) {
                let message = format!("`{}` and `{}` have the same value, {value}", first.name, variant.name);
                self.diagnostics.push(error(message).also(first.site, "the first with this value"));
            } else if tag.integer_range().is_some_and(|range| !range.contains(value)) {
                let message =
                    format!("the value of `{}`, {value}, does not fit `{}`", variant.name, tag.name());
                return self.diagnostics.push(error(message));
            }
        }
    }
}

fn form_error(data: &AdtData) -> Option<(String, &'static str)> {
    let has_fields = data.variants.iter().any(|variant| !variant.fields.is_empty());
    let has_discriminants = data.variants.iter().any(|variant| variant.discriminant.is_some());
    let is_unit = data.variants.iter().all(|variant| variant.shape == VariantShape::Unit);
    let (message, help) = match data.kind {
        AdtKind::Union if !has_fields => {
            ("a union needs at least one field", "add one, or declare a unit struct")
        }
        AdtKind::Enum if has_fields && has_discriminants => (
            "variants with integer values cannot mix with variants that have fields",
            "remove the `= ..` values",
        ),
        AdtKind::Enum if has_discriminants && data.variants.iter().any(|it| it.discriminant.is_none()) => {
            ("if one variant has an integer value, all must", "write `= ..` after each")
        }
        AdtKind::Enum if data.variants.iter().filter(|variant| variant.is_default).count() > 1 => {
            ("only one variant can be the `#[default]`", "remove the others' attributes")
        }
        _ if data.mlir_type.is_some() && !is_unit => {
            ("`#[mlir_type]` goes only on a unit struct", "remove the fields: its values come from ops")
        }
        _ => return None,
    };
    Some((message.to_owned(), help))
}

fn repr_error(data: &AdtData) -> Option<(String, &'static str)> {
    let repr = data.repr;
    let fields = data.variants.iter().map(|variant| variant.fields.len()).sum::<usize>();
    let is_wrapper = data.kind == AdtKind::Struct && fields == 1;
    let (message, help) = match repr.tag {
        Some(tag) if data.kind != AdtKind::Enum => {
            return Some((
                format!("`#[repr({})]` is only for an enum", tag.name()),
                "it sets the type of the tag",
            ));
        }
        Some(tag) if fields > 0 && tag.bits() != Some(32) => {
            return Some((
                format!("an enum with fields cannot have `#[repr({})]`", tag.name()),
                "use `i32` or `u32`",
            ));
        }
        _ if repr.is_transparent && !is_wrapper => {
            ("`#[repr(transparent)]` needs a struct with exactly one field", "use `#[repr(C)]`")
        }
        _ if repr.niche.is_some() && !is_wrapper => {
            ("`#[niche]` needs a struct with exactly one field", "remove it")
        }
        _ if repr.is_packed && repr.align.is_some() => {
            ("`packed` and `align` exclude each other", "remove one")
        }
        _ if repr.is_packed && data.kind == AdtKind::Enum => ("an enum cannot be `packed`", "remove it"),
        _ => return None,
    };
    Some((message.to_owned(), help))
}
