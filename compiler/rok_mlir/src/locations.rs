//! Spans as MLIR locations, and back.

use std::cell::RefCell;

use melior::Context;
use melior::ir::Location;
use rok_diagnostics::{FileId, Span};
use rok_ir::SourceLines;
use rustc_hash::FxHashMap;

/// A location holds only where a span starts, so the end is remembered here.
pub struct Locations<'c, 'p> {
    context: &'c Context,
    files: &'p [SourceLines],
    by_start: RefCell<FxHashMap<(FileId, u32), (Location<'c>, u32)>>,
}

impl<'c, 'p> Locations<'c, 'p> {
    pub fn new(context: &'c Context, files: &'p [SourceLines]) -> Self {
        Self { context, files, by_start: RefCell::default() }
    }

    pub fn location(&self, span: Span) -> Location<'c> {
        let mut by_start = self.by_start.borrow_mut();
        let (location, _) =
            by_start.entry((span.file, span.start)).or_insert_with(|| (self.create(span), span.end));
        *location
    }

    /// Of the spans that start at one place, gives the one that was first turned into a location.
    pub fn span(&self, location: Location) -> Option<Span> {
        let location = file_location(location)?;
        let path = location.file_line_col_range_filename();
        let path = path.as_string_ref().as_str().ok()?;
        let index = self.files.iter().position(|file| file.path == path)?;
        let line = location.file_line_col_range_start_line().checked_sub(1)?;
        let column = location.file_line_col_range_start_column().checked_sub(1)?;
        let file = FileId(index as u32);
        let start = self.files[index].line_starts.get(line)? + column as u32;
        let end = self.by_start.borrow().get(&(file, start))?.1;
        Some(Span { file, start, end })
    }

    fn create(&self, span: Span) -> Location<'c> {
        match self.files.get(span.file.0 as usize).filter(|file| !file.path.is_empty()) {
            Some(file) => {
                let (line, column) = file.line_and_column(span.start);
                Location::new(self.context, &file.path, line as usize, column as usize)
            }
            None => Location::unknown(self.context),
        }
    }
}

/// The first file, line and column inside a location that passes may have fused or wrapped.
pub fn file_location(location: Location) -> Option<Location> {
    if location.is_file_line_col_range() {
        Some(location)
    } else if location.is_name() {
        file_location(location.name_child_location())
    } else if location.is_call_site() {
        file_location(location.call_site_callee()).or_else(|| file_location(location.call_site_caller()))
    } else if location.is_fused() {
        (0..location.fused_num_locations()).find_map(|index| file_location(location.fused_location(index)))
    } else {
        None
    }
}
