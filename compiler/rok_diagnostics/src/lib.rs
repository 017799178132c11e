//! Source files, spans, coded diagnostics and their rendering.

mod decode;
mod diagnostic;
mod expansion;
mod render;
mod sources;
mod span;
mod suggest;

pub use decode::{Decoded, bidirectional_controls, decode};
pub use diagnostic::{Code, Diagnostic, Label, Severity};
pub use expansion::{Expansion, Piece, Pieces, SourceMap};
pub use render::{Colour, code_text, render, render_json};
pub use sources::{Position, Source, SourceFiles};
pub use span::{FileId, Span};
pub use suggest::nearest_name;
