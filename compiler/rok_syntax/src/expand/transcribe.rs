//! Writes out a template for one use: its text, its conditions and its loops.

use std::ops::Range;

use rok_diagnostics::{Code, Diagnostic, Span};
use smol_str::SmolStr;

use super::matcher::Bindings;
use super::target::{Target, declared};
use super::template::{Control, Node, NodeKind, Sequence, Template, Test, Value};
use super::text::{Input, Text};
use super::{FOREIGN_PACKAGE_PREFIX, MAX_GENERATED_BYTES, MetaBlock};
use crate::ast::{self, Fields};
use crate::codes;
use crate::retag::Fragment;

/// An error points into the template. The caller adds the use.
pub(super) type Transcription<T = ()> = Result<T, Diagnostic>;

pub(super) struct Transcriber<'a> {
    pub block: &'a MetaBlock,
    pub template: &'a Template,
    pub input: &'a Input<'a>,
    pub expansion: u32,
    pub max_bytes: usize,
    pub output: Text,
    /// The template token that is being written.
    pub span: Span,
    /// A macro's captures, and then those of the current round of each `@for`.
    pub scopes: Vec<&'a Bindings<'a>>,
    pub target: Option<&'a Target>,
    pub variant: Option<&'a ast::Variant>,
    pub field: Option<(usize, &'a ast::FieldDeclaration)>,
}

pub(super) enum Bound<'a> {
    One(Fragment, Range<usize>),
    Many(&'a [Bindings<'a>]),
}

impl<'a> Transcriber<'a> {
    pub fn nodes(&mut self, nodes: &'a [Node]) -> Transcription {
        for Node { kind, span } in nodes {
            self.span = *span;
            match kind {
                NodeKind::Text => self.output.push_copy(self.written(), *span, self.expansion),
                NodeKind::Package => self.write(&format!(
                    "{FOREIGN_PACKAGE_PREFIX}{}",
                    self.block.package.as_deref().unwrap_or("")
                )),
                NodeKind::Value(value, position) => self.value(value, *position)?,
                NodeKind::Inherited(part) => self.inherited(*part)?,
                NodeKind::Block(Control::If(test), body) => {
                    if self.holds(test)? {
                        self.round(body)?;
                    }
                }
                NodeKind::Block(Control::For(sequence), body) => self.repeat(sequence, body)?,
            }
            self.check_size()?;
        }
        Ok(())
    }

    pub fn check_size(&self) -> Transcription {
        if self.output.text.len() <= self.max_bytes {
            return Ok(());
        }
        let message =
            format!("templates make more than {} MiB of text for this file", MAX_GENERATED_BYTES >> 20);
        Err(Diagnostic::error(Code::LIMIT, self.span, message).help("move repeated code into a function"))
    }

    /// The template's own text at the current token.
    pub fn written(&self) -> &'a str {
        &self.block.file_text[self.span.range()]
    }

    pub fn write(&mut self, text: &str) {
        self.output.push(text, self.span, self.expansion);
    }

    pub fn error(&self, problem: &str, help: &str) -> Diagnostic {
        let token = self.written().split(['{', '(', '\n']).next().unwrap_or_default().trim_end();
        let place = Span { end: self.span.start + token.len() as u32, ..self.span };
        Diagnostic::error(codes::UNSUITABLE_USE, place, format!("`{token}` {problem}")).help(help)
    }

    /// The spaces keep its tokens apart from those around it.
    fn round(&mut self, body: &'a [Node]) -> Transcription {
        let span = self.span;
        self.write(" ");
        self.nodes(body)?;
        self.span = span;
        self.write(" ");
        self.check_size()
    }

    fn repeat(&mut self, sequence: &'a Sequence, body: &'a [Node]) -> Transcription {
        let outer = (self.variant, self.field);
        match (sequence, self.variant) {
            (Sequence::Captures(names), _) => self.repeat_captures(names, body)?,
            (Sequence::Variants, _) => {
                let variants = self.target.and_then(Target::variants);
                for variant in variants.ok_or_else(|| self.wrong_target("an enum", "@if_enum"))? {
                    (self.variant, self.field) = (Some(variant), None);
                    self.round(body)?;
                }
            }
            (Sequence::VariantFields, _) | (Sequence::Fields, Some(_)) => {
                self.repeat_fields(&self.current_variant()?.fields, body)?
            }
            (Sequence::Fields, None) => {
                let fields = self.target.and_then(Target::fields);
                let fields = fields.ok_or_else(|| self.wrong_target("a struct or a union", "@if_struct"))?;
                self.repeat_fields(fields, body)?
            }
        }
        (self.variant, self.field) = outer;
        Ok(())
    }

    fn repeat_fields(&mut self, fields: &'a Fields, body: &'a [Node]) -> Transcription {
        declared(fields).iter().enumerate().try_for_each(|field| {
            self.field = Some(field);
            self.round(body)
        })
    }

    /// The other sequences that the body itself uses go in step with those that are named.
    fn repeat_captures(&mut self, names: &'a [SmolStr], body: &'a [Node]) -> Transcription {
        if let Some(single) = names.iter().find(|name| !matches!(self.bound(name), Some(Bound::Many(_)))) {
            let problem = format!("needs a sequence, and `@{single}` is one fragment here");
            return Err(self.error(&problem, "capture it inside a `@rep { .. }` of the matcher"));
        }
        let mut used: Vec<&SmolStr> = names.iter().collect();
        for node in body {
            if let NodeKind::Value(value, _) = &node.kind {
                add_variables(value, &mut used);
            }
        }
        let mut sequences: Vec<&'a [Bindings<'a>]> = vec![];
        for name in used {
            let Some(Bound::Many(rounds)) = self.bound(name) else { continue };
            if let Some(first) = sequences.first().filter(|first| first.len() != rounds.len()) {
                let (count, other) = (first.len(), rounds.len());
                let problem = format!("has {count} elements, but `@{name}` in it has {other}");
                return Err(self.error(&problem, "give the call as many of one as of the other"));
            }
            if !sequences.iter().any(|it| std::ptr::eq(*it, rounds)) {
                sequences.push(rounds);
            }
        }
        let depth = self.scopes.len();
        for index in 0..sequences[0].len() {
            self.scopes.extend(sequences.iter().map(|rounds| &rounds[index]));
            self.round(body)?;
            self.scopes.truncate(depth);
        }
        Ok(())
    }

    pub fn bound(&self, name: &str) -> Option<Bound<'a>> {
        self.scopes.iter().rev().find_map(|&scope| {
            let one = scope.captures.iter().find(|it| it.0 == name).map(|it| Bound::One(it.1, it.2.clone()));
            let many = || scope.repeats.iter().find(|it| it.0.names.iter().any(|it| it == name));
            one.or_else(|| many().map(|it| Bound::Many(&it.1)))
        })
    }

    pub fn holds(&self, test: &Test) -> Transcription<bool> {
        Ok(match test {
            Test::Constant(value) => *value,
            Test::Not(operand) => !self.holds(operand)?,
            Test::All(operands) => operands.iter().try_fold(true, |all, it| Ok(all && self.holds(it)?))?,
            Test::Any(operands) => operands.iter().try_fold(false, |any, it| Ok(any || self.holds(it)?))?,
            Test::IsKind(kind) => self.target.is_some_and(|target| kind == target.kind()),
            Test::Shape { word, is_of_variant } => {
                let of_type = self.target.and_then(Target::fields);
                let fields = if *is_of_variant { Some(&self.current_variant()?.fields) } else { of_type };
                matches!(
                    (word.as_str(), fields),
                    ("is_unit", Some(Fields::Unit))
                        | ("is_tuple", Some(Fields::Tuple(_)))
                        | ("is_named", Some(Fields::Named(_)))
                )
            }
            Test::IsPublic => {
                self.current_field()?.1.visibility.reach == ast::Reach::Public || self.variant.is_some()
            }
            Test::HasDefault => self.current_field()?.1.default.is_some(),
            Test::HasAttribute(name) => {
                self.current_field()?.1.attributes.iter().any(|it| it.name.text == *name)
            }
            Test::HasDeriveAttribute(name) => self.derive_attribute(name).is_some(),
        })
    }

    /// The attribute on the current field, or else on the current variant, or outside both on the type.
    pub fn derive_attribute(&self, name: &str) -> Option<&'a ast::Attribute> {
        let of_part = self.field.map(|(_, it)| &it.attributes).or(self.variant.map(|it| &it.attributes));
        of_part.or(self.target.map(|it| &it.item.attributes))?.iter().find(|it| it.name.text == name)
    }

    pub fn current_field(&self) -> Transcription<(usize, &'a ast::FieldDeclaration)> {
        self.field.ok_or_else(|| self.error("has no field here", "put it inside `@for_fields { .. }`"))
    }

    pub fn current_variant(&self) -> Transcription<&'a ast::Variant> {
        self.variant.ok_or_else(|| self.error("has no variant here", "put it inside `@for_variants { .. }`"))
    }

    /// `remedy` is the template token that would keep other items away.
    pub fn wrong_target(&self, wanted: &str, remedy: &str) -> Diagnostic {
        let kind = self.target.map_or("", Target::kind);
        let problem = format!("needs {wanted}, and this is used on the item `{kind}`");
        self.error(&problem, &format!("use it on such an item, or guard the template with `{remedy}`"))
    }
}

fn add_variables<'a>(value: &'a Value, names: &mut Vec<&'a SmolStr>) {
    match value {
        Value::Variable(name) => names.push(name),
        Value::Concat(parts) => parts.iter().for_each(|part| add_variables(part, names)),
        _ => {}
    }
}
