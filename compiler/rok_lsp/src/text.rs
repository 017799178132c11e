//! Byte offsets to and from the protocol's lines and UTF-16 columns.

use std::ops::Range;

use line_index::{LineIndex, TextSize, WideEncoding, WideLineCol};
use lsp_types::Position;

pub struct Lines<'a> {
    text: &'a str,
    index: LineIndex,
}

impl<'a> Lines<'a> {
    pub fn new(text: &'a str) -> Self {
        Lines { text, index: LineIndex::new(text) }
    }

    /// A position past the end of its line or of the text counts as that end.
    pub fn offset(&self, position: Position) -> usize {
        let Some(line) = self.index.line(position.line) else { return self.text.len() };
        let (start, text) = (usize::from(line.start()), self.text[line].trim_end_matches('\n'));
        let wide = WideLineCol { line: position.line, col: position.character.min(text.len() as u32) };
        let column = self.index.to_utf8(WideEncoding::Utf16, wide).map_or(0, |narrow| narrow.col as usize);
        start + text.floor_char_boundary(column)
    }

    pub fn range(&self, bytes: Range<usize>) -> lsp_types::Range {
        lsp_types::Range::new(self.position(bytes.start), self.position(bytes.end))
    }

    fn position(&self, offset: usize) -> Position {
        let narrow = self.index.try_line_col(TextSize::new(self.text.floor_char_boundary(offset) as u32));
        let wide = narrow.and_then(|narrow| self.index.to_wide(WideEncoding::Utf16, narrow));
        wide.map_or_else(Position::default, |wide| Position::new(wide.line, wide.col))
    }
}
