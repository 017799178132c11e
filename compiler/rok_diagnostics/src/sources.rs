//! The files of one compilation, and lines and columns in them.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use crate::{Diagnostic, FileId, SourceMap, Span};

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
    /// For the text of a file after expansion: how it was made, and the file as it is written.
    expansion: Option<(Arc<SourceMap>, Box<Source>)>,
}

impl Source {
    /// The path as it is shown to the user.
    pub fn path(&self) -> &str {
        &self.path
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// The position of a byte offset. One outside the text counts as its end. That of expanded text is in the file.
    pub fn position(&self, offset: u32) -> Position {
        if let Some((map, written)) = &self.expansion {
            return written
                .position(map.use_site(Span { start: offset, end: offset, ..Span::default() }).start);
        }
        let offset = self.clamp(offset);
        let line = self.line_index(offset);
        let column = self.text[self.line_starts()[line]..offset].chars().count();
        Position { line: line + 1, column: column + 1 }
    }

    /// The offset at which each line of the file starts. What a template made is on the line where its use is.
    pub fn written_line_starts(&self) -> Vec<u32> {
        let Some((map, written)) = &self.expansion else {
            return self.line_starts().iter().map(|start| *start as u32).collect();
        };
        let mut starts = vec![0];
        for piece in map.pieces.0.iter().filter(|piece| piece.expansion == 0) {
            let last = if piece.is_copy { piece.origin.end } else { piece.origin.start };
            while let Some(&next) = written.line_starts().get(starts.len()).filter(|it| **it as u32 <= last) {
                starts.push(piece.start + (next as u32).saturating_sub(piece.origin.start));
            }
        }
        starts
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
        self.files[index] = Some(Source {
            path: path.into(),
            text: text.into(),
            line_starts: OnceLock::new(),
            expansion: None,
        });
    }

    /// Adds the text that the file `written` has after expansion, as a file of the same path.
    pub fn insert_expanded(&mut self, file: FileId, written: FileId, text: Arc<str>, map: Arc<SourceMap>) {
        let Some(written) = self.get(written).cloned() else { return };
        self.insert(file, written.path.clone(), text);
        if let Some(source) = &mut self.files[file.0 as usize] {
            source.expansion = Some((map, Box::new(written)));
        }
    }

    fn map_of(&self, file: FileId) -> Option<&SourceMap> {
        Some(&self.get(file)?.expansion.as_ref()?.0)
    }

    /// Whether the span is in expanded text, and not in a file as it is written.
    pub fn is_expanded(&self, span: Span) -> bool {
        self.map_of(span.file).is_some()
    }

    /// Where a span is written, be that in a template.
    pub fn written(&self, span: Span) -> Span {
        self.map_of(span.file).map_or(span, |map| map.origin(span).0)
    }

    /// The same, but for a template it is where the outermost use is.
    pub fn use_site(&self, span: Span) -> Span {
        self.map_of(span.file).map_or(span, |map| map.use_site(span))
    }

    /// Moves a diagnostic's places from expanded text to the files. If it is in a template, it gains the uses.
    pub fn locate(&self, diagnostic: &Diagnostic) -> Diagnostic {
        let located = diagnostic.clone().map_places(|span| self.written(span));
        let primary = diagnostic.primary.as_ref().map(|label| label.place);
        match primary.and_then(|span| Some((self.map_of(span.file)?, span))) {
            Some((map, span)) => map.blame(located, map.origin(span).1),
            None => located,
        }
    }

    pub fn get(&self, file: FileId) -> Option<&Source> {
        self.files.get(file.0 as usize)?.as_ref()
    }

    pub fn iter(&self) -> impl Iterator<Item = (FileId, &Source)> {
        (0..).zip(&self.files).filter_map(|(index, source)| Some((FileId(index), source.as_ref()?)))
    }
}
