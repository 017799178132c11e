//! The tokens of a template or of a text that is being expanded, with their brackets paired.

use std::ops::Range;

use rok_diagnostics::FileId;
use smol_str::SmolStr;

use crate::brackets::{Balanced, balance};
use crate::errors::Reporter;
use crate::lexer::identifier::normalize;
use crate::lexer::{Lexed, lex_with};
use crate::retag::Fragment;
use crate::token::{Kind, Token};
use crate::{Extensions, Parsed, codes, parse_tokens};

pub(super) struct Tokens<'a> {
    pub source: &'a str,
    pub is_balanced: bool,
    balanced: Balanced,
    comments: Vec<Token>,
    extensions: &'a Extensions,
}

impl<'a> Tokens<'a> {
    pub fn new(source: &'a str, start: u32, extensions: &'a Extensions) -> Self {
        let mut reporter = Reporter::new(FileId::default());
        let Lexed { tokens, comments } = lex_with(start as usize, source, extensions, &mut reporter);
        let balanced = balance(tokens, source, &mut reporter);
        let is_balanced = reporter
            .finish()
            .iter()
            .all(|it| ![codes::UNBALANCED_BRACKET, codes::UNTERMINATED].contains(&it.code));
        Tokens { source, is_balanced, balanced, comments, extensions }
    }

    /// Every position but that of the end of the text.
    pub fn all(&self) -> Range<usize> {
        0..self.balanced.tokens.len() - 1
    }

    pub fn get(&self, at: usize) -> Token {
        self.balanced.tokens[at.min(self.all().end)]
    }

    pub fn kind(&self, at: usize) -> Kind {
        self.get(at).kind
    }

    pub fn text(&self, at: usize) -> &'a str {
        self.get(at).text(self.source)
    }

    pub fn name(&self, at: usize) -> SmolStr {
        normalize(self.text(at))
    }

    /// Whether these texts are those of the tokens from `at` on.
    pub fn reads(&self, at: usize, texts: &[&str]) -> bool {
        (at..).zip(texts).all(|(at, text)| self.text(at) == *text)
    }

    pub fn is_macro_call(&self, at: usize) -> bool {
        super::starts_macro_call(self.balanced.tokens.get(at..).unwrap_or_default(), self.source)
    }

    /// The position after the token tree at `at`.
    pub fn after(&self, at: usize) -> usize {
        self.balanced.last_of_tree.get(at).map_or(at, |last| *last as usize) + 1
    }

    /// What the bracket at `open` encloses.
    pub fn inside(&self, open: usize) -> Range<usize> {
        open + 1..self.after(open) - 1
    }

    pub fn trees(&self, range: Range<usize>) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(range.start), |at| Some(self.after(*at)))
            .take_while(move |at| *at < range.end)
    }

    /// The parts between the separators that are outside brackets. An empty last part is left out.
    pub fn split(&self, range: Range<usize>, separators: &[&str]) -> Vec<Range<usize>> {
        let (mut parts, mut start) = (vec![], range.start);
        for at in self.trees(range.clone()).filter(|at| separators.contains(&self.text(*at))) {
            parts.push(start..at);
            start = at + 1;
        }
        parts.extend((start < range.end).then_some(start..range.end));
        parts
    }

    pub fn bytes(&self, range: Range<usize>) -> Range<u32> {
        let start = self.get(range.start).start;
        start..if range.is_empty() { start } else { self.get(range.end - 1).end }
    }

    /// The tokens that start within these bytes.
    pub fn within(&self, bytes: &Range<u32>) -> Range<usize> {
        let before = |offset| self.balanced.tokens.partition_point(|token| token.start < offset);
        before(bytes.start)..before(bytes.end)
    }

    /// Whether it needs no parentheses as an operand: a path, a macro call, or one token tree that is no block.
    pub fn is_atom(&self, range: Range<usize>) -> bool {
        let is_of_path =
            |at| matches!(self.kind(at), Kind::Identifier | Kind::SelfName | Kind::PathSeparator);
        !range.is_empty()
            && (range.clone().all(is_of_path)
                || (self.is_macro_call(range.start) && self.after(range.start + 2) == range.end)
                || (self.after(range.start) == range.end && self.kind(range.start) != Kind::OpenBrace))
    }

    /// Where the token at `at` starts, or the doc comments before it do.
    pub fn start_with_docs(&self, at: usize) -> u32 {
        let (from, start) = (at.checked_sub(1).map_or(0, |it| self.get(it).end), self.get(at).start);
        let later = &self.comments[self.comments.partition_point(|comment| comment.start < from)..];
        let mut between = later.iter().take_while(|comment| comment.start < start);
        let first =
            between.find(|it| ["///", "/**"].iter().any(|mark| it.text(self.source).starts_with(mark)));
        first.map_or(start, |comment| comment.start)
    }

    pub fn fragment_end(&mut self, fragment: Fragment, start: usize, stops: &[SmolStr]) -> Option<usize> {
        fragment.end(&mut self.balanced, self.source, self.extensions, start, stops)
    }

    /// Parses some of the tokens as a file, with empty tokens of the `extra` kinds after them.
    pub fn parse(&self, range: Range<usize>, extra: &[Kind]) -> Parsed {
        let end = self.bytes(range.clone()).end;
        let mut tokens = self.balanced.tokens[range].to_vec();
        tokens.extend(extra.iter().chain([&Kind::EndOfFile]).map(|&kind| Token { kind, start: end, end }));
        let lexed = Lexed { tokens, comments: vec![] };
        parse_tokens(lexed, self.source, self.extensions, Reporter::new(FileId::default()))
    }
}
