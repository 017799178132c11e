//! The arguments of attributes. Those of `#[literal]` and of a program's own attributes may be any tokens.

use super::Retagger;
use crate::token::Kind;

impl Retagger<'_> {
    pub(super) fn attribute_group(&mut self) {
        self.group(self.peek(), |pass| match pass.peek() {
            Kind::OpenParen if pass.at_free_arguments() => {
                let count = pass.after_tree(0) - 2;
                pass.bump();
                pass.merge(count, Kind::Identifier);
                pass.bump();
            }
            Kind::OpenParen => pass.attribute_group(),
            Kind::FormatStart => pass.format_string(),
            kind if kind.is_keyword() && !kind.is_literal() => pass.bump_as(Kind::Identifier),
            _ => {}
        });
    }

    /// Whether the parentheses at the cursor hold what the grammar of attributes has no place for.
    /// The whole of it then becomes one name.
    fn at_free_arguments(&self) -> bool {
        let name = self.output.last().map_or("", |token| token.text(self.text));
        if matches!(name, "cfg" | "cfg_attr" | "all" | "any" | "not") || self.nth(1).kind.is_closer() {
            return false;
        }
        let trees = std::iter::successors(Some(1), |&ahead| Some(self.after_tree(ahead)));
        let kinds = trees.map(|ahead| self.nth(ahead).kind).take_while(|kind| !kind.is_closer());
        let kinds: Vec<Kind> = kinds.collect();
        let arguments = kinds.strip_suffix(&[Kind::Comma]).unwrap_or(&kinds);
        name == "literal" || !arguments.split(|kind| *kind == Kind::Comma).all(is_plain_argument)
    }
}

fn is_plain_argument(kinds: &[Kind]) -> bool {
    let is_name = |kind: Kind| kind == Kind::Identifier || (kind.is_keyword() && !kind.is_literal());
    let is_path = |kinds: &[Kind]| {
        kinds.split(|kind| *kind == Kind::PathSeparator).all(|part| matches!(part, [it] if is_name(*it)))
    };
    let is_value = |kinds: &[Kind]| match kinds {
        [only] => only.is_literal() || *only == Kind::FormatStart,
        _ => kinds == [Kind::Minus, Kind::Number],
    };
    let is_bound = |kinds: &[Kind]| kinds.is_empty() || is_path(kinds) || is_value(kinds);
    match kinds.iter().position(|kind| matches!(kind, Kind::Equals | Kind::DotDot | Kind::DotDotEquals)) {
        Some(at) if kinds[at] == Kind::Equals => is_path(&kinds[..at]) && is_value(&kinds[at + 1..]),
        Some(at) => kinds.len() > 1 && is_bound(&kinds[..at]) && is_bound(&kinds[at + 1..]),
        None => is_value(kinds) || is_path(kinds.strip_suffix(&[Kind::OpenParen]).unwrap_or(kinds)),
    }
}
