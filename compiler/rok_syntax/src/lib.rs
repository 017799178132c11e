//! Rok text to AST, with error recovery.

pub mod ast;

use rok_diagnostics::{Diagnostic, FileId, Span};

/// The deepest that brackets, f-strings, types, closures and prefix operators may nest.
pub const MAX_NESTING: usize = 256;
/// The most operators, postfix operations or `else if` branches that may apply to one another.
pub const MAX_CHAIN: usize = 4096;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Parsed {
    pub file: ast::SourceFile,
    pub diagnostics: Vec<Diagnostic>,
}

/// Parses one file. There is always a tree: what could not be parsed is an `Error` node in it.
pub fn parse(file: FileId, text: &str) -> Parsed {
    let span = Span { file, start: 0, end: text.len() as u32 };
    let diagnostics = vec![Diagnostic::unsupported(span, "parsing")];
    Parsed { file: ast::SourceFile { span, ..Default::default() }, diagnostics }
}
