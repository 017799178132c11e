//! Which gaps are line breaks, and the breaks that each one brings with it.

use std::mem::replace;

use super::atoms::Atom;
use super::groups::{Gap, Group, Shape, Structure};

pub(super) struct Layout<'a> {
    pub atoms: &'a [Atom<'a>],
    pub gaps: Vec<Gap>,
    pub groups: Vec<Group>,
    pub width: usize,
    /// By gap.
    pub is_broken: Vec<bool>,
    /// By group: whether its brackets are on other lines than its content.
    pub is_open: Vec<bool>,
    spans_lines: Vec<bool>,
    /// The first gap that has been broken since this was reset.
    pub earliest_change: usize,
    /// By atom: the indentation of its line, and whether it is the first on it.
    pub indents: Vec<usize>,
    pub starts_line: Vec<bool>,
}

pub(super) enum Change {
    Break(usize),
    Open(usize),
}

impl<'a> Layout<'a> {
    /// The breaks that do not depend on the width.
    pub fn new(atoms: &'a [Atom<'a>], Structure { gaps, groups }: Structure, width: usize) -> Self {
        let kept = (0..gaps.len()).filter(|&gap| gaps[gap].is_kept).map(Change::Break);
        let forced = (0..groups.len()).filter(|&group| groups[group].is_forced).map(Change::Open);
        let changes = kept.chain(forced).collect();
        let mut layout = Layout {
            atoms,
            width,
            is_broken: vec![false; gaps.len()],
            is_open: vec![false; groups.len()],
            spans_lines: vec![false; groups.len()],
            earliest_change: 0,
            indents: vec![0; atoms.len()],
            starts_line: vec![false; atoms.len()],
            gaps,
            groups,
        };
        layout.apply(changes);
        layout
    }

    pub fn apply(&mut self, mut changes: Vec<Change>) {
        while let Some(change) = changes.pop() {
            match change {
                Change::Break(gap) if !self.is_broken[gap] => self.break_at(gap, &mut changes),
                Change::Open(group) if !self.is_open[group] => self.open(group, &mut changes),
                _ => {}
            }
        }
    }

    fn break_at(&mut self, gap: usize, changes: &mut Vec<Change>) {
        self.is_broken[gap] = true;
        self.earliest_change = self.earliest_change.min(gap);
        let Gap { mut brackets, owner, is_verbatim, .. } = self.gaps[gap];
        let is_within_operand = self.groups[brackets].shape == Shape::Parentheses && owner != Some(brackets);
        if !is_verbatim && !is_within_operand {
            changes.push(Change::Open(brackets));
        }
        while !replace(&mut self.spans_lines[brackets], true) {
            if self.groups[brackets].shape.is_braces() {
                changes.push(Change::Open(brackets));
            }
            brackets = self.groups[brackets].parent;
        }
    }

    fn open(&mut self, id: usize, changes: &mut Vec<Change>) {
        self.is_open[id] = true;
        let group = &self.groups[id];
        changes.extend(group.linked.into_iter().flatten().map(Change::Open));
        let content = group.content();
        if group.shape.has_brackets() && !content.is_empty() {
            changes.extend([content.start, content.end].map(Change::Break));
        }
        if group.shape.is_stacked() {
            changes.extend(group.points.iter().copied().map(Change::Break));
        }
    }
}
