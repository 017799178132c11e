//! `Debug::fmt` and `Display::fmt`. A sum shows as the value that it holds.

use rok_hir::{LangItem, VariantShape};

use super::{Case, Writer};
use crate::typed::*;
use crate::{Ty, TyKind};

/// What surrounds the fields of one case.
struct Layout {
    name: &'static str,
    opening: &'static str,
    /// Empty for positional fields.
    field_names: Vec<&'static str>,
    closing: &'static str,
}

impl Writer<'_> {
    /// Only a sum and `none` have a `Display`, and for those it differs from `Debug` in the terms alone.
    pub(super) fn format(&mut self) -> Option<ExprId> {
        self.for_each_case(0, Ty::unit(), |writer, case, fields| match fields[..] {
            [term] if writer.ty.is_sum() => Some(writer.show(term)),
            [] => writer.text(writer.layout(case).name),
            _ => {
                let statements = writer.debug_fields(&writer.layout(case), fields)?;
                Some(writer.builder.statements(statements))
            }
        })
    }

    fn layout(&self, case: Case) -> Layout {
        let positional = Layout { name: "", opening: "(", field_names: vec![], closing: ")" };
        match self.ty.kind() {
            TyKind::Adt(def, _) => {
                let variant = &rok_hir::adt_data(self.db, def).variants[case.index as usize];
                let name = variant.name.as_str();
                if variant.shape != VariantShape::Named {
                    return Layout { name, ..positional };
                }
                let field_names = variant.fields.iter().map(|field| field.name.as_str()).collect();
                Layout { name, opening: "{", field_names, closing: "}" }
            }
            TyKind::None => Layout { name: "none", ..positional },
            _ if case.fields.is_empty() => Layout { name: "()", ..positional },
            _ if case.fields.len() == 1 => Layout { closing: ",)", ..positional },
            _ => positional,
        }
    }

    fn debug_fields(&mut self, layout: &Layout, fields: Vec<ExprId>) -> Option<Vec<ExprId>> {
        let heading =
            vec![self.formatter(), self.builder.string(layout.name), self.builder.string(layout.opening)];
        let mut statements = vec![self.call_library(LangItem::DebugBegin, &[], heading, Ty::unit())?];
        for (position, field) in fields.into_iter().enumerate() {
            let name = self.builder.string(layout.field_names.get(position).copied().unwrap_or(""));
            let args =
                vec![self.formatter(), self.builder.integer(position as i128, Ty::usize()), name, field];
            statements.push(self.call_library(
                LangItem::DebugField,
                &[self.builder.ty(field)],
                args,
                Ty::unit(),
            )?);
        }
        let ending = vec![self.formatter(), self.builder.string(layout.closing)];
        statements.push(self.call_library(LangItem::DebugEnd, &[], ending, Ty::unit())?);
        Some(statements)
    }

    fn formatter(&mut self) -> ExprId {
        let formatter = self.param(1);
        self.builder.by_ref(formatter)
    }

    fn show(&mut self, value: ExprId) -> ExprId {
        let args = vec![value, self.formatter()];
        self.recurse(self.builder.ty(value), args, Ty::unit())
    }

    fn text(&mut self, text: &str) -> Option<ExprId> {
        let args = vec![self.formatter(), self.builder.string(text)];
        self.call_library(LangItem::FormatText, &[], args, Ty::unit())
    }
}
