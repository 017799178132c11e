//! F-strings, which become calls that write to one formatter (1.7.3).

use rok_hir::{FormatPart, FormatSpec, LangItem, Primitive, StaticSpec};

use super::Desugarer;
use crate::Ty;
use crate::lang::format_writer;
use crate::typed::*;

impl Desugarer<'_> {
    pub(super) fn format(&mut self, parts: &[FormatPart]) -> ExprId {
        match parts {
            [] => self.build.string(""),
            [FormatPart::Text(text)] => self.build.string(text.as_str()),
            _ => self.formatting(|this, formatter| {
                parts.iter().map(|part| this.format_part(formatter, part)).collect()
            }),
        }
    }

    /// `f"{value}"`, with the type letter if there is one.
    pub(super) fn format_value(&mut self, value: ExprId, kind: Option<char>) -> ExprId {
        let spec = FormatSpec::Static(StaticSpec { kind, ..StaticSpec::default() });
        self.formatting(|this, formatter| vec![this.format_hole(formatter, value, kind.map(|_| &spec))])
    }

    fn formatting(&mut self, write: impl FnOnce(&mut Self, LocalId) -> Vec<ExprId>) -> ExprId {
        let mut statements = Vec::new();
        let begin = self.call_lang(LangItem::FormatBegin, &[], &[]);
        let formatter = self.build.store(begin, &mut statements);
        statements.extend(write(self, formatter));
        let formatter = self.build.read(formatter);
        let end = self.call_lang(LangItem::FormatEnd, &[], &[formatter]);
        self.build.sequence(statements, end)
    }

    fn format_part(&mut self, formatter: LocalId, part: &FormatPart) -> ExprId {
        match part {
            FormatPart::Text(text) => {
                let args = [self.build.read(formatter), self.build.string(text.as_str())];
                self.call_lang(LangItem::FormatText, &[], &args)
            }
            FormatPart::Hole { value, spec } => {
                let value = self.expr(*value);
                self.at(self.site(value), |this| this.format_hole(formatter, value, spec.as_ref()))
            }
        }
    }

    fn format_hole(&mut self, formatter: LocalId, value: ExprId, spec: Option<&FormatSpec>) -> ExprId {
        let ty = self.ty(value);
        if ty.is_never() {
            return value;
        }
        let mut args = vec![self.build.read(formatter), value];
        args.extend(spec.map(|spec| match spec {
            FormatSpec::Static(spec) => self.static_spec(spec),
            FormatSpec::Dynamic { text, .. } => {
                let text = self.expr(*text);
                self.call_lang(LangItem::FormatParseSpec, &[], &[text])
            }
        }));
        self.call_lang(format_writer(spec, ty, &self.solver), &[ty], &args)
    }

    fn static_spec(&mut self, spec: &StaticSpec) -> ExprId {
        let [fill, align, sign, kind] = [spec.fill, spec.align, spec.sign, spec.kind].map(|letter| {
            self.build.expr(
                ExprKind::Literal(Literal::Char(letter.unwrap_or('\0'))),
                Ty::primitive(Primitive::Char),
            )
        });
        let [width, precision] = [spec.width, spec.precision]
            .map(|count| self.build.integer(count.map_or(-1, i128::from), Ty::primitive(Primitive::Isize)));
        let [alternate, zero] = [spec.is_alternate, spec.is_zero_padded].map(|flag| self.build.bool(flag));
        self.call_lang(
            LangItem::FormatSpec,
            &[],
            &[fill, align, sign, alternate, zero, width, precision, kind],
        )
    }
}
