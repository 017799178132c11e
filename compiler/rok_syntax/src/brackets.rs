//! Matches brackets, and repairs those that do not match, so that later stages see only balanced ones.

use rok_diagnostics::Diagnostic;

use crate::codes;
use crate::errors::Reporter;
use crate::token::{Kind, Token};

#[derive(Default)]
pub(crate) struct Balanced {
    pub tokens: Vec<Token>,
    /// For an opening bracket, the index of its closer. For any other token, its own.
    pub last_of_tree: Vec<u32>,
}

struct Matcher<'a> {
    text: &'a str,
    balanced: Balanced,
    /// The index of each open bracket, and the kind that closes it.
    open: Vec<(usize, Kind)>,
    /// How many of `open` each kind closes, so that a stray closer is known without a search.
    awaited: [u32; 256],
    reporter: &'a mut Reporter,
}

pub(crate) fn balance(tokens: Vec<Token>, text: &str, reporter: &mut Reporter) -> Balanced {
    let count = tokens.len();
    let balanced = Balanced { tokens: Vec::with_capacity(count), last_of_tree: Vec::with_capacity(count) };
    let mut matcher = Matcher { text, balanced, open: vec![], awaited: [0; 256], reporter };
    for token in tokens {
        match token.kind {
            Kind::EndOfFile => matcher.end_of_file(token),
            kind if kind.is_closer() => matcher.closer(token),
            _ => matcher.push(token),
        }
    }
    matcher.balanced
}

impl Matcher<'_> {
    fn push(&mut self, token: Token) {
        let index = self.balanced.tokens.len();
        if let Some(closer) = token.kind.closer() {
            self.open.push((index, closer));
            self.awaited[closer as usize] += 1;
        }
        self.balanced.tokens.push(token);
        self.balanced.last_of_tree.push(index as u32);
    }

    fn close_innermost(&mut self, start: u32, end: u32) {
        if let Some((index, kind)) = self.open.pop() {
            self.awaited[kind as usize] -= 1;
            self.balanced.last_of_tree[index] = self.balanced.tokens.len() as u32;
            self.push(Token { kind, start, end });
        }
    }

    fn closer(&mut self, token: Token) {
        let Some(&(index, wanted)) = self.open.last() else { return self.stray(token) };
        if wanted != token.kind {
            let is_slip = |kind| matches!(kind, Kind::CloseParen | Kind::CloseBracket);
            let has_opener = self.awaited[token.kind as usize] > 0;
            let is_mistyped = is_slip(wanted) && is_slip(token.kind);
            if !has_opener && !is_mistyped {
                return self.stray(token);
            }
            let written = format!("`{}` comes first", token.text(self.text));
            let error = self.unclosed(index).also(self.reporter.span_of(token), written);
            self.report(error, if is_slip(wanted) { token.end } else { u32::MAX });
            while has_opener && self.open.last().is_some_and(|&(_, wanted)| wanted != token.kind) {
                self.close_innermost(token.start, token.start);
            }
        }
        self.close_innermost(token.start, token.end);
    }

    fn stray(&mut self, token: Token) {
        let message = format!("unexpected `{}`", token.text(self.text));
        let error = Diagnostic::error(codes::UNBALANCED_BRACKET, self.reporter.span_of(token), message);
        self.report(error.label("nothing is open for it to close"), u32::MAX);
    }

    fn end_of_file(&mut self, end: Token) {
        if let Some(&(innermost, _)) = self.open.last() {
            let error = self.unclosed(self.closed_too_shallow(innermost).unwrap_or(innermost));
            self.report(error, u32::MAX);
        }
        while !self.open.is_empty() {
            self.close_innermost(end.start, end.start);
        }
        self.push(end);
    }

    /// Guesses which `{` is unclosed: a `}` that is indented less than the line of its `{` was meant for an outer one.
    fn closed_too_shallow(&self, from: usize) -> Option<usize> {
        let tokens = &self.balanced.tokens;
        let mut indentation = 0;
        let mut open = vec![];
        for index in from + 1..tokens.len() {
            let gap = &self.text[tokens[index - 1].end as usize..tokens[index].start as usize];
            let line_break = gap.rfind('\n');
            indentation = line_break.map_or(indentation, |offset| gap.len() - offset - 1);
            match tokens[index].kind {
                Kind::OpenBrace => open.push((index, indentation)),
                Kind::CloseBrace => match open.pop() {
                    Some((opener, opened_at)) if line_break.is_some() && indentation < opened_at => {
                        return Some(opener);
                    }
                    _ => {}
                },
                _ => {}
            }
        }
        None
    }

    fn unclosed(&self, index: usize) -> Diagnostic {
        let opener = self.balanced.tokens[index];
        let closer = match opener.kind.closer() {
            Some(Kind::CloseParen) => ")",
            Some(Kind::CloseBracket) => "]",
            _ => "}",
        };
        let message = format!("this `{}` is never closed", opener.text(self.text));
        Diagnostic::error(codes::UNBALANCED_BRACKET, self.reporter.span_of(opener), message)
            .help(format!("add the missing `{closer}`"))
    }

    /// Stays silent after an unclosed string, which is then the cause of the imbalance.
    fn report(&mut self, error: Diagnostic, explains_until: u32) {
        if !self.reporter.has_given_up() {
            self.reporter.report_explaining(error, explains_until);
        }
    }
}
