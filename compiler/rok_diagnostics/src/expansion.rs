//! Where each part of a file's text comes from, once its macros, derives and attributes are expanded.

use std::ops::Range;

use crate::{Diagnostic, Label, Span};

/// The most nested uses that a diagnostic shows between the outermost one and the template.
const MAX_USES_SHOWN: usize = 3;

/// A run of text with one origin. It ends where the next piece starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Piece {
    pub start: u32,
    /// A place in a file as it is written.
    pub origin: Span,
    /// Whether it is the text of its origin, byte for byte.
    pub is_copy: bool,
    /// The expansion whose template made it, counted from one. Zero for what the file itself says.
    pub expansion: u32,
}

impl Piece {
    /// The origin of the part of `range` that lies in this piece.
    pub fn origin_of(&self, range: &Range<u32>) -> Span {
        let place =
            |offset: u32| (self.origin.start + offset.saturating_sub(self.start)).min(self.origin.end);
        if self.is_copy {
            Span { start: place(range.start), end: place(range.end), ..self.origin }
        } else {
            self.origin
        }
    }
}

/// The pieces of one text, in order.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Pieces(pub Vec<Piece>);

impl Pieces {
    /// An empty range overlaps the piece that it is in.
    pub fn overlapping(&self, range: &Range<u32>) -> &[Piece] {
        let first = self.0.partition_point(|piece| piece.start <= range.start).saturating_sub(1);
        let end = self.0.partition_point(|piece| piece.start < range.end).max(first + 1);
        self.0.get(first..end).unwrap_or_default()
    }

    /// The place that best stands for a range, and its expansion. A template's part of the range is preferred.
    pub fn origin_of(&self, range: &Range<u32>) -> (Span, u32) {
        let pieces = self.overlapping(range);
        let Some(first) = pieces.iter().find(|piece| piece.expansion != 0).or(pieces.first()) else {
            return Default::default();
        };
        let is_alike = |it: &&Piece| (it.expansion, it.origin.file) == (first.expansion, first.origin.file);
        let last = pieces.iter().rfind(is_alike).unwrap_or(first);
        (first.origin_of(range).to(last.origin_of(range)), first.expansion)
    }
}

/// One use of a macro, a derive or an attribute.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Expansion {
    /// `name!`, `#[derive(Name)]` or `#[name]`.
    pub name: String,
    pub is_call: bool,
    pub place: Span,
    /// The expansion whose template holds this use, or zero.
    pub parent: u32,
    /// What the template gave, before that was expanded in its turn.
    pub text: String,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SourceMap {
    pub pieces: Pieces,
    pub expansions: Vec<Expansion>,
}

impl SourceMap {
    /// The use that an expansion comes from, and then those whose templates led to it.
    pub fn uses(&self, expansion: u32) -> impl Iterator<Item = &Expansion> {
        let numbered = |number: u32| self.expansions.get(number.checked_sub(1)? as usize);
        std::iter::successors(numbered(expansion), move |inner| numbered(inner.parent))
    }

    /// Where the file itself has this part of the expanded text. Absent if a template had a hand in it.
    pub fn written(&self, span: Span) -> Option<Span> {
        let range = span.start..span.end;
        let pieces = self.pieces.overlapping(&range);
        let (first, last) = (pieces.first()?, pieces.last()?);
        let whole = Span { end: last.origin_of(&range).end, ..first.origin_of(&range) };
        let inner_use =
            || self.uses(pieces.iter().find(|it| it.expansion != 0)?.expansion).last().map(|it| it.place);
        let is_written = (first.expansion, last.expansion) == (0, 0)
            && (first.is_copy || pieces.len() > 1)
            && whole.start <= whole.end
            && inner_use().is_none_or(|inner| whole.to(inner) == whole);
        is_written.then_some(whole)
    }

    /// The place in the file or in a template, and in the second case the expansion.
    pub fn origin(&self, span: Span) -> (Span, u32) {
        self.written(span).map_or_else(|| self.pieces.origin_of(&(span.start..span.end)), |place| (place, 0))
    }

    /// The place in the file that wrote this part, or whose use of a template did.
    pub fn use_site(&self, span: Span) -> Span {
        let (place, expansion) = self.origin(span);
        self.uses(expansion).last().map_or(place, |outermost| outermost.place)
    }

    /// Where an offset of the file as it is written first stands in the expanded text.
    pub fn expanded_offset(&self, offset: u32) -> Option<u32> {
        let copies = || self.pieces.0.iter().filter(|it| it.is_copy && it.expansion == 0);
        let around = copies().find(|it| (it.origin.start..it.origin.end).contains(&offset));
        let piece = around.or_else(|| copies().find(|it| it.origin.end == offset))?;
        Some(piece.start + (offset - piece.origin.start))
    }

    /// Adds the uses to a diagnostic that points into the template of `expansion`. One in a macro moves to the call.
    pub fn blame(&self, mut diagnostic: Diagnostic, expansion: u32) -> Diagnostic {
        let uses: Vec<&Expansion> = self.uses(expansion).collect();
        let (Some((outermost, inner)), Some(primary)) = (uses.split_last(), &mut diagnostic.primary) else {
            return diagnostic;
        };
        let other = if outermost.is_call {
            let place = std::mem::replace(&mut primary.place, outermost.place);
            Label { place, message: format!("here in the template of `{}`", uses[0].name) }
        } else {
            Label { place: outermost.place, message: format!("expanded from this `{}`", outermost.name) }
        };
        diagnostic.secondary.push(other);
        for between in inner.iter().take(MAX_USES_SHOWN) {
            if diagnostic.secondary.iter().all(|label| label.place != between.place) {
                diagnostic = diagnostic.also(between.place, format!("through this `{}`", between.name));
            }
        }
        diagnostic
    }
}
