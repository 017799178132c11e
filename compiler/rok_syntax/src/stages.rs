//! What the stages before the grammar make of a text, so that each can be tested alone.

use rok_diagnostics::{Diagnostic, FileId};

use crate::errors::Reporter;
use crate::lexer::{Lexed, lex};
pub use crate::token::{Kind, Token};
use crate::{brackets, retag};

/// The lexer's tokens in source order, comments among them.
pub fn lexed(file: FileId, text: &str) -> (Vec<Token>, Vec<Diagnostic>) {
    let mut reporter = Reporter::new(file);
    let Lexed { mut tokens, comments } = lex(text, &mut reporter);
    tokens.extend(comments);
    tokens.sort_by_key(|token| token.start);
    (tokens, reporter.finish())
}

/// The tokens that the grammar reads.
pub fn retagged(file: FileId, text: &str) -> (Vec<Token>, Vec<Diagnostic>) {
    let mut reporter = Reporter::new(file);
    let balanced = brackets::balance(lex(text, &mut reporter).tokens, text, &mut reporter);
    (retag::retag(balanced, text, &mut reporter), reporter.finish())
}
