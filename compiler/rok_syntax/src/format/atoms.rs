//! The pieces of text that the formatter places, each with the comments before it.

use rok_diagnostics::FileId;

use crate::errors::Reporter;
use crate::lexer::{Lexed, lex};
use crate::token::{Kind, Token};
use crate::{brackets, retag};

/// A token or a whole f-string. A file is a body between two atoms that have no text.
pub(super) struct Atom<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub lexed: Kind,
    /// Whether retagging made it one token with the atom before. `kind` is then that of the whole.
    pub is_piece: bool,
    /// Whether a statement or an arm ends before it, with no `;` or `,`.
    pub follows_end: bool,
    pub starts_trailing_closure: bool,
    pub comments: Vec<Comment<'a>>,
    /// The white space just before it.
    pub margin: &'a str,
}

pub(super) struct Comment<'a> {
    pub text: &'a str,
    pub margin: &'a str,
}

pub(super) fn line_breaks(margin: &str) -> usize {
    margin.matches('\n').count().max(margin.matches('\r').count())
}

impl Atom<'_> {
    /// Whether the author began a line with it, or with one of its comments.
    pub fn follows_break(&self) -> bool {
        line_breaks(self.margin) > 0 || self.comments.iter().any(|it| line_breaks(it.margin) > 0)
    }

    /// A line break beside a comment stays where it is.
    pub fn is_pinned(&self) -> bool {
        !self.comments.is_empty() && self.follows_break()
    }

    /// The columns of its first line, and those of its last if it has several.
    pub fn columns(&self) -> (usize, Option<usize>) {
        let count = |line: &str| line.chars().count();
        let first = self.text.split('\n').next().map_or(0, count);
        (first, self.text.rsplit_once('\n').map(|(_, last)| count(last)))
    }

    fn bare(kind: Kind) -> Self {
        let (is_piece, follows_end, starts_trailing_closure) = (false, false, false);
        Atom {
            kind,
            lexed: kind,
            text: "",
            is_piece,
            follows_end,
            starts_trailing_closure,
            comments: vec![],
            margin: "",
        }
    }

    /// Takes note of an empty token before it.
    fn mark(&mut self, kind: Kind) {
        match kind {
            Kind::ImplicitEnd | Kind::Terminator | Kind::Comma => self.follows_end = true,
            // That end was within the body that retagging puts around a labelled block.
            Kind::CloseBrace => self.follows_end = false,
            Kind::Trailing => self.starts_trailing_closure = true,
            _ => {}
        }
    }
}

/// Whether the parser would make one tree of both, and the comments are the same.
pub(super) fn are_alike(left: &[Atom], right: &[Atom]) -> bool {
    let is_alike = |(left, right): (&Atom, &Atom)| {
        (left.kind, left.text, left.is_piece) == (right.kind, right.text, right.is_piece)
            && left.follows_end == right.follows_end
            && left.starts_trailing_closure == right.starts_trailing_closure
            && left.comments.iter().map(|it| it.text).eq(right.comments.iter().map(|it| it.text))
    };
    left.len() == right.len() && left.iter().zip(right).all(is_alike)
}

/// The text has no lexical error. Unless it `parses`, all of it is one token of unknown syntax.
pub(super) fn read(text: &str, parses: bool) -> Vec<Atom<'_>> {
    let mut reporter = Reporter::new(FileId::default());
    let Lexed { tokens, comments } = lex(text, &mut reporter);
    let balanced = brackets::balance(tokens, text, &mut reporter);
    let lexemes = with_whole_strings(&balanced);
    let retagged = match &lexemes[..] {
        [first, .., last, _] if !parses => {
            vec![Token { kind: Kind::Error, start: first.start, end: last.end }]
        }
        _ => retag::retag(balanced, text, &mut reporter),
    };
    let mut retagged = retagged.into_iter().peekable();
    let mut comments = comments.into_iter().peekable();
    let between = |start: u32, end: u32| &text[start as usize..end as usize];
    let (mut atoms, mut end) = (vec![Atom::bare(Kind::OpenBody)], 0);
    for lexeme in lexemes {
        // Retagging may have split the lexeme.
        loop {
            let (mut atom, start) = (Atom::bare(lexeme.kind), lexeme.start.max(end));
            while let Some(passed) = retagged.next_if(|token| token.end <= start) {
                if passed.start >= end {
                    atom.mark(passed.kind);
                }
            }
            while let Some(comment) = comments.next_if(|comment| comment.end <= start) {
                if comment.start >= end {
                    let margin = between(end, comment.start);
                    atom.comments.push(Comment { text: comment.text(text).trim_end(), margin });
                    end = comment.end;
                }
            }
            atom.margin = between(end, start);
            end = lexeme.end;
            match retagged.peek().filter(|token| token.start <= start) {
                Some(whole) if whole.start < start || whole.end > end => {
                    atom.kind = if is_phrase(whole.kind) { whole.kind } else { Kind::Identifier };
                    atom.is_piece = whole.start < start;
                }
                Some(token) if lexeme.kind != Kind::FormatStart => (atom.kind, end) = (token.kind, token.end),
                _ => {}
            }
            atom.text = between(start, end);
            atoms.push(atom);
            if end == lexeme.end {
                break;
            }
        }
    }
    atoms
}

/// Whether it is a few words and signs, as `pub(pkg)` is. Any other token of several lexemes holds text whose
/// syntax we do not know, such as a macro's arguments or a template, and stands as a name would.
pub(super) fn is_phrase(kind: Kind) -> bool {
    matches!(kind, Kind::Pub | Kind::Try | Kind::LabelDefinition | Kind::BuiltinMacro | Kind::Coroutine)
}

fn with_whole_strings(balanced: &brackets::Balanced) -> Vec<Token> {
    let (mut lexemes, mut index) = (Vec::with_capacity(balanced.tokens.len()), 0);
    while let Some(&first) = balanced.tokens.get(index) {
        if first.kind == Kind::FormatStart {
            index = balanced.last_of_tree[index] as usize;
        }
        lexemes.push(Token { end: balanced.tokens[index].end, ..first });
        index += 1;
    }
    lexemes
}
