//! Completion and documentation inside the strings of an `__mlir_op` call.
//!
//! It reads the text alone, since a call is seldom whole while its strings are being typed.

use std::ops::Range;

use lsp_types::{CompletionItem, CompletionItemKind as Kind, CompletionTextEdit, TextEdit};
use rok_ops::Catalogue;
use rok_ops::ods::AttributeKind;

use crate::completion::labelled;
use crate::text::Lines;

/// What the string at the cursor holds.
enum Slot<'a> {
    Op,
    Attribute { op: &'a str },
    Value { op: &'a str, attribute: &'a str },
}

pub fn completions(catalogue: &Catalogue, text: &str, offset: usize) -> Option<Vec<CompletionItem>> {
    let (slot, string) = slot_at(text, offset)?;
    let range = Lines::new(text).range(string.start..offset);
    let item = |label: &str, kind, summary: &str| CompletionItem {
        detail: Some(summary.to_owned()),
        text_edit: Some(CompletionTextEdit::Edit(TextEdit::new(range, label.to_owned()))),
        ..labelled(label, kind)
    };
    let attributes = |op| catalogue.get(op).into_iter().flat_map(|op| &op.attributes);
    Some(match slot {
        Slot::Op => {
            let callable = catalogue.ops().filter(|op| rok_ops::refusal(op).is_none());
            callable.map(|op| item(&op.name, Kind::FUNCTION, &op.summary)).collect()
        }
        Slot::Attribute { op } => {
            attributes(op).map(|it| item(&it.name, Kind::PROPERTY, &it.summary)).collect()
        }
        Slot::Value { op, attribute } => {
            let cases = attributes(op).filter(|it| it.name == attribute).flat_map(|it| match &it.kind {
                AttributeKind::Enum(enumeration) => &enumeration.cases[..],
                _ => &[],
            });
            cases.map(|(case, _)| item(case, Kind::ENUM_MEMBER, attribute)).collect()
        }
    })
}

/// The string at the cursor, and what the catalogue says of its op.
pub fn documentation(catalogue: &Catalogue, text: &str, offset: usize) -> Option<(Range<usize>, String)> {
    let (slot, string) = slot_at(text, offset)?;
    let op = match slot {
        Slot::Op => &text[string.clone()],
        Slot::Attribute { op } | Slot::Value { op, .. } => op,
    };
    let description = rok_ops::describe(catalogue, Some(&catalogue.get(op)?.name)).ok()?;
    Some((string, format!("```text\n{description}```")))
}

fn slot_at(text: &str, offset: usize) -> Option<(Slot<'_>, Range<usize>)> {
    let is_delimiter = |character| matches!(character, '"' | '\n');
    let start = text[..offset].rfind(is_delimiter)? + 1;
    let end = text[offset..].find(is_delimiter).map_or(text.len(), |length| offset + length);
    let before = text[..start].strip_suffix('"')?;
    let slot = if before_generic(before, "__mlir_op").is_some() {
        Slot::Op
    } else if let Some(entry) = before_generic(before, "__mlir_attr") {
        let (before_key, attribute) = strip(strip(entry, ":")?, "\"")?.rsplit_once('"')?;
        Slot::Value { op: op_around(before_key)?, attribute }
    } else {
        strip(before, "{").or_else(|| strip(before, ","))?;
        Slot::Attribute { op: op_around(before)? }
    };
    Some((slot, start..end))
}

fn strip<'a>(text: &'a str, suffix: &str) -> Option<&'a str> {
    text.trim_end().strip_suffix(suffix)
}

/// The text before a last `name::<`.
fn before_generic<'a>(text: &'a str, name: &str) -> Option<&'a str> {
    strip(strip(strip(text, "<")?, "::")?, name)
}

/// The name of the op whose `attributes = {` is open at the end of the text.
fn op_around(text: &str) -> Option<&str> {
    let arguments = strip(strip(before_open(text, '{', '}')?, "=")?, "attributes")?;
    let callee = before_open(arguments, '(', ')')?;
    callee[callee.rfind("__mlir_op")?..].split('"').nth(1)
}

/// The text before the innermost bracket that is still open.
fn before_open(text: &str, open: char, close: char) -> Option<&str> {
    let mut depth = 0;
    let at = text.rfind(|character| {
        depth += i32::from(character == close) - i32::from(character == open);
        depth < 0
    });
    Some(&text[..at?])
}
