//! Diagnostics with their source, for a terminal.

use codespan_reporting::diagnostic as codespan;
use codespan_reporting::term::{self, termcolor::Buffer};

use super::excerpt::{Excerpts, printable};
use super::{code_text, labels, notes};
use crate::{Diagnostic, Severity, SourceFiles};

/// Longer lines of a message lose their middle: they quote something huge from the program.
const MAX_MESSAGE_LINE: usize = 600;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Colour {
    Never,
    Always,
}

/// The text of one diagnostic, which ends with an empty line.
pub fn render(diagnostic: &Diagnostic, files: &SourceFiles, colour: Colour) -> String {
    let diagnostic = &files.locate(diagnostic);
    let excerpts = Excerpts::new(files, labels(diagnostic).map(|(label, _)| label.place));
    let report = report(diagnostic, &excerpts);
    let config = term::Config { start_context_lines: 1, end_context_lines: 1, ..Default::default() };
    let mut buffer = if colour == Colour::Always { Buffer::ansi() } else { Buffer::no_color() };
    match term::emit_to_write_style(&mut buffer, &config, &excerpts, &report) {
        Ok(()) => String::from_utf8_lossy(buffer.as_slice()).into_owned(),
        Err(_) => format!("error[{}]: {}\n\n", code_text(diagnostic), report.message),
    }
}

fn report(diagnostic: &Diagnostic, excerpts: &Excerpts) -> codespan::Diagnostic<crate::FileId> {
    let severity = match diagnostic.severity {
        Severity::Warning => codespan::Severity::Warning,
        Severity::Error => codespan::Severity::Error,
        Severity::Bug => codespan::Severity::Bug,
    };
    let labels = labels(diagnostic).filter_map(|(label, primary)| {
        let style = if primary { codespan::LabelStyle::Primary } else { codespan::LabelStyle::Secondary };
        let range = excerpts.range(label.place)?;
        Some(codespan::Label::new(style, label.place.file, range).with_message(tidy(&label.message)))
    });
    codespan::Diagnostic::new(severity)
        .with_code(code_text(diagnostic))
        .with_message(tidy(&diagnostic.message))
        .with_labels_iter(labels)
        .with_notes_iter(notes(diagnostic, "note: ").map(|note| tidy(&note)))
}

fn tidy(message: &str) -> String {
    message.lines().map(tidy_line).collect::<Vec<_>>().join("\n")
}

fn tidy_line(line: &str) -> String {
    if line.len() <= MAX_MESSAGE_LINE {
        return line.chars().map(printable).collect();
    }
    let head = &line[..line.floor_char_boundary(MAX_MESSAGE_LINE / 2)];
    let tail = &line[line.ceil_char_boundary(line.len() - MAX_MESSAGE_LINE / 2)..];
    head.chars().chain(['…']).chain(tail.chars()).map(printable).collect()
}
