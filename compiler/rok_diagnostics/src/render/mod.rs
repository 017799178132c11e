//! Diagnostics as text, for people and for tools.

mod excerpt;
mod json;
mod terminal;

pub use json::render_json;
pub use terminal::{Colour, render};

use crate::{Diagnostic, Label, Severity};

/// `E0412`, or `W0412` for a warning.
pub fn code_text(diagnostic: &Diagnostic) -> String {
    let letter = if diagnostic.severity == Severity::Warning { 'W' } else { 'E' };
    format!("{letter}{:04}", diagnostic.code.0)
}

/// Every label, and whether it is the primary one.
fn labels(diagnostic: &Diagnostic) -> impl Iterator<Item = (&Label, bool)> {
    let primary = diagnostic.primary.iter().map(|label| (label, true));
    primary.chain(diagnostic.secondary.iter().map(|label| (label, false)))
}

/// The notes, each after `note_prefix`, and then the help.
fn notes(diagnostic: &Diagnostic, note_prefix: &str) -> impl Iterator<Item = String> {
    let notes = diagnostic.notes.iter().map(move |note| format!("{note_prefix}{note}"));
    notes.chain(diagnostic.help.iter().map(|help| format!("help: {help}")))
}
