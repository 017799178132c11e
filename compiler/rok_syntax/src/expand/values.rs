//! Writes what a template token stands for, so that it parses as one unit where it lands.

use std::ops::Range;

use super::target::{Target, arguments_of, bytes, declared};
use super::template::{Inherited, Position, Value};
use super::transcribe::{Bound, Transcriber, Transcription};
use crate::ast::{self, Fields, GenericParameterKind, ItemKind};
use crate::retag::Fragment;
use crate::token::Kind;

/// The tokens on each side of a value.
#[derive(Clone, Copy)]
struct Between {
    before: Kind,
    after: Kind,
    is_in_hole: bool,
}

impl Between {
    /// Whether nothing next to it could bind a part of it.
    fn is_alone(self) -> bool {
        use Kind::*;
        matches!(
            self.before,
            Semicolon | Comma | OpenParen | OpenBracket | OpenBrace | CloseBrace | Equals | FatArrow
        ) && matches!(self.after, Semicolon | Comma | CloseParen | CloseBracket | CloseBrace)
    }
}

/// A name as text, with the bytes of the input that it comes from.
struct Word {
    text: String,
    source: Option<Range<u32>>,
}

/// What `@variant.pattern` calls a field.
fn binding(index: usize) -> String {
    format!("_field{index}")
}

impl<'a> Transcriber<'a> {
    pub fn value(&mut self, value: &Value, position: Position) -> Transcription {
        match position {
            Position::Code { before, after, is_in_hole } => {
                return self.code(value, Between { before, after, is_in_hole });
            }
            Position::Quoted => self.write(&format!("{:?}", self.word(value)?.text)),
            // Outside its loop or its kind of block, it is only text that looks like a token.
            Position::InString if !matches!(value, Value::Variable(_)) && self.word(value).is_err() => {
                self.write(self.written())
            }
            Position::InString => self.write(&self.word(value)?.text),
        }
        Ok(())
    }

    fn code(&mut self, value: &Value, between: Between) -> Transcription {
        let is_member = matches!(between.before, Kind::Dot | Kind::QuestionDot);
        match value {
            Value::Variable(name) => {
                let (fragment, tokens) = self.capture(name)?;
                self.fragment(fragment, self.input.tokens.bytes(tokens), between);
            }
            Value::Test(test) => self.write(if self.holds(test)? { "true" } else { "false" }),
            Value::SelfType => self.self_type(between)?,
            Value::Field if self.variant.is_some() && !is_member && between.after != Kind::Colon => {
                self.write(&binding(self.current_field()?.0))
            }
            Value::FieldName if self.current_field()?.1.name.is_none() && !is_member => {
                self.write(&format!("_{}", self.current_field()?.0))
            }
            Value::FieldType => {
                self.fragment(Fragment::Type, bytes(self.current_field()?.1.ty.span), between)
            }
            Value::FieldDefault => {
                let help = "put it inside `@apply_if(@field.has_default) { .. }`";
                let default = self.current_field()?.1.default.as_ref();
                let default =
                    default.ok_or_else(|| self.error("is used on a field with no default", help))?;
                self.fragment(Fragment::Expression, bytes(default.span), between);
            }
            Value::VariantPattern => self.variant_pattern()?,
            Value::DeriveArguments(name) => {
                let help = format!("put it inside `@apply_if(@has_derive_attr({name})) {{ .. }}`");
                let attribute = self.derive_attribute(name);
                let attribute =
                    attribute.ok_or_else(|| self.error(&format!("finds no `#[{name}]`"), &help))?;
                self.arguments(arguments_of(attribute, self.input), between);
            }
            Value::AttributeArguments => self.arguments(self.item()?.arguments.clone(), between),
            Value::Item => {
                let target = self.item()?;
                self.input.copy_edited(target.bytes.clone(), &target.edits, &mut self.output);
            }
            Value::ItemParameters | Value::ItemResult | Value::ItemBody => {
                self.function_part(value, between)?
            }
            _ => self.name(value)?,
        }
        Ok(())
    }

    fn item(&self) -> Transcription<&'a Target> {
        self.target.ok_or_else(|| self.error("has no item here", "use it in a derive or an attribute"))
    }

    fn capture(&self, name: &str) -> Transcription<(Fragment, Range<usize>)> {
        match self.bound(name) {
            Some(Bound::One(fragment, tokens)) => Ok((fragment, tokens)),
            _ => {
                Err(self.error("is a sequence here", &format!("go through it with `@for @{name} {{ .. }}`")))
            }
        }
    }

    fn copy(&mut self, bytes: Range<u32>) {
        self.input.copy(bytes, &mut self.output);
    }

    fn word(&self, value: &Value) -> Transcription<Word> {
        let of = |bytes: Range<u32>| Word { text: self.input.slice(&bytes).to_owned(), source: Some(bytes) };
        Ok(match value {
            Value::Word(text) => Word { text: text.to_string(), source: None },
            Value::Variable(name) => of(self.input.tokens.bytes(self.capture(name)?.1)),
            Value::Concat(parts) => {
                let parts = parts.iter().map(|part| self.word(part)).collect::<Transcription<Vec<_>>>()?;
                let text = parts.iter().map(|part| part.text.trim_matches('"')).collect();
                Word { text, source: parts.into_iter().find_map(|part| part.source) }
            }
            Value::SelfType | Value::SelfName => match &self.item()?.item.kind {
                ItemKind::Struct(it) | ItemKind::Union(it) => of(bytes(it.name.span)),
                ItemKind::Enum(it) => of(bytes(it.name.span)),
                ItemKind::Impl(ast::Impl {
                    self_type: ast::Type { kind: ast::TypeKind::Path(path), .. },
                    ..
                }) => of(bytes(path.segments[path.segments.len() - 1].name.span)),
                _ => return Err(self.wrong_target("a type", "@accept(struct, enum)")),
            },
            Value::Field | Value::FieldName => match self.current_field()? {
                (_, ast::FieldDeclaration { name: Some(name), .. }) => of(bytes(name.span)),
                (index, _) => Word { text: index.to_string(), source: None },
            },
            Value::FieldType => of(bytes(self.current_field()?.1.ty.span)),
            Value::VariantName => of(bytes(self.current_variant()?.name.span)),
            Value::ItemName => {
                let name = self.item()?.item.kind.name();
                of(bytes(name.ok_or_else(|| self.wrong_target("an item with a name", "@accept(fn)"))?.span))
            }
            _ => return Err(self.error("has a part that is no name", "`@concat` joins names and strings")),
        })
    }

    /// A joined name belongs to whoever wrote its first part that is not the template's, who can therefore use it.
    fn name(&mut self, value: &Value) -> Transcription {
        let (Word { text, source }, is_joined) = (self.word(value)?, matches!(value, Value::Concat(_)));
        if is_joined && (text.is_empty() || crate::lexer::identifier::length(&text) < text.len()) {
            return Err(
                self.error(&format!("makes `{text}`, which is no name"), "join names and strings only")
            );
        }
        match source {
            Some(bytes) if is_joined => {
                let (origin, expansion) = self.input.origin(&bytes);
                self.output.push(&text, origin, expansion);
            }
            Some(bytes) => self.copy(bytes),
            None => self.write(&text),
        }
        Ok(())
    }

    fn fragment(&mut self, fragment: Fragment, bytes: Range<u32>, between: Between) {
        let tokens = &self.input.tokens;
        let range = tokens.within(&bytes);
        let has = |kinds: &[Kind]| tokens.trees(range.clone()).any(|at| kinds.contains(&tokens.kind(at)));
        let is_unit = tokens.is_atom(range.clone()) || between.is_alone();
        let (open, close) = match fragment {
            Fragment::Expression if !is_unit => ("(", ")"),
            Fragment::Literal if !is_unit && between.after == Kind::Dot => ("(", ")"),
            Fragment::Pattern if !is_unit && has(&[Kind::Bar]) => ("(", ")"),
            Fragment::Type | Fragment::Path => {
                let is_compound =
                    has(&[Kind::Bar, Kind::Fn, Kind::Question]) || tokens.text(range.start) == "any";
                let is_path =
                    !is_compound && matches!(tokens.kind(range.start), Kind::Identifier | Kind::SelfName);
                let angle = range.clone().find(|at| tokens.text(*at).starts_with('<'));
                match angle.filter(|at| is_path && tokens.kind(at - 1) != Kind::PathSeparator) {
                    Some(at) if needs_turbofish(between) || fragment == Fragment::Path => {
                        let angle = tokens.get(at).start;
                        self.input.copy_for(between.is_in_hole, bytes.start..angle, &mut self.output);
                        self.write("::");
                        return self.input.copy_for(between.is_in_hole, angle..bytes.end, &mut self.output);
                    }
                    _ if !is_path && between.after == Kind::PathSeparator => ("<", ">"),
                    _ if is_compound && !is_unit => ("(", ")"),
                    _ => ("", ""),
                }
            }
            Fragment::Statement | Fragment::Item => {
                let is_tail = between.after == Kind::CloseBrace
                    && fragment == Fragment::Statement
                    && tokens.kind(range.start) != Kind::Let;
                let is_passed_on =
                    matches!(between.after, Kind::Comma | Kind::CloseParen | Kind::CloseBracket);
                let last = tokens.kind(range.end - 1);
                let is_ended = [last, between.after].contains(&Kind::Semicolon)
                    || (fragment == Fragment::Item && last == Kind::CloseBrace);
                ("", if is_tail || is_passed_on || is_ended { "" } else { ";" })
            }
            _ => ("", ""),
        };
        let start =
            if fragment == Fragment::Item { tokens.start_with_docs(range.start) } else { bytes.start };
        self.write(open);
        self.input.copy_for(between.is_in_hole, start..bytes.end, &mut self.output);
        self.write(close);
    }

    /// One argument is an expression, and several stay a list.
    fn arguments(&mut self, bytes: Range<u32>, between: Between) {
        let tokens = &self.input.tokens;
        let is_one = tokens.split(tokens.within(&bytes), &[",", "="]).len() == 1;
        self.fragment(if is_one { Fragment::Expression } else { Fragment::TokenTree }, bytes, between);
    }

    fn self_type(&mut self, between: Between) -> Transcription {
        let kind = &self.item()?.item.kind;
        if let ItemKind::Impl(it) = kind {
            self.fragment(Fragment::Type, bytes(it.self_type.span), between);
            return Ok(());
        }
        self.name(&Value::SelfName)?;
        let parameters = kind.generics().map_or(&[][..], |generics| &generics.parameters);
        let mut separator = if needs_turbofish(between) { "::<" } else { "<" };
        for parameter in parameters {
            self.write(std::mem::replace(&mut separator, ", "));
            self.copy(bytes(parameter.name.span));
        }
        self.write(if parameters.is_empty() { "" } else { ">" });
        Ok(())
    }

    fn variant_pattern(&mut self) -> Transcription {
        let variant = self.current_variant()?;
        self.name(&Value::SelfName)?;
        self.write("::");
        self.copy(bytes(variant.name.span));
        let (open, close) = match variant.fields {
            Fields::Unit => ("", ""),
            Fields::Tuple(_) => ("(", ")"),
            Fields::Named(_) => (" { ", " }"),
        };
        let field = |(index, field): (usize, &ast::FieldDeclaration)| match &field.name {
            Some(name) => format!("{}: {}", name.text, binding(index)),
            None => binding(index),
        };
        let fields: Vec<String> = declared(&variant.fields).iter().enumerate().map(field).collect();
        self.write(&format!("{open}{}{close}", fields.join(", ")));
        Ok(())
    }

    fn function_part(&mut self, part: &Value, between: Between) -> Transcription {
        let ItemKind::Function(function) = &self.item()?.item.kind else {
            return Err(self.wrong_target("a function", "@accept(fn)"));
        };
        match (part, &function.result, &function.body) {
            (Value::ItemParameters, ..) => {
                let spans = function.parameters.iter().map(|parameter| parameter.span);
                spans.reduce(|all, span| all.to(span)).into_iter().for_each(|all| self.copy(bytes(all)));
            }
            (Value::ItemResult, Some(result), _) => {
                self.fragment(Fragment::Type, bytes(result.span), between)
            }
            // The function may infer its result, and so must the one that stands in for it.
            (Value::ItemResult, None, _) => match self.output.text.trim_end().strip_suffix("->") {
                Some(rest) => self.output.truncate(rest.len() as u32),
                None => self.write("()"),
            },
            (.., Some(body)) => self.fragment(Fragment::Block, bytes(body.span), between),
            (.., None) => return Err(self.error("is used on a function with no body", "give it one")),
        }
        Ok(())
    }

    pub fn inherited(&mut self, part: Inherited) -> Transcription {
        let target = self.item()?;
        let none = ast::Generics::default();
        let ast::Generics { parameters, predicates } = target.item.kind.generics().unwrap_or(&none);
        match (part, &target.item.kind) {
            (Inherited::Generics { is_continued }, _) if !parameters.is_empty() => {
                self.write(if is_continued { "" } else { "<" });
                parameters.iter().try_for_each(|parameter| self.generic_parameter(parameter))?;
                self.write(if is_continued { "" } else { "> " });
            }
            (Inherited::Predicates { is_continued }, _) if !predicates.is_empty() => {
                self.write(if is_continued { " " } else { " where " });
                for predicate in predicates {
                    self.copy(bytes(predicate.span));
                    self.write(", ");
                }
            }
            (Inherited::Prefix { has_visibility }, ItemKind::Function(_)) => {
                let mut edits = target.edits.clone();
                edits.extend((!has_visibility).then(|| (bytes(target.item.visibility.span), "")));
                edits.sort_by_key(|edit| (edit.0.start, edit.0.end));
                self.input.copy_edited(target.bytes.start..target.prefix_end, &edits, &mut self.output);
            }
            (Inherited::Throws, ItemKind::Function(ast::Function { throws: Some(throws), .. })) => {
                self.copy(bytes(throws.span));
                self.write(" ");
            }
            _ => {}
        }
        Ok(())
    }

    /// With its own bounds, without which the type could not be named, and those of `@where_all`.
    fn generic_parameter(&mut self, parameter: &ast::GenericParameter) -> Transcription {
        let span = self.span;
        match &parameter.kind {
            GenericParameterKind::Const { ty } => {
                self.write("const ");
                self.copy(parameter.name.span.start..ty.span.end);
            }
            GenericParameterKind::Type { bounds } => {
                self.copy(
                    parameter.name.span.start..bounds.last().map_or(parameter.name.span, |it| it.span).end,
                );
                let mut separator = if bounds.is_empty() { ": " } else { " + " };
                for bound in &self.template.bounds {
                    self.write(std::mem::replace(&mut separator, " + "));
                    self.nodes(bound)?;
                    self.span = span;
                }
            }
        }
        self.write(", ");
        Ok(())
    }
}

/// Whether a path here may be in an expression, where its generic arguments need `::`. Types allow that too.
fn needs_turbofish(between: Between) -> bool {
    matches!(between.after, Kind::PathSeparator | Kind::OpenParen | Kind::OpenBrace)
}
