//! The standard format. It changes only the white space between tokens.
//!
//! `atoms` reads the tokens with the kinds that retagging gave them. `structure` finds the gaps at which a line may
//! break, and `spacing` the spaces at the others. `layout` keeps the author's breaks at those gaps, and `wrap` adds
//! more until the lines fit. Breaks are only ever added, and are then kept, so a second formatting changes nothing.

mod atoms;
mod groups;
mod layout;
mod print;
mod spacing;
mod structure;
mod wrap;

use rok_diagnostics::{Code, Diagnostic, FileId, Severity, Span};

use crate::errors::Reporter;
use crate::lexer::lex;
use crate::{brackets, codes};
use layout::Layout;

/// The columns that a line of code may take, unless the user says otherwise.
pub const STANDARD_WIDTH: usize = 110;
const INDENT: usize = 4;

#[derive(Debug, PartialEq, Eq)]
pub struct Formatted {
    pub text: String,
    /// Says that the file was only indented.
    pub warning: Option<Diagnostic>,
}

/// Fails with the lexical errors of `text`, unmatched brackets among them.
pub fn format(file: FileId, text: &str, width: usize) -> Result<Formatted, Vec<Diagnostic>> {
    let mut reporter = Reporter::new(file);
    brackets::balance(lex(text, &mut reporter).tokens, text, &mut reporter);
    let mut errors = reporter.finish();
    // The package may register these signs, which the language does not use.
    let is_free_sign = |it: &Diagnostic| {
        let written = it.primary.as_ref().and_then(|label| text.get(label.place.range()));
        it.code == codes::UNKNOWN_CHARACTER && matches!(written, Some("$" | "`"))
    };
    errors.retain(|it| it.is_error() && !is_free_sign(it));
    if !errors.is_empty() {
        return Err(errors);
    }
    let is_syntax_error = |it: &Diagnostic| it.is_error() && it.code != Code::UNSUPPORTED;
    let syntax_error = crate::parse(file, text).diagnostics.into_iter().find(is_syntax_error);
    if let Some(limit) = syntax_error.as_ref().filter(|error| error.code == Code::LIMIT) {
        return Err(vec![limit.clone()]);
    }
    let atoms = atoms::read(text, syntax_error.is_none());
    let mut layout = Layout::new(&atoms, structure::find(&atoms), width);
    layout.wrap();
    let text = layout.print();
    // White space decides a few of the parser's choices, and no fault of ours may change a program.
    if !atoms::are_alike(&atoms, &atoms::read(&text, syntax_error.is_none())) {
        let start = Span { file, start: 0, end: 0 };
        return Err(vec![Diagnostic::bug("formatting would change the meaning of this file").at(start)]);
    }
    Ok(Formatted { text, warning: syntax_error.map(only_indented) })
}

/// The file may be right within its package, which can register operators and literals.
fn only_indented(error: Diagnostic) -> Diagnostic {
    let message = "this file does not parse on its own, so it is only indented";
    let warning = Diagnostic::new(Severity::Warning, codes::ONLY_INDENTED, message);
    Diagnostic { primary: error.primary, ..warning }
        .label(error.message)
        .help("`rokc check` shows its errors")
}
