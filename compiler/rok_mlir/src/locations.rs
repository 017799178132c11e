//! Spans as MLIR locations, and back.

use std::cell::RefCell;

use rok_diagnostics::{Diagnostic, FileId, Span};
use rok_ir::SourceLines;
use rustc_hash::FxHashMap;

use crate::ir::{Context, Location};

/// A location holds only where a span starts, so the end is remembered here.
#[derive(Clone)]
pub struct Locations<'p> {
    pub context: Context,
    files: &'p [SourceLines],
    by_start: RefCell<FxHashMap<(FileId, u32), (Location, u32)>>,
}

impl<'p> Locations<'p> {
    pub fn new(context: Context, files: &'p [SourceLines]) -> Self {
        Self { context, files, by_start: RefCell::default() }
    }

    pub fn location(&self, span: Span) -> Location {
        let mut by_start = self.by_start.borrow_mut();
        let (location, _) =
            by_start.entry((span.file, span.start)).or_insert_with(|| (self.create(span), span.end));
        *location
    }

    /// Absent for a location outside the program. Of the spans that start at one place, gives the one that was
    /// first turned into a location.
    pub fn span(&self, location: Location) -> Option<Span> {
        let (path, line, column) = location.place()?;
        // The text of a file after expansion has that file's path.
        (0..).zip(self.files).filter(|(_, lines)| lines.path == path).find_map(|(index, lines)| {
            let file = FileId(index);
            let start = lines.line_starts.get(line.checked_sub(1)? as usize)? + column.checked_sub(1)?;
            Some(Span { file, start, end: self.by_start.borrow().get(&(file, start))?.1 })
        })
    }

    /// Points the diagnostic at the location, if that is in the program.
    pub fn place(&self, diagnostic: Diagnostic, location: Option<Location>) -> Diagnostic {
        location.and_then(|location| self.span(location)).into_iter().fold(diagnostic, Diagnostic::at)
    }

    fn create(&self, span: Span) -> Location {
        match self.files.get(span.file.0 as usize).filter(|file| !file.path.is_empty()) {
            Some(file) => {
                let (line, column) = file.line_and_column(span.start);
                Location::new(self.context, &file.path, line, column)
            }
            None => Location::unknown(self.context),
        }
    }
}
