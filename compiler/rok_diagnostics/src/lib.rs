//! Spans, coded diagnostics and their rendering.

mod diagnostic;
mod span;
mod suggest;

pub use diagnostic::{Code, Diagnostic, Label, Severity};
pub use span::{FileId, Span};
pub use suggest::nearest_name;
