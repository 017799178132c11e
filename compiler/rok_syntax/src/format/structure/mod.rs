//! Finds the groups in one pass over the atoms. It knows brackets, separators, the precedence of operators, and
//! which keywords have a body. It builds no tree, so any other syntax is just words with spaces between them.

use super::INDENT;
use super::atoms::Atom;
use super::groups::{Gap, Group, Reluctance, Shape, Structure};
use super::spacing::{After, keep_registered_operators, would_merge};
use crate::token::Kind;

mod brackets;
mod elements;
mod verbatim;

/// The state within one pair of brackets.
struct Frame {
    group: usize,
    opener: Kind,
    /// The atom whose line the content is indented from, and by how much.
    anchor: usize,
    indent: usize,
    is_subscript: bool,
    /// The least reluctance of the groups in it.
    reluctance: Reluctance,
    /// The brackets that were closed last.
    last_child: Option<usize>,
    element: elements::Element,
}

struct Finder<'a> {
    atoms: &'a [Atom<'a>],
    gaps: Vec<Gap>,
    groups: Vec<Group>,
    frame: Frame,
    outer_frames: Vec<Frame>,
    after: After,
    verbatim: verbatim::Verbatim,
}

pub(super) fn find(atoms: &[Atom]) -> Structure {
    let frame = Frame {
        group: 0,
        opener: Kind::EndOfFile,
        anchor: 0,
        indent: 0,
        is_subscript: false,
        reluctance: Reluctance::None,
        last_child: None,
        element: elements::Element::at(0),
    };
    let (gaps, groups) = (vec![Gap::default(); atoms.len()], vec![]);
    let mut finder = Finder {
        atoms,
        gaps,
        groups,
        frame,
        outer_frames: vec![],
        after: After::Joint,
        verbatim: Default::default(),
    };
    finder.add_group(Shape::Statements, 0, Reluctance::None);
    finder.groups[0].is_forced = true;
    (1..atoms.len()).for_each(|index| finder.visit(index));
    keep_registered_operators(atoms, &mut finder.gaps);
    Structure { gaps: finder.gaps, groups: finder.groups }
}

impl Finder<'_> {
    fn visit(&mut self, index: usize) {
        let (atom, previous) = (&self.atoms[index], &self.atoms[index - 1]);
        self.gaps[index] = Gap {
            anchor: self.frame.element.start,
            indent: INDENT,
            brackets: self.frame.group,
            is_kept: atom.is_pinned(),
            ..Gap::default()
        };
        if atom.is_piece {
            return self.piece(index);
        }
        self.verbatim.restart(index, atom);
        let has_space = if self.is_closed_by(atom.kind) {
            self.close(index)
        } else {
            if self.starts_element(index) {
                self.start_element(index);
            }
            let has_space = self.after.wants_space(previous.kind, atom.kind);
            self.within_element(index);
            has_space
        };
        self.gaps[index].spaces = usize::from(has_space || would_merge(previous, atom));
    }

    fn add_group(&mut self, shape: Shape, start: usize, reluctance: Reluctance) -> usize {
        self.groups.push(Group {
            shape,
            atoms: start..self.atoms.len(),
            points: vec![],
            reluctance: reluctance.max(self.least_reluctance()),
            parent: self.frame.group,
            hugged: None,
            linked: [None; 2],
            is_forced: false,
        });
        self.groups.len() - 1
    }

    fn least_reluctance(&self) -> Reluctance {
        self.frame.reluctance.max(self.frame.element.reluctance)
    }

    /// Lets `group` break before the atom `index`. The author's break counts if it is there or at `other`, which is
    /// the gap on the other side of an operator or a separator.
    fn add_point(&mut self, group: usize, index: usize, other: usize) {
        let other = &self.atoms[other];
        let gap = &mut self.gaps[index];
        gap.owner = Some(group);
        gap.is_kept |= self.atoms[index].follows_break() || (other.follows_break() && !other.is_pinned());
        self.groups[group].points.push(index);
    }

    fn kind(&self, index: usize) -> Kind {
        self.atoms.get(index).map_or(Kind::EndOfFile, |atom| atom.kind)
    }
}
