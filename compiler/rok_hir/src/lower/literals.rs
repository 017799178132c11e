//! Literals and f-strings.

use rok_diagnostics::Span;
use rok_syntax::ast;

use super::Lowerer;
use crate::attributes::signed_literal;
use crate::{ExprKind, FormatPart, FormatSpec, Literal, Name, Primitive, StaticSpec, codes};

impl Lowerer<'_> {
    /// Gives `None` for what is no literal, for bytes, and after an error.
    pub fn literal_value(&mut self, expr: &ast::Expr) -> Option<Literal> {
        let (literal, is_negative) = signed_literal(expr)?;
        let float = |digits: &str, suffix| Literal::Float {
            text: Name::new(&format!("{}{digits}", if is_negative { "-" } else { "" })),
            suffix,
        };
        Some(match literal {
            ast::Literal::Integer { value, suffix } => {
                match self.suffix(suffix.as_deref(), false, expr.span)? {
                    Some(suffix) if suffix.is_float() => float(&format!("{value}.0"), Some(suffix)),
                    suffix => Literal::Integer {
                        value: value.cast_signed() * if is_negative { -1 } else { 1 },
                        suffix,
                    },
                }
            }
            ast::Literal::Wide(_) => {
                let help = "only an `int` holds it, which cannot be in a pattern or a type";
                self.error(codes::INVALID_LITERAL, expr.span, "this integer is too large", help);
                return None;
            }
            ast::Literal::Float { digits, suffix } => {
                float(digits, self.suffix(suffix.as_deref(), true, expr.span)?)
            }
            ast::Literal::Str(text) => Literal::Str(Name::new(text)),
            ast::Literal::Char(value) => Literal::Char(*value),
            ast::Literal::CChar(value) => {
                Literal::Integer { value: (*value as i8).into(), suffix: Some(Primitive::I8) }
            }
            ast::Literal::Bool(value) => Literal::Bool(*value),
            ast::Literal::None => Literal::None,
            ast::Literal::Bytes(_) => return None,
        })
    }

    pub fn literal(&mut self, expr: &ast::Expr) -> ExprKind {
        match &expr.kind {
            ast::ExprKind::Literal(ast::Literal::Bytes(bytes)) => ExprKind::Bytes(bytes.clone()),
            ast::ExprKind::Literal(ast::Literal::Wide(digits)) => {
                ExprKind::Literal(Literal::Wide(Name::new(digits)))
            }
            _ => self.literal_value(expr).map_or(ExprKind::Error, ExprKind::Literal),
        }
    }

    /// The outer `None` is an error.
    fn suffix(&mut self, suffix: Option<&str>, is_float: bool, span: Span) -> Option<Option<Primitive>> {
        let Some(suffix) = suffix else { return Some(None) };
        match Primitive::named(if suffix == "c_char" { "i8" } else { suffix }) {
            Some(ty) if ty.is_float() || (ty.is_integer() && !is_float) => return Some(Some(ty)),
            _ => {
                let integers = if is_float { "" } else { "`i8` to `i64`, `u8` to `u64`, `isize`, `usize`, " };
                let message = format!("`{suffix}` is not a suffix that this number can have");
                self.error(
                    codes::INVALID_LITERAL,
                    span,
                    message,
                    format!(
                        "its suffixes are {integers}`f32` and `f64`; outside a pattern, a function with \
                         `#[literal(number \"{suffix}\")]` can give this one a meaning"
                    ),
                );
            }
        }
        None
    }

    pub fn format(&mut self, parts: &[ast::FormatPart]) -> ExprKind {
        ExprKind::Format(parts.iter().map(|part| self.format_part(part)).collect())
    }

    fn format_part(&mut self, part: &ast::FormatPart) -> FormatPart {
        match part {
            ast::FormatPart::Text(text) => FormatPart::Text(Name::new(text)),
            ast::FormatPart::Hole(hole) => FormatPart::Hole {
                value: self.expr(&hole.value),
                spec: hole.spec.as_ref().map(|spec| self.format_spec(spec)),
            },
        }
    }

    fn format_spec(&mut self, spec: &ast::HoleSpec) -> FormatSpec {
        match &spec.kind {
            ast::HoleSpecKind::Static(spec) => FormatSpec::Static(StaticSpec {
                fill: spec.fill,
                align: spec.align,
                sign: spec.sign,
                is_alternate: spec.alternate,
                is_zero_padded: spec.zero_pad,
                width: spec.width,
                precision: spec.precision,
                kind: spec.style,
            }),
            ast::HoleSpecKind::Dynamic(parts) => {
                let kind = match parts.last() {
                    Some(ast::FormatPart::Text(text)) => {
                        text.chars().last().filter(|&it| "dgsfboxXeE?".contains(it))
                    }
                    _ => None,
                };
                let text = self.format(parts);
                FormatSpec::Dynamic { text: self.add(text, spec.span), kind }
            }
        }
    }
}
