//! The files of one compilation, and lines and columns in them.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use crate::FileId;

/// A place as people count it: both from one, and columns in characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

#[derive(Clone, Debug)]
pub struct Source {
    path: String,
    text: Arc<str>,
    line_starts: OnceLock<Vec<usize>>,
}

impl Source {
    /// The path as it is shown to the user.
    pub fn path(&self) -> &str {
        &self.path
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// The position of a byte offset. One outside the text counts as its end.
    pub fn position(&self, offset: u32) -> Position {
        let offset = self.clamp(offset);
        let line = self.line_index(offset);
        let column = self.text[self.line_starts()[line]..offset].chars().count();
        Position { line: line + 1, column: column + 1 }
    }

    pub(crate) fn clamp(&self, offset: u32) -> usize {
        self.text.floor_char_boundary(offset as usize)
    }

    pub(crate) fn line_index(&self, offset: usize) -> usize {
        self.line_starts().partition_point(|&start| start <= offset) - 1
    }

    /// The bytes of a line, without its line break.
    pub(crate) fn line_range(&self, line: usize) -> Option<Range<usize>> {
        let starts = self.line_starts();
        Some(*starts.get(line)?..starts.get(line + 1).map_or(self.text.len(), |next| next - 1))
    }

    fn line_starts(&self) -> &[usize] {
        self.line_starts.get_or_init(|| codespan_reporting::files::line_starts(&self.text).collect())
    }
}

#[derive(Clone, Debug, Default)]
pub struct SourceFiles {
    files: Vec<Option<Source>>,
}

impl SourceFiles {
    /// The number that [`add`](Self::add) gives next.
    pub fn next_id(&self) -> FileId {
        FileId(self.files.len() as u32)
    }

    pub fn add(&mut self, path: impl Into<String>, text: impl Into<Arc<str>>) -> FileId {
        let file = self.next_id();
        self.insert(file, path, text);
        file
    }

    /// Sets or replaces a file whose number was chosen elsewhere.
    pub fn insert(&mut self, file: FileId, path: impl Into<String>, text: impl Into<Arc<str>>) {
        let index = file.0 as usize;
        if self.files.len() <= index {
            self.files.resize(index + 1, None);
        }
        self.files[index] =
            Some(Source { path: path.into(), text: text.into(), line_starts: OnceLock::new() });
    }

    pub fn get(&self, file: FileId) -> Option<&Source> {
        self.files.get(file.0 as usize)?.as_ref()
    }

    pub fn iter(&self) -> impl Iterator<Item = (FileId, &Source)> {
        (0..).zip(&self.files).filter_map(|(index, source)| Some((FileId(index), source.as_ref()?)))
    }
}
