//! The few lines that one diagnostic shows, cut short and made safe to print.
//!
//! codespan-reporting sees an excerpt as a whole file whose lines and columns have the original's numbers.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use codespan_reporting::files::{Error, Files};

use crate::decode::is_bidirectional_control;
use crate::{FileId, Source, SourceFiles, Span};

/// A line of up to this many bytes is shown whole.
const MAX_WHOLE_LINE: usize = 240;
/// What is kept of a longer line on each side of a label's ends.
const CONTEXT_BYTES: usize = 40;

/// Source text must not be able to command the terminal.
pub(super) fn printable(character: char) -> char {
    match character {
        '\t' => character,
        '\r' => ' ',
        _ if character.is_control() || is_bidirectional_control(character) => char::REPLACEMENT_CHARACTER,
        _ => character,
    }
}

struct Line {
    number: usize,
    start: usize,
}

struct Excerpt<'a> {
    source: &'a Source,
    text: String,
    lines: Vec<Line>,
    /// Where each end of a label is in `text`, by its offset in the source.
    marks: BTreeMap<usize, usize>,
}

impl<'a> Excerpt<'a> {
    fn new(source: &'a Source, offsets: &BTreeSet<usize>) -> Self {
        let mut excerpt = Excerpt { source, text: String::new(), lines: vec![], marks: BTreeMap::new() };
        // Neighbours come too, so that a gap between labels still looks like one.
        let neighbours = |line: usize| line.saturating_sub(2)..=line + 2;
        let shown: BTreeSet<usize> =
            offsets.iter().flat_map(|&at| neighbours(source.line_index(at))).collect();
        for line in shown {
            if let Some(range) = source.line_range(line) {
                excerpt.lines.push(Line { number: line + 1, start: excerpt.text.len() });
                excerpt.push_line(range, offsets);
                excerpt.text.push('\n');
            }
        }
        excerpt
    }

    fn push_line(&mut self, line: Range<usize>, offsets: &BTreeSet<usize>) {
        let context = if line.len() <= MAX_WHOLE_LINE { MAX_WHOLE_LINE } else { CONTEXT_BYTES };
        let mut position = line.start;
        let mut lead = 0;
        for &mark in offsets.range(line.start..=line.end) {
            self.push_ends(position..mark, lead, context);
            self.marks.insert(mark, self.text.len());
            (position, lead) = (mark, context);
        }
        self.push_ends(position..line.end, context, 0);
    }

    /// Copies the first `head` and last `tail` bytes of a range, with `…` for the rest.
    fn push_ends(&mut self, range: Range<usize>, head: usize, tail: usize) {
        let text = &self.source.text()[range];
        if text.len() <= head + tail {
            return self.text.extend(text.chars().map(printable));
        }
        let head = text[..text.floor_char_boundary(head)].chars();
        let tail = text[text.ceil_char_boundary(text.len() - tail)..].chars();
        self.text.extend(head.chain(['…']).chain(tail).map(printable));
    }

    fn line(&self, index: usize) -> Result<&Line, Error> {
        self.lines.get(index).ok_or(Error::LineTooLarge { given: index, max: self.lines.len() })
    }
}

pub(super) struct Excerpts<'a>(BTreeMap<FileId, Excerpt<'a>>);

impl<'a> Excerpts<'a> {
    pub(super) fn new(files: &'a SourceFiles, places: impl Iterator<Item = Span>) -> Self {
        let mut offsets: BTreeMap<FileId, (&Source, BTreeSet<usize>)> = BTreeMap::new();
        for place in places {
            if let Some(source) = files.get(place.file) {
                let (_, marked) = offsets.entry(place.file).or_insert((source, BTreeSet::new()));
                marked.extend([source.clamp(place.start), source.clamp(place.end)]);
            }
        }
        let excerpt = |(file, (source, marked))| (file, Excerpt::new(source, &marked));
        Excerpts(offsets.into_iter().map(excerpt).collect())
    }

    /// Where one of the places given to `new` is in its excerpt.
    pub(super) fn range(&self, place: Span) -> Option<Range<usize>> {
        let excerpt = self.0.get(&place.file)?;
        let mark = |offset| excerpt.marks.get(&excerpt.source.clamp(offset)).copied();
        Some(mark(place.start)?..mark(place.end.max(place.start))?)
    }

    fn get(&self, file: FileId) -> Result<&Excerpt<'a>, Error> {
        self.0.get(&file).ok_or(Error::FileMissing)
    }
}

impl<'a> Files<'a> for Excerpts<'_> {
    type FileId = FileId;
    type Name = String;
    type Source = &'a str;

    fn name(&'a self, file: FileId) -> Result<String, Error> {
        Ok(self.get(file)?.source.path().chars().map(printable).collect())
    }

    fn source(&'a self, file: FileId) -> Result<&'a str, Error> {
        Ok(&self.get(file)?.text)
    }

    fn line_index(&'a self, file: FileId, offset: usize) -> Result<usize, Error> {
        Ok(self.get(file)?.lines.partition_point(|line| line.start <= offset).saturating_sub(1))
    }

    fn line_number(&'a self, file: FileId, index: usize) -> Result<usize, Error> {
        Ok(self.get(file)?.line(index)?.number)
    }

    fn column_number(&'a self, file: FileId, _line: usize, offset: usize) -> Result<usize, Error> {
        let excerpt = self.get(file)?;
        let original = excerpt.marks.iter().find(|&(_, &mark)| mark == offset);
        Ok(original.map_or(1, |(&original, _)| excerpt.source.position(original as u32).column))
    }

    fn line_range(&'a self, file: FileId, index: usize) -> Result<Range<usize>, Error> {
        let excerpt = self.get(file)?;
        let end = excerpt.lines.get(index + 1).map_or(excerpt.text.len(), |next| next.start);
        Ok(excerpt.line(index)?.start..end)
    }
}
