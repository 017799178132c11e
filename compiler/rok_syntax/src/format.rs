//! The standard layout. It sets indentation and blank lines, and never moves a token to another line.

use rok_diagnostics::{Diagnostic, FileId};

use crate::brackets;
use crate::errors::Reporter;
use crate::lexer::{Lexed, lex};
use crate::token::{Kind, Token};

const INDENT: usize = 4;

/// Fails with the lexical errors of `text`, unmatched brackets among them.
pub fn format(file: FileId, text: &str) -> Result<String, Vec<Diagnostic>> {
    let mut reporter = Reporter::new(file);
    let Lexed { mut tokens, comments } = lex(text, &mut reporter);
    brackets::balance(tokens.clone(), text, &mut reporter);
    let errors: Vec<_> = reporter.finish().into_iter().filter(Diagnostic::is_error).collect();
    if !errors.is_empty() {
        return Err(errors);
    }
    tokens.extend(comments);
    tokens.retain(|token| token.kind != Kind::EndOfFile);
    tokens.sort_by_key(|token| token.start);
    let lines = lines(&tokens, text);
    let mut layout = Layout::new(&lines);
    Ok(lines.iter().map(|line| line.laid_out(layout.place(line, text), text)).collect())
}

/// A line of tokens. Line breaks within a string or a comment do not end it.
struct Line<'a> {
    tokens: &'a [Token],
    written_indent: usize,
    follows_blank_line: bool,
}

fn lines<'a>(tokens: &'a [Token], text: &str) -> Vec<Line<'a>> {
    let (mut open_strings, mut previous_end) = (0, 0);
    let on_one_line = |left: &Token, right: &Token| {
        open_strings += i32::from(left.kind == Kind::FormatStart) - i32::from(left.kind == Kind::FormatEnd);
        open_strings > 0 || !text[left.end as usize..right.start as usize].contains('\n')
    };
    let line = |tokens: &'a [Token]| {
        let gap = &text[previous_end..tokens[0].start as usize];
        let follows_blank_line = previous_end > 0 && gap.matches('\n').count() > 1;
        previous_end = tokens[tokens.len() - 1].end as usize;
        let margin = gap.rsplit('\n').next().unwrap_or_default();
        let written_indent = margin.chars().map(|space| if space == '\t' { INDENT } else { 1 }).sum();
        Line { tokens, written_indent, follows_blank_line }
    };
    tokens.chunk_by(on_one_line).map(line).collect()
}

impl Line<'_> {
    fn laid_out(&self, indent: usize, text: &str) -> String {
        let code = &text[self.tokens[0].start as usize..self.tokens[self.tokens.len() - 1].end as usize];
        format!(
            "{}{}{}\n",
            if self.follows_blank_line { "\n" } else { "" },
            " ".repeat(indent),
            code.trim_end()
        )
    }
}

#[derive(Clone, Copy, Default)]
struct Indent {
    written: usize,
    standard: usize,
}

/// An open bracket, or the file.
#[derive(Clone, Copy, Default)]
struct Level {
    /// The indentation of the line that closes it.
    outside: usize,
    inside: usize,
    /// The indentation of the line on which the current statement or element began.
    statement: Indent,
    /// Whether the current statement has a `where`, after which a comma does not end it.
    has_bounds: bool,
}

struct Layout {
    outer_levels: Vec<Level>,
    level: Level,
    previous: Option<Kind>,
    /// For each bracket yet to open, the written indentation of its closer, if that begins a line.
    /// Any other line is indented for another reason, which a second formatting would misread.
    closing_indents: std::vec::IntoIter<Option<usize>>,
}

impl Layout {
    fn new(lines: &[Line]) -> Self {
        let (mut closing_indents, mut open) = (Vec::new(), Vec::new());
        for line in lines {
            for (index, token) in line.tokens.iter().enumerate() {
                if token.kind.closer().is_some() {
                    open.push(closing_indents.len());
                    closing_indents.push(None);
                } else if let Some(bracket) = open.pop_if(|_| token.kind.is_closer()) {
                    closing_indents[bracket] = (index == 0).then_some(line.written_indent);
                }
            }
        }
        let closing_indents = closing_indents.into_iter();
        Self { outer_levels: vec![], level: Level::default(), previous: None, closing_indents }
    }

    /// Gives the line's indentation.
    fn place(&mut self, line: &Line, text: &str) -> usize {
        let (first, written) = (line.tokens[0].kind, line.written_indent);
        let Level { outside, inside, statement, .. } = self.level;
        let standard = if first.is_closer() {
            outside
        } else if self.is_continued_by(first) {
            statement.standard + written.saturating_sub(statement.written)
        } else {
            self.level.statement = Indent { written, standard: inside };
            self.level.has_bounds = false;
            inside
        };
        for token in line.tokens {
            self.level.has_bounds |= token.text(text) == "where";
            self.follow(token.kind, Indent { written, standard });
        }
        standard
    }

    fn is_continued_by(&self, first: Kind) -> bool {
        match self.previous {
            Some(Kind::Comma) if self.level.has_bounds => first != Kind::OpenBrace,
            None | Some(Kind::Semicolon | Kind::Comma) => false,
            // These end a statement or an attribute as often as an operand.
            Some(Kind::CloseBrace | Kind::CloseBracket) => {
                first.is_binary_operator() || matches!(first, Kind::Dot | Kind::QuestionDot | Kind::As)
            }
            Some(previous) => previous.closer().is_none(),
        }
    }

    fn follow(&mut self, kind: Kind, line: Indent) {
        if kind.closer().is_some() {
            // A body after a head of several lines is closed where the head began.
            let closes_further_out =
                self.closing_indents.next().flatten().is_some_and(|closing| closing < line.written);
            let outside = if closes_further_out { self.level.statement.standard } else { line.standard };
            let inner = Level { outside, inside: outside + INDENT, statement: line, has_bounds: false };
            self.outer_levels.push(std::mem::replace(&mut self.level, inner));
        } else if kind.is_closer() {
            self.level = self.outer_levels.pop().unwrap_or_default();
        }
        if !matches!(kind, Kind::LineComment | Kind::BlockComment) {
            self.previous = Some(kind);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(written: &str, standard: &str) {
        assert_eq!(format(FileId(0), written).unwrap(), standard);
        assert_eq!(format(FileId(0), standard).unwrap(), standard);
    }

    #[test]
    fn brackets_set_the_indentation() {
        check(
            "\n\nfn f() {  \n\tg(|x|  {\nx // a  \n\n\n  });\n }",
            "fn f() {\n    g(|x|  {\n        x // a\n\n    });\n}\n",
        );
        check(" \n", "");
    }

    #[test]
    fn a_continuation_keeps_its_own_indentation() {
        check(
            "{\nxs.a()\n  .b(|x| {\n  x\n  });\n}",
            "{\n    xs.a()\n      .b(|x| {\n          x\n      });\n}\n",
        );
        check("{\nif a\n    && b {\n  c\n}\n}", "{\n    if a\n        && b {\n        c\n    }\n}\n");
    }

    #[test]
    fn a_closer_after_other_tokens_does_not_move_its_body() {
        check("if a\n    && b {\nc }", "if a\n    && b {\n        c }\n");
    }

    #[test]
    fn bounds_keep_their_indentation() {
        check("fn f()\nwhere\n  A: B,\n  C: D,\n  {\nx\n}", "fn f()\nwhere\n  A: B,\n  C: D,\n{\n    x\n}\n");
    }

    #[test]
    fn strings_and_comments_are_left_as_they_are() {
        let inner = "let s = f\"\"\"a  \n\n\n {\n x }\"\"\"; /* b  \n\n\n c */\n";
        check(&format!("{{\n{inner}}}"), &format!("{{\n    {inner}}}\n"));
    }

    #[test]
    fn an_unmatched_bracket_is_an_error() {
        assert!(format(FileId(0), "fn f() {").is_err());
    }
}
