//! Whether a space stands between two atoms on one line.

use std::collections::HashSet;

use rok_diagnostics::FileId;

use super::atoms::Atom;
use super::groups::Gap;
use crate::errors::Reporter;
use crate::lexer::lex;
use crate::token::Kind;

/// What the text so far ends with.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum After {
    Operand,
    PrefixOperator,
    Range,
    /// A sign that touches whatever follows, such as `.` or `(`.
    Joint,
    /// A keyword, an infix operator or a separator.
    Word,
}

impl After {
    /// The state after one more atom, which is no bracket.
    pub fn then(self, kind: Kind) -> After {
        use Kind::*;
        match kind {
            Identifier | SelfName | Underscore | FormatStart | Question | PostfixOperator => After::Operand,
            _ if kind.is_literal() => After::Operand,
            Minus | Star if self != After::Operand => After::PrefixOperator,
            Bang | PrefixOperator => After::PrefixOperator,
            DotDot | DotDotEquals => After::Range,
            Dot | QuestionDot | PathSeparator | Spread | Ellipsis | BuiltinMacro => After::Joint,
            _ => After::Word,
        }
    }

    /// Whether a space goes before `next`, which closes no bracket.
    pub fn wants_space(self, previous: Kind, next: Kind) -> bool {
        use Kind::*;
        match (self, next) {
            (After::Joint, _)
            | (_, Comma | Semicolon | Terminator | Colon | Dot | QuestionDot | PathSeparator)
            | (_, Question | PostfixOperator | OpenGenerics)
            | (After::Operand, OpenParen | OpenBracket | DotDot | DotDotEquals) => false,
            // The `!` was the type that has no values.
            (After::PrefixOperator, _) => matches!(next, OpenBody | Where | TypeBar | Equals | FatArrow | In),
            (After::Range, _) => !starts_operand(next),
            (_, OpenParen) => previous != Fn,
            _ => true,
        }
    }
}

fn starts_operand(kind: Kind) -> bool {
    use Kind::*;
    kind.is_literal()
        || matches!(kind, Identifier | SelfName | FormatStart | BuiltinMacro | Minus | Bang | PrefixOperator)
        || matches!(kind, OpenParen | OpenBracket | OpenQualifier | OpenBlock | Try | Await)
}

/// Whether the two, which the author kept apart, would be read as other tokens if they touched: `x? .y`.
pub(super) fn would_merge(left: &Atom, right: &Atom) -> bool {
    let is_split_again = left.kind == right.kind && matches!(left.kind, Kind::CloseAngle | Kind::ClosureBar);
    if right.margin.is_empty()
        || !right.comments.is_empty()
        || is_split_again
        || left.kind == Kind::FormatStart
    {
        return false;
    }
    let joined = [left.text, right.text].concat();
    let tokens = lex(&joined, &mut Reporter::new(FileId::default())).tokens;
    tokens[0].end as usize != left.text.len()
}

/// `a <- b` parses as `a < -b`, unless the package registers `<-`. Such signs stay together if this file registers
/// them, or if they are spaced as one operator. And `- -x` does not become what could be another.
pub(super) fn keep_registered_operators(atoms: &[Atom], gaps: &mut [Gap]) {
    let is_prefix = |atom: &Atom| matches!(atom.kind, Kind::Minus | Kind::Bang | Kind::PrefixOperator);
    let registrations = atoms.windows(3).filter(|it| it[0].text == "infix" && it[2].kind == Kind::String);
    let starts: HashSet<&str> = registrations
        .map(|it| it[2].text.trim_matches('"'))
        .flat_map(|token| token.char_indices().map(move |(at, sign)| &token[..at + sign.len_utf8()]).take(8))
        .collect();
    for (index, [left, sign, next]) in (1..).zip(atoms.array_windows()) {
        if !is_prefix(sign) || sign.is_piece || !sign.comments.is_empty() {
            continue;
        }
        if !sign.margin.is_empty() {
            gaps[index].spaces |= usize::from(is_prefix(left));
        } else if gaps[index].spaces > 0 && (left.kind.is_binary_operator() || left.kind == Kind::Equals) {
            let is_spaced = !left.margin.is_empty() && !next.margin.is_empty();
            if is_spaced || starts.contains(&*[left.text, sign.text].concat()) {
                (gaps[index].spaces, gaps[index].owner) = (0, None);
                gaps[index + 1].spaces |= usize::from(!next.margin.is_empty());
            }
        }
    }
}
