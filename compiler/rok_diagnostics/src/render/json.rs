//! One line of JSON for each diagnostic, in the shape of reference 9.9.4.

use serde_json::{Value, json};

use super::{Colour, code_text, labels, notes, render};
use crate::{Diagnostic, Label, SourceFiles};

/// One JSON object, with no line break in it or after it.
pub fn render_json(diagnostic: &Diagnostic, files: &SourceFiles) -> String {
    let diagnostic = &files.locate(diagnostic);
    let spans: Vec<Value> =
        labels(diagnostic).filter_map(|(label, primary)| span(label, primary, files)).collect();
    let object = json!({
        "type": if diagnostic.is_error() { "error" } else { "warning" },
        "code": code_text(diagnostic),
        "message": diagnostic.message,
        "spans": spans,
        "notes": notes(diagnostic, "").collect::<Vec<_>>(),
        "rendered": render(diagnostic, files, Colour::Never),
    });
    object.to_string()
}

fn span(label: &Label, is_primary: bool, files: &SourceFiles) -> Option<Value> {
    let source = files.get(label.place.file)?;
    let (start, end) = (source.position(label.place.start), source.position(label.place.end));
    Some(json!({
        "file_name": source.path(),
        "line_start": start.line,
        "col_start": start.column,
        "line_end": end.line,
        "col_end": end.column,
        "byte_start": label.place.start,
        "byte_end": label.place.end,
        "is_primary": is_primary,
        "label": label.message,
    }))
}
