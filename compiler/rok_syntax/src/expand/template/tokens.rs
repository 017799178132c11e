//! The template tokens that stand for a value, and the conditions made of them.

use std::ops::Range;

use rok_diagnostics::{Diagnostic, nearest_name};
use smol_str::SmolStr;

use super::{Parse, Parser, Test, Value};
use crate::ast::Literal;
use crate::expand::MetaKind;
use crate::literals;
use crate::token::Kind;

/// The tokens of derives and attributes.
const SHAPE_TOKENS: &str = "Self field variant item attribute for_fields for_variants for_variant_fields if_struct \
    if_enum if_union apply_if accept where_all has_derive_attr derive_attr";

impl Parser<'_> {
    /// The value that the `@` at `at` starts, and the position after it.
    pub(super) fn value(&mut self, at: usize) -> Parse<(Value, usize)> {
        let (word, next) = (self.tokens.name(at + 1), at + 2);
        if self.variables.contains_key(&word) {
            return Ok((Value::Variable(word), next));
        }
        let member = if self.tokens.kind(next) == Kind::Dot { self.tokens.text(next + 1) } else { "" };
        let value = match (word.as_str(), member) {
            ("concat", _) => {
                return Ok((self.nested(at, |this| this.concat(next))?, self.tokens.after(next)));
            }
            _ if self.block.kind == MetaKind::Macro => return Err(self.unknown_token(at)),
            ("item" | "attribute", _) if self.block.kind == MetaKind::Derive => {
                let help = "a derive adds items beside its type, which it knows as `@Self`";
                return Err(self.error(at..next, format!("`@{word}` is only for an attribute"), help));
            }
            ("Self" | "variant", "is_unit" | "is_tuple" | "is_named") => {
                Value::Test(Test::Shape { word: member.into(), is_of_variant: word == "variant" })
            }
            ("Self", "name") => Value::SelfName,
            ("field", "name") => Value::FieldName,
            ("field", "type") => Value::FieldType,
            ("field", "default") if self.tokens.kind(next + 2) != Kind::OpenParen => Value::FieldDefault,
            ("field", "is_pub") => Value::Test(Test::IsPublic),
            ("field", "has_default") => Value::Test(Test::HasDefault),
            ("field", "has_attr") => {
                return self.with_attribute(next + 2, |name| Value::Test(Test::HasAttribute(name)));
            }
            ("variant", "name") => Value::VariantName,
            ("variant", "pattern") => Value::VariantPattern,
            ("item", "name") => Value::ItemName,
            ("item", "params") => Value::ItemParameters,
            ("item", "return_type") => Value::ItemResult,
            ("item", "body") => Value::ItemBody,
            ("has_derive_attr", _) => {
                return self.with_attribute(next, |name| Value::Test(Test::HasDeriveAttribute(name)));
            }
            ("derive_attr", _) => return self.with_attribute(next, Value::DeriveArguments),
            ("Self", _) => return Ok((Value::SelfType, next)),
            ("field", _) => return Ok((Value::Field, next)),
            ("item", "") => return Ok((Value::Item, next)),
            ("attribute", _) => return Ok((Value::AttributeArguments, next)),
            ("item" | "variant", _) => {
                let members = match word.as_str() {
                    "item" => "`name`, `params`, `return_type` and `body`",
                    _ => "`name`, `pattern`, `is_unit`, `is_tuple` and `is_named`",
                };
                let message = format!("expected a part of `@{word}`");
                return Err(self.error(at..next, message, format!("its parts are {members}")));
            }
            _ => return Err(self.unknown_token(at)),
        };
        Ok((value, next + 2))
    }

    fn unknown_token(&self, at: usize) -> Diagnostic {
        let (word, shape_tokens) = (self.tokens.text(at + 1), SHAPE_TOKENS.split(' '));
        let is_macro = self.block.kind == MetaKind::Macro;
        if is_macro && shape_tokens.clone().any(|it| it == word) {
            let help = "it reads the item that a derive or an attribute is on, and a macro has none";
            return self.error(at..at + 2, format!("`@{word}` cannot be used in a macro"), help);
        }
        let known = self.variables.keys().map(SmolStr::as_str).chain(shape_tokens.filter(|_| !is_macro));
        let help = match nearest_name(word, known.chain(["for", "concat"])) {
            Some(nearest) => format!("did you mean `@{nearest}`?"),
            None if is_macro => format!("capture it in this rule's matcher, as in `@{word}: expr`"),
            None => "for the `@` of a pattern, put a space after it".to_owned(),
        };
        self.error(at..at + 2, format!("unknown template token `@{word}`"), help)
    }

    /// Reads the `(name)` at `open`.
    fn with_attribute(&mut self, open: usize, value: fn(SmolStr) -> Value) -> Parse<(Value, usize)> {
        let inside = self.bracket(open, "(", "@field.has_attr(skip)")?;
        let kind = self.tokens.kind(inside.start);
        if inside.len() != 1 || !(kind == Kind::Identifier || kind.is_keyword()) {
            return Err(self.error(
                open..inside.end + 1,
                "expected the name of an attribute",
                "write `(skip)`",
            ));
        }
        let name = self.tokens.name(inside.start);
        self.template.field_attributes.push(name.clone());
        Ok((value(name), inside.end + 1))
    }

    fn concat(&mut self, open: usize) -> Parse<Value> {
        let mut parts = vec![];
        for part in self.tokens.split(self.bracket(open, "(", "@concat(get_, @name)")?, &[","]) {
            let (kind, text) = (self.tokens.kind(part.start), self.tokens.text(part.start));
            let (value, end) = match kind {
                Kind::At if self.is_template_token(part.start) => self.value(part.start)?,
                Kind::String if let Ok(Literal::Str(text)) = literals::string(text) => {
                    (Value::Word(text.into()), part.start + 1)
                }
                _ if kind.is_keyword() || matches!(kind, Kind::Identifier | Kind::Underscore) => {
                    (Value::Word(text.into()), part.start + 1)
                }
                _ => (Value::Word("".into()), usize::MAX),
            };
            if end != part.end {
                return Err(self.error(
                    part,
                    "this cannot be a part of a name",
                    "`@concat` joins names and strings",
                ));
            }
            parts.push(value);
        }
        Ok(Value::Concat(parts))
    }

    pub(super) fn test(&mut self, tokens: Range<usize>) -> Parse<Test> {
        let mut alternatives = vec![];
        for alternative in self.operands(tokens, "||")? {
            let operands = self.operands(alternative, "&&")?.into_iter().map(|it| self.simple_test(it));
            alternatives.push(Test::All(operands.collect::<Parse<_>>()?));
        }
        Ok(Test::Any(alternatives))
    }

    fn operands(&self, tokens: Range<usize>, operator: &str) -> Parse<Vec<Range<usize>>> {
        let parts = self.tokens.split(tokens.clone(), &[operator]);
        if parts.last().is_some_and(|last| last.end == tokens.end) {
            Ok(parts)
        } else {
            Err(self.no_test(tokens))
        }
    }

    fn simple_test(&mut self, tokens: Range<usize>) -> Parse<Test> {
        let at = tokens.start;
        let (test, end) = match self.tokens.kind(at) {
            Kind::Bang => {
                let operand = self.nested(at, |this| this.simple_test(at + 1..tokens.end))?;
                (Test::Not(Box::new(operand)), tokens.end)
            }
            Kind::OpenParen => {
                (self.nested(at, |this| this.test(this.tokens.inside(at)))?, self.tokens.after(at))
            }
            Kind::Boolean => (Test::Constant(self.tokens.text(at) == "true"), at + 1),
            Kind::At if self.is_template_token(at) => match self.value(at)? {
                (Value::Test(test), end) => (test, end),
                _ => return Err(self.no_test(tokens)),
            },
            _ => return Err(self.no_test(tokens)),
        };
        if end == tokens.end { Ok(test) } else { Err(self.no_test(tokens)) }
    }

    fn no_test(&self, tokens: Range<usize>) -> Diagnostic {
        let help = "a condition is made of tokens such as `@field.is_pub`, with `!`, `&&` and `||`";
        self.error(tokens, "this is not a condition of a template", help)
    }
}
