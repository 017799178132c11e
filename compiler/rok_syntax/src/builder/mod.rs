//! The grammar's actions: they make the nodes, and report the mistakes that the grammar accepts on purpose, to
//! give them a better error.
//!
//! A *chain* is a run of operators or postfix operations such as `a + b + c`, each of which is a *link*. Chains
//! deepen the tree without any bracket, so their length is limited.

mod attributes;
mod calls;
mod expressions;
mod items;
mod literals;
mod patterns;
mod statements;
mod types;

use rok_diagnostics::{Code, Diagnostic, Span};

pub(crate) use attributes::{Prefix, PrefixPart};
pub(crate) use calls::*;
pub(crate) use expressions::*;
pub(crate) use items::*;
pub(crate) use literals::Piece;
pub(crate) use patterns::*;
pub(crate) use statements::{Body, Broken, Entry, Initializer};
pub(crate) use types::*;

use crate::ast::{Name, SmolStr};
use crate::errors::Reporter;
use crate::lexer::identifier::normalize;
use crate::token::Token;
use crate::{MAX_CHAIN, codes};
use attributes::DocComments;

pub(crate) struct Builder<'a> {
    text: &'a str,
    tokens: &'a [Token],
    doc_comments: DocComments,
    /// The start and the length of each chain that is not yet part of a longer one, in source order.
    chains: Vec<(u32, usize)>,
    /// Where each registered literal starts, in order, and its pattern.
    pub literals: Vec<(u32, SmolStr)>,
    reporter: &'a mut Reporter,
}

/// A field of a struct literal or pattern, or its `..`.
pub(crate) enum Member<Field, Rest> {
    Field(Field),
    Rest(Rest),
}

impl<'a> Builder<'a> {
    pub fn new(text: &'a str, tokens: &'a [Token], comments: &[Token], reporter: &'a mut Reporter) -> Self {
        let doc_comments = DocComments::new(text, tokens, comments);
        Builder { text, tokens, doc_comments, chains: vec![], literals: vec![], reporter }
    }

    pub fn span(&self, start: u32, end: u32) -> Span {
        self.reporter.span(start, end)
    }

    pub fn span_of(&self, token: Token) -> Span {
        self.reporter.span_of(token)
    }

    fn text(&self, token: Token) -> &'a str {
        token.text(self.text)
    }

    pub fn name(&self, token: Token) -> Name {
        let literal = self.literals.binary_search_by_key(&token.start, |it| it.0).ok();
        let text = match literal.filter(|_| token.start < token.end) {
            Some(index) => self.literals[index].1.clone(),
            None => normalize(self.text(token)),
        };
        Name { text, span: self.span_of(token) }
    }

    /// The name after the first character of a token: that of `'name`, `'name:` or `@name { .. }`.
    pub fn label(&self, token: Token) -> Name {
        let rest = self.text(token)[1..].trim_start();
        let start = token.end - rest.len() as u32;
        let name = &rest[..crate::lexer::identifier::length(rest)];
        Name { text: normalize(name), span: self.span(token.start, start + name.len() as u32) }
    }

    fn misplaced(&mut self, place: Span, message: &str, help: &str) {
        self.reporter.report(Diagnostic::error(codes::MISPLACED, place, message).help(help));
    }

    /// Counts a link on top of the longest chain inside `span`. Returns whether that is within the limit.
    fn add_link(&mut self, span: Span) -> bool {
        let mut length = 1;
        while let Some((_, inner)) = self.chains.pop_if(|(start, _)| *start >= span.start) {
            length = length.max(inner + 1);
        }
        if length <= MAX_CHAIN {
            self.chains.push((span.start, length));
            return true;
        }
        let message = format!("this chain has more than {MAX_CHAIN} operators, calls or branches");
        let error =
            Diagnostic::error(Code::LIMIT, span, message).help("split it, naming the parts with `let`");
        self.reporter.report_explaining(error, span.end);
        false
    }
}

pub(crate) fn push<T>(mut list: Vec<T>, last: T) -> Vec<T> {
    list.push(last);
    list
}

pub(crate) fn prepend<T>(first: T, mut list: Vec<T>) -> Vec<T> {
    list.insert(0, first);
    list
}
