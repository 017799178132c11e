//! The body of a template: plain text, with template tokens and their blocks among it.

use std::ops::Range;

use super::{Control, Node, NodeKind, Parse, Parser, Position, Sequence, Test, Value};
use crate::expand::MetaKind;
use crate::lexer::identifier;
use crate::retag::Fragment;
use crate::token::Kind;

const ITEM_KINDS: [&str; 6] = ["struct", "enum", "union", "fn", "impl", "trait"];

/// The nodes so far, and how far they cover the template's text.
struct Nodes {
    all: Vec<Node>,
    covered: u32,
}

impl Parser<'_> {
    /// The tokens must be all that a pair of brackets encloses.
    pub(super) fn body(&mut self, tokens: Range<usize>) -> Parse<Vec<Node>> {
        let mut nodes = Nodes { all: vec![], covered: self.tokens.get(tokens.start - 1).end };
        let mut at = tokens.start;
        while at < tokens.end {
            let token = self.tokens.get(at);
            for inherited in self.inherited.remove(&at).unwrap_or_default() {
                self.add(&mut nodes, Some(NodeKind::Inherited(inherited)), token.start..token.start);
            }
            let mut next = at + 1;
            match token.kind {
                Kind::At if self.is_template_token(at) => {
                    let (kind, end) = self.template_token(at, tokens.end)?;
                    self.add(&mut nodes, kind, self.tokens.bytes(at..end));
                    next = end;
                }
                Kind::Identifier if self.tokens.reads(at, &["pkg", "::"]) && self.block.package.is_some() => {
                    self.add(&mut nodes, Some(NodeKind::Package), token.start..token.end)
                }
                Kind::String | Kind::FormatText => self.names_in_string(at, &mut nodes),
                Kind::OpenHole => self.open_holes += 1,
                Kind::CloseHole => self.open_holes -= 1,
                _ => {}
            }
            at = next;
        }
        let end = self.tokens.get(tokens.end).start;
        self.add(&mut nodes, None, end..end);
        Ok(nodes.all)
    }

    /// Adds the text before `bytes`, and the node that replaces them.
    fn add(&self, nodes: &mut Nodes, kind: Option<NodeKind>, bytes: Range<u32>) {
        if nodes.covered < bytes.start {
            nodes.all.push(Node { kind: NodeKind::Text, span: self.place(nodes.covered..bytes.start) });
        }
        nodes.covered = bytes.end;
        nodes.all.extend(kind.map(|kind| Node { kind, span: self.place(bytes) }));
    }

    fn names_in_string(&self, at: usize, nodes: &mut Nodes) {
        let (text, start) = (self.tokens.text(at), self.tokens.get(at).start);
        for (offset, _) in text.match_indices('@') {
            let rest = &text[offset + 1..];
            let (word, after) = rest.split_at(identifier::length(rest));
            let member = after.strip_prefix('.').map_or("", |it| &it[..identifier::length(it)]);
            let (value, member) = match (word, member) {
                _ if self.variables.get(word) == Some(&Fragment::Identifier) => {
                    (Value::Variable(word.into()), "")
                }
                _ if self.block.kind == MetaKind::Macro => continue,
                ("item", "name") => (Value::ItemName, ".name"),
                ("field", "name") => (Value::FieldName, ".name"),
                ("variant", "name") => (Value::VariantName, ".name"),
                ("Self", "name") => (Value::SelfName, ".name"),
                ("Self", _) => (Value::SelfName, ""),
                _ => continue,
            };
            let from = start + offset as u32;
            let bytes = from..from + (1 + word.len() + member.len()) as u32;
            self.add(nodes, Some(NodeKind::Value(value, Position::InString)), bytes);
        }
    }

    /// Gives its node, if it makes anything, and the position after it. The body around it ends at `body_end`.
    fn template_token(&mut self, at: usize, body_end: usize) -> Parse<(Option<NodeKind>, usize)> {
        let (word, next) = (self.tokens.text(at + 1), at + 2);
        let (control, open) = match word {
            "for" => {
                let (names, open) = self.sequence_names(at)?;
                (Control::For(Sequence::Captures(names)), open)
            }
            _ if self.block.kind == MetaKind::Macro => return self.value_node(at, body_end),
            "for_fields" => (Control::For(Sequence::Fields), next),
            "for_variants" => (Control::For(Sequence::Variants), next),
            "for_variant_fields" => (Control::For(Sequence::VariantFields), next),
            "if_struct" | "if_enum" | "if_union" => (Control::If(Test::IsKind(word[3..].into())), next),
            "apply_if" => {
                let test = self.test(self.bracket(next, "(", "@apply_if(@field.is_pub) { .. }")?)?;
                (Control::If(test), self.tokens.after(next))
            }
            "accept" | "where_all" => {
                self.declaration(at)?;
                let end = self.tokens.after(next);
                return Ok((None, end + usize::from(self.tokens.kind(end) == Kind::Semicolon)));
            }
            _ => return self.value_node(at, body_end),
        };
        let inside = self.bracket(open, "{", &format!("@{word} .. {{ .. }}"))?;
        let body = self.nested(at, |this| this.body(inside))?;
        Ok((Some(NodeKind::Block(control, body)), self.tokens.after(open)))
    }

    /// The metavariables after `@for`, and the position after them.
    fn sequence_names(&mut self, at: usize) -> Parse<(Vec<smol_str::SmolStr>, usize)> {
        let (mut names, mut next) = (vec![], at + 2);
        while self.is_template_token(next) && self.variables.contains_key(&self.tokens.name(next + 1)) {
            names.push(self.tokens.name(next + 1));
            next += 2 + usize::from(self.tokens.kind(next + 2) == Kind::Comma);
        }
        if names.is_empty() {
            let help = "write `@for @x { .. }`, where a `@rep` of the rule's matcher captures `@x`";
            return Err(self.error(at..at + 2, "`@for` needs a metavariable to go through", help));
        }
        Ok((names, next))
    }

    /// `@accept(..)` or `@where_all(..)`, which hold for the whole template.
    fn declaration(&mut self, at: usize) -> Parse<()> {
        if self.tokens.text(at + 1) == "where_all" {
            let inside = self.bracket(at + 2, "(", "@where_all(Trait)")?;
            let bound = self.nested(at, |this| this.body(inside))?;
            self.template.bounds.push(bound);
            return Ok(());
        }
        let (inside, mut kinds) = (self.bracket(at + 2, "(", "@accept(struct, enum)")?, vec![]);
        for part in self.tokens.split(inside.clone(), &[",", "|"]) {
            if part.len() != 1 || !ITEM_KINDS.contains(&self.tokens.text(part.start)) {
                let help = format!("the kinds are `{}`", ITEM_KINDS.join("`, `"));
                return Err(self.error(part, "this is not a kind of item", help));
            }
            kinds.push(self.tokens.name(part.start));
        }
        let span = self.span(at..inside.end + 1);
        self.template.accepted.get_or_insert((vec![], span)).0.extend(kinds);
        Ok(())
    }

    fn value_node(&mut self, at: usize, body_end: usize) -> Parse<(Option<NodeKind>, usize)> {
        let (value, next) = self.value(at)?;
        let is_name_of_item = matches!(
            value,
            Value::SelfType | Value::SelfName | Value::FieldName | Value::VariantName | Value::ItemName
        );
        let has_name = match &value {
            Value::Variable(name) => matches!(self.variables[name], Fragment::Identifier | Fragment::Type),
            other => is_name_of_item || matches!(other, Value::Concat(_) | Value::FieldType),
        };
        if has_name && self.tokens.reads(next, &[".", "as_str", "(", ")"]) {
            return Ok((Some(NodeKind::Value(value, Position::Quoted)), next + 4));
        }
        let before = self.tokens.kind(at - 1);
        let after = if next == body_end && self.depth > 0 { Kind::Error } else { self.tokens.kind(next) };
        let fills_hole = before == Kind::OpenHole && matches!(after, Kind::CloseHole | Kind::SpecColon);
        let position = if is_name_of_item && fills_hole {
            Position::Quoted
        } else {
            Position::Code { before, after, is_in_hole: self.open_holes > 0 }
        };
        Ok((Some(NodeKind::Value(value, position)), next))
    }
}
