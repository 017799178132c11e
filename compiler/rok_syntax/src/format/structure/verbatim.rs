//! Text whose syntax we do not know keeps its spaces and its lines, and is only indented.

use super::Finder;
use crate::format::INDENT;
use crate::format::atoms::{Atom, is_phrase, line_breaks};
use crate::format::groups::Position;
use crate::token::Kind;

#[derive(Default)]
pub(super) struct Verbatim {
    levels: Vec<Level>,
    /// The author's indentation of the current line.
    written_indent: usize,
    previous: Option<Kind>,
}

/// An open bracket, or the whole text.
#[derive(Clone, Copy)]
struct Level {
    /// The atom whose line the content is indented from, and by how much.
    anchor: usize,
    indent: usize,
    /// An atom on the first line of the current statement or element, and the author's indentation of that line.
    statement: (usize, usize),
    /// Whether the current statement has a `where`, after which a comma does not end it.
    has_bounds: bool,
}

/// Absent unless the atom is on another line than the one before.
fn written_indent(atom: &Atom) -> Option<usize> {
    let margins = atom.comments.iter().map(|comment| comment.margin).chain([atom.margin]);
    let margin = margins.rev().find(|margin| line_breaks(margin) > 0)?.rsplit(['\n', '\r']).next()?;
    Some(margin.chars().map(|space| if space == '\t' { INDENT } else { 1 }).sum())
}

impl Verbatim {
    /// Takes an atom that is no later piece of a token, and so may be a first.
    pub fn restart(&mut self, index: usize, atom: &Atom) {
        let first_indent = || (index == 1).then_some(atom.margin.len());
        self.written_indent = written_indent(atom).or_else(first_indent).unwrap_or(self.written_indent);
        self.previous = None;
        self.levels.clear();
        self.levels.push(Level {
            anchor: index,
            indent: 0,
            statement: (index, self.written_indent),
            has_bounds: false,
        });
        if atom.kind == Kind::Identifier {
            self.follow(index, atom);
        }
    }

    fn continues(&self, level: Level, first: Kind) -> bool {
        match self.previous {
            Some(Kind::Comma) if level.has_bounds => first != Kind::OpenBrace,
            None | Some(Kind::Semicolon | Kind::Comma) => false,
            // These end a statement or an attribute as often as an operand.
            Some(Kind::CloseBrace | Kind::CloseBracket) => {
                first.is_binary_operator() || matches!(first, Kind::Dot | Kind::QuestionDot | Kind::As)
            }
            Some(previous) => previous.closer().is_none() || previous == Kind::FormatStart,
        }
    }

    fn follow(&mut self, index: usize, atom: &Atom) {
        let kind = atom.lexed;
        self.previous = Some(kind);
        if kind.is_closer() {
            self.levels.truncate((self.levels.len() - 1).max(1));
        } else if kind.closer().is_some() && kind != Kind::FormatStart {
            let statement = (index, self.written_indent);
            self.levels.push(Level { anchor: index, indent: INDENT, statement, has_bounds: false });
        } else if let Some(level) = self.levels.last_mut() {
            level.has_bounds |= atom.text == "where";
        }
    }
}

impl Finder<'_> {
    /// Takes an atom that is one token with the atom before it.
    pub(super) fn piece(&mut self, index: usize) {
        let (atom, gap, state) = (&self.atoms[index], &mut self.gaps[index], &mut self.verbatim);
        if is_phrase(atom.kind) {
            gap.spaces = usize::from(atom.lexed.is_keyword());
            state.written_indent = written_indent(atom).unwrap_or(state.written_indent);
            return;
        }
        (gap.is_verbatim, gap.is_kept, gap.spaces) = (true, atom.follows_break(), atom.margin.len());
        if let Some((written, mut level)) = written_indent(atom).zip(state.levels.last().copied()) {
            state.written_indent = written;
            gap.position = Position::BetweenElements;
            if atom.lexed.is_closer() {
                (gap.anchor, gap.indent, gap.position) = (level.anchor, 0, Position::Last);
            } else if state.continues(level, atom.lexed) {
                // A continuation stays as far in from its statement as the author put it.
                (gap.anchor, gap.indent) = (level.statement.0, written.saturating_sub(level.statement.1));
            } else {
                (gap.anchor, gap.indent) = (level.anchor, level.indent);
                (level.statement, level.has_bounds) = ((index, written), false);
                state.levels.pop();
                state.levels.push(level);
            }
        }
        state.follow(index, atom);
    }
}
