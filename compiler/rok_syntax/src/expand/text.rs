//! Text that remembers where each of its pieces comes from.

use std::ops::Range;

use rok_diagnostics::{Piece, Pieces, Span};

use super::tokens::Tokens;
use crate::Extensions;

#[derive(Default)]
pub(super) struct Text {
    pub text: String,
    pub pieces: Pieces,
}

impl Text {
    pub fn end(&self) -> u32 {
        self.text.len() as u32
    }

    /// Adds text that stands for its origin as a whole.
    pub fn push(&mut self, text: &str, origin: Span, expansion: u32) {
        self.add(text, Piece { start: self.end(), origin, is_copy: false, expansion });
    }

    pub fn push_copy(&mut self, text: &str, origin: Span, expansion: u32) {
        self.add(text, Piece { start: self.end(), origin, is_copy: true, expansion });
    }

    fn add(&mut self, text: &str, piece: Piece) {
        if !text.is_empty() {
            self.pieces.0.push(piece);
            self.text.push_str(text);
        }
    }

    pub fn truncate(&mut self, end: u32) {
        self.text.truncate(end as usize);
        self.pieces.0.truncate(self.pieces.0.partition_point(|piece| piece.start < end));
    }
}

/// Bytes to leave out of a copy, and what to write in their place.
pub(super) type Edit = (Range<u32>, &'static str);

/// A text whose uses of meta blocks are to be expanded.
pub(super) struct Input<'a> {
    source: &'a Text,
    pub tokens: Tokens<'a>,
}

impl<'a> Input<'a> {
    pub fn new(source: &'a Text, extensions: &'a Extensions) -> Self {
        Input { source, tokens: Tokens::new(&source.text, 0, extensions) }
    }

    pub fn slice(&self, bytes: &Range<u32>) -> &'a str {
        &self.source.text[bytes.start as usize..bytes.end as usize]
    }

    /// Where the bytes are written, and the expansion whose template has them.
    pub fn origin(&self, bytes: &Range<u32>) -> (Span, u32) {
        self.source.pieces.origin_of(bytes)
    }

    pub fn copy(&self, bytes: Range<u32>, output: &mut Text) {
        let pieces = self.source.pieces.overlapping(&bytes);
        for (index, piece) in pieces.iter().enumerate() {
            let part =
                piece.start.max(bytes.start)..pieces.get(index + 1).map_or(bytes.end, |next| next.start);
            let copied = Piece { start: output.end(), origin: piece.origin_of(&part), ..*piece };
            output.add(self.slice(&part), copied);
        }
    }

    /// The hole of an f-string can hold no line break, so for one the gaps between tokens become single spaces.
    pub fn copy_for(&self, is_in_hole: bool, bytes: Range<u32>, output: &mut Text) {
        if !is_in_hole {
            return self.copy(bytes, output);
        }
        let mut copied = bytes.start;
        let tokens = self.tokens.within(&bytes).map(|at| self.tokens.bytes(at..at + 1));
        for token in tokens.chain(std::iter::once(bytes.end..bytes.end)) {
            if copied < token.start {
                let (origin, expansion) = self.origin(&(copied..token.start));
                output.push(" ", origin, expansion);
            }
            copied = token.end.min(bytes.end);
            self.copy(token.start..copied, output);
        }
    }

    /// The edits are in order, and those outside `bytes` are ignored.
    pub fn copy_edited(&self, bytes: Range<u32>, edits: &[Edit], output: &mut Text) {
        let mut copied = bytes.start;
        for (range, replacement) in edits.iter().filter(|it| bytes.contains(&it.0.start)) {
            self.copy(copied..range.start, output);
            let (origin, expansion) = self.origin(range);
            output.push(replacement, origin, expansion);
            copied = range.end;
        }
        self.copy(copied..bytes.end, output);
    }
}
