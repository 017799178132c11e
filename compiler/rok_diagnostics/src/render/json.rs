//! One line of JSON for each diagnostic.

use serde_json::{Value, json};

use super::{Colour, code_text, labels, render};
use crate::{Diagnostic, Label, Severity, SourceFiles};

/// One JSON object, with no line break in it or after it.
pub fn render_json(diagnostic: &Diagnostic, files: &SourceFiles) -> String {
    let severity = match diagnostic.severity {
        Severity::Warning => "warning",
        Severity::Error => "error",
        Severity::Bug => "bug",
    };
    let labels: Vec<Value> =
        labels(diagnostic).filter_map(|(label, primary)| label_json(label, primary, files)).collect();
    let object = json!({
        "severity": severity,
        "code": code_text(diagnostic),
        "message": diagnostic.message,
        "labels": labels,
        "notes": diagnostic.notes,
        "help": diagnostic.help,
        "rendered": render(diagnostic, files, Colour::Never),
    });
    object.to_string()
}

fn label_json(label: &Label, primary: bool, files: &SourceFiles) -> Option<Value> {
    let source = files.get(label.place.file)?;
    Some(json!({
        "primary": primary,
        "file": source.path(),
        "start": source.position(label.place.start),
        "end": source.position(label.place.end),
        "message": label.message,
    }))
}
