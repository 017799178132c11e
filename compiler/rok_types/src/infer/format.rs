//! F-strings, which become calls that write to one formatter (1.7.3).

use rok_hir::{self as hir, FormatPart, FormatSpec, LangItem, Primitive, StaticSpec};

use super::Checker;
use super::pending::Reason;
use crate::typed::*;
use crate::{Ty, codes};

impl Checker<'_> {
    pub(super) fn format(&mut self, parts: &[FormatPart]) -> ExprId {
        match parts {
            [] => self.build.string(""),
            [FormatPart::Text(text)] => self.build.string(text.as_str()),
            _ => self.formatting(|checker, formatter| {
                parts.iter().map(|part| checker.format_part(formatter, part)).collect()
            }),
        }
    }

    /// `f"{value}"`, with the type letter if there is one.
    pub(super) fn format_value(&mut self, value: ExprId, kind: Option<char>) -> ExprId {
        let spec = FormatSpec::Static(StaticSpec { kind, ..StaticSpec::default() });
        self.formatting(|checker, formatter| vec![checker.format_hole(formatter, value, kind.map(|_| &spec))])
    }

    fn formatting(&mut self, write: impl FnOnce(&mut Self, LocalId) -> Vec<ExprId>) -> ExprId {
        let mut statements = Vec::new();
        let begin = self.call_lang(LangItem::FormatBegin, vec![]);
        let formatter = self.build.store(begin, &mut statements);
        statements.extend(write(self, formatter));
        let formatter = self.build.read(formatter);
        let end = self.call_lang(LangItem::FormatEnd, vec![formatter]);
        self.build.sequence(statements, end)
    }

    fn format_part(&mut self, formatter: LocalId, part: &FormatPart) -> ExprId {
        match part {
            FormatPart::Text(text) => {
                let args = vec![self.build.read(formatter), self.build.string(text.as_str())];
                self.call_lang(LangItem::FormatText, args)
            }
            FormatPart::Hole { value, spec } => {
                let value = self.value(*value);
                self.at(self.site(value), |checker| checker.format_hole(formatter, value, spec.as_ref()))
            }
        }
    }

    fn format_hole(&mut self, formatter: LocalId, value: ExprId, spec: Option<&FormatSpec>) -> ExprId {
        let ty = self.settle_type(value);
        if ty.is_never() {
            return value;
        }
        let mut args = vec![self.build.read(formatter), value];
        let item = match spec {
            None => LangItem::FormatPlain,
            Some(FormatSpec::Static(spec)) => {
                if let Some(fault) = self.spec_fault(spec, ty) {
                    return self.fail(fault);
                }
                args.push(self.static_spec(spec));
                writer_for(spec.kind)
            }
            Some(FormatSpec::Dynamic { text, kind }) => {
                let text = self.check(*text, Ty::str());
                args.push(self.call_lang(LangItem::FormatParseSpec, vec![text]));
                if kind.is_none() && self.is_number(ty) { LangItem::FormatNumber } else { writer_for(*kind) }
            }
        };
        self.call_lang_for(item, args, Reason::Format)
    }

    fn spec_fault(&mut self, spec: &StaticSpec, ty: Ty) -> Option<hir::Diagnostic> {
        let (part, needs) = match spec.kind {
            _ if ty.is_variable() || ty.has_error() => return None,
            Some(kind @ ('b' | 'o' | 'x' | 'X')) if !self.is_integer(ty) => (kind, "an integer"),
            _ if self.is_number(ty) => return None,
            Some(kind @ ('f' | 'e' | 'E')) => (kind, "a number"),
            _ if spec.align == Some('=') => ('=', "a number"),
            _ => return None,
        };
        Some(self.error(
            codes::FORMAT,
            format!("the format `{part}` needs {needs}, but this value is `{}`", self.show(ty)),
        ))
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
        self.call_lang(LangItem::FormatSpec, vec![fill, align, sign, alternate, zero, width, precision, kind])
    }
}

fn writer_for(kind: Option<char>) -> LangItem {
    match kind {
        Some('?') => LangItem::FormatDebug,
        Some('f') => LangItem::FormatFixed,
        Some('b') => LangItem::FormatBinary,
        Some('o') => LangItem::FormatOctal,
        Some('x') => LangItem::FormatLowerHex,
        Some('X') => LangItem::FormatUpperHex,
        Some('e') => LangItem::FormatLowerExp,
        Some('E') => LangItem::FormatUpperExp,
        _ => LangItem::FormatDisplay,
    }
}
