//! Patterns.

use rok_diagnostics::Span;

use super::{Builder, Member};
use crate::ast::{Expr, FieldPattern, Name, Path, Pattern, PatternKind};

/// `choices` is never empty.
pub(crate) fn or_pattern(choices: Vec<Pattern>) -> Pattern {
    match <[Pattern; 1]>::try_from(choices) {
        Ok([only]) => only,
        Err(choices) => Pattern {
            span: choices[0].span.to(choices[choices.len() - 1].span),
            kind: PatternKind::Or(choices),
        },
    }
}

pub(crate) fn range_pattern(start: Option<Expr>, inclusive: bool, end: Option<Expr>) -> PatternKind {
    PatternKind::Range { start: start.map(Box::new), end: end.map(Box::new), inclusive }
}

/// `(..)` is a tuple, and `(pattern)` is not.
pub(crate) fn parenthesized_pattern(inner: Pattern) -> PatternKind {
    match inner.kind {
        PatternKind::Rest(_) => PatternKind::Tuple(vec![inner]),
        _ => PatternKind::Paren(Box::new(inner)),
    }
}

pub(crate) fn field_pattern(name: Name, pattern: Option<Pattern>) -> FieldPattern {
    let pattern =
        pattern.unwrap_or_else(|| Pattern { kind: PatternKind::Name(name.clone()), span: name.span });
    FieldPattern { span: name.span.to(pattern.span), name, pattern }
}

impl Builder<'_> {
    pub fn path_pattern(&mut self, path: Path) -> PatternKind {
        match path.as_name() {
            Some(name) if name.text == "self" => {
                self.misplaced(name.span, "the keyword `self` cannot name a variable", "choose another name");
                PatternKind::Error
            }
            Some(name) if name.text != "Self" => PatternKind::Name(name.clone()),
            _ => PatternKind::Path(path),
        }
    }

    pub fn element_patterns(&mut self, mut elements: Vec<Pattern>) -> Vec<Pattern> {
        for extra in
            elements.iter_mut().filter(|element| matches!(element.kind, PatternKind::Rest(_))).skip(1)
        {
            self.misplaced(
                extra.span,
                "a pattern can have only one `..`",
                "write `_` for each element to skip",
            );
            extra.kind = PatternKind::Error;
        }
        elements
    }

    pub fn struct_pattern(&mut self, path: Path, members: Vec<Member<FieldPattern, Span>>) -> PatternKind {
        let count = members.len();
        let (mut fields, mut has_rest) = (Vec::with_capacity(count), false);
        for (index, member) in members.into_iter().enumerate() {
            match member {
                Member::Field(field) => fields.push(field),
                Member::Rest(_) if index + 1 == count => has_rest = true,
                Member::Rest(span) => {
                    self.misplaced(span, "`..` must come after the fields, once", "move it to the end")
                }
            }
        }
        PatternKind::Struct { path, fields, has_rest }
    }
}
