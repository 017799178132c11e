//! Which expansion wrote each part of a definition. A variable is seen only by names of the same one (6.9.9).

use std::ops::Range;

use rok_diagnostics::SourceMap;
use rustc_hash::FxHashMap;

/// An expansion, or zero for the file itself.
pub(crate) type Author = u32;

/// Authors are numbered within the definition, so that edits elsewhere do not change it.
#[derive(Default, PartialEq)]
pub(crate) struct Hygiene {
    /// Where each run of one author's text starts, as a site does.
    runs: Vec<(u32, Author)>,
    /// For each author from one on, the author of its use.
    callers: Vec<Author>,
}

impl Hygiene {
    pub(super) fn of(map: &SourceMap, range: &Range<u32>) -> Hygiene {
        let (mut hygiene, mut authors) = (Hygiene::default(), FxHashMap::from_iter([(0, 0)]));
        for piece in map.pieces.overlapping(range) {
            let author = hygiene.author_of(piece.expansion, map, &mut authors);
            if hygiene.runs.last().map_or(0, |run| run.1) != author {
                hygiene.runs.push((piece.start.saturating_sub(range.start), author));
            }
        }
        hygiene
    }

    fn author_of(&mut self, expansion: u32, map: &SourceMap, known: &mut FxHashMap<u32, Author>) -> Author {
        if let Some(&author) = known.get(&expansion) {
            return author;
        }
        let caller = self.author_of(map.expansions[expansion as usize - 1].parent, map, known);
        self.callers.push(caller);
        *known.entry(expansion).or_insert(self.callers.len() as Author)
    }

    pub fn author_at(&self, offset: u32) -> Author {
        self.runs[..self.runs.partition_point(|run| run.0 <= offset)].last().map_or(0, |run| run.1)
    }

    /// The author, and then those whose variables its free names may mean.
    pub fn outwards(&self, author: Author) -> impl Iterator<Item = Author> {
        std::iter::successors(Some(author), |author| Some(self.callers[author.checked_sub(1)? as usize]))
    }
}
