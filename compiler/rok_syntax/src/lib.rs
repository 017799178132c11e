//! Rok text to AST, with error recovery.
//!
//! Text goes through `lexer`, `brackets`, `retag` and `grammar`, each in linear time.

pub mod ast;
mod brackets;
mod builder;
pub mod codes;
mod dump;
mod errors;
mod format;
mod lexer;
mod literals;
mod retag;
mod token;

lalrpop_util::lalrpop_mod!(grammar);

use rok_diagnostics::{Diagnostic, FileId};

use builder::Builder;
pub use dump::dump;
use errors::Reporter;
pub use format::format;

/// The deepest that brackets and f-strings may nest; and apart from them, generic arguments, closures,
/// prefix operators and the like.
pub const MAX_NESTING: usize = 256;
/// The most operators, postfix operations or `else if` branches that may apply to one another.
pub const MAX_CHAIN: usize = 4096;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Parsed {
    pub file: ast::SourceFile,
    pub diagnostics: Vec<Diagnostic>,
}

/// Whether no name can be spelt like this.
pub fn is_keyword(word: &str) -> bool {
    let mut lexer = <token::Kind as logos::Logos>::lexer(word);
    lexer.next().is_some_and(|kind| kind.is_ok_and(token::Kind::is_keyword)) && lexer.remainder().is_empty()
}

/// Parses one file. There is always a tree: what could not be parsed is an `Error` node in it.
pub fn parse(file: FileId, text: &str) -> Parsed {
    let mut reporter = Reporter::new(file);
    rok_diagnostics::bidirectional_controls(file, text).for_each(|error| reporter.report(error));
    let lexer::Lexed { tokens, comments } = lexer::lex(text, &mut reporter);
    let tokens = retag::retag(brackets::balance(tokens, text, &mut reporter), text, &mut reporter);
    let mut builder = Builder::new(text, &tokens, &comments, &mut reporter);
    let located = tokens.iter().map(|&token| (token.start, token, token.end));
    match grammar::FileParser::new().parse(&mut builder, located) {
        Ok(file) => Parsed { file, diagnostics: reporter.finish() },
        Err(_) => {
            let span = reporter.span(0, text.len() as u32);
            let bug = Diagnostic::bug("the parser could not recover from a syntax error").at(span);
            Parsed { file: ast::SourceFile { span, ..Default::default() }, diagnostics: vec![bug] }
        }
    }
}
