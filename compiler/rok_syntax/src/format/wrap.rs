//! Indents the lines, and breaks those that are too long. Comments take no room.

use std::ops::{Range, RangeInclusive};

use super::INDENT;
use super::groups::{Group, Reluctance, Shape};
use super::layout::{Change, Layout};

/// A macro's arguments may nest to any depth, and the text must not grow with the square of that.
const MAX_INDENT: usize = crate::MAX_NESTING * INDENT;

/// A way to shorten a line.
#[derive(Clone, Copy)]
struct Choice {
    group: usize,
    /// The group's last gap before the overflow.
    gap: usize,
    reluctance: Reluctance,
    /// The outermost group that leaves the breaking to this one.
    hugger: usize,
}

impl Layout<'_> {
    pub fn wrap(&mut self) {
        let mut is_settled = false;
        while !std::mem::replace(&mut is_settled, true) {
            let mut start = 1;
            while start < self.atoms.len() {
                self.earliest_change = usize::MAX;
                let next = self.place_line(start);
                // Seldom, a break opens brackets on a line that has been placed.
                is_settled &= self.earliest_change > start;
                start = next;
            }
        }
    }

    /// Gives the start of the next line, or `start` again if this one has just been broken.
    fn place_line(&mut self, start: usize) -> usize {
        let indent = (self.indents[self.gaps[start].anchor] + self.gaps[start].indent).min(MAX_INDENT);
        let (mut column, mut first_gap) = (indent, start + 1);
        for index in start..self.atoms.len() {
            let gap = self.gaps[index];
            let mut is_first = index == start || self.is_broken[index];
            // A head of several lines has a body of several, whose `{` sets it off from an indented line.
            if let Some(body) = gap.body.filter(|_| gap.anchor < start) {
                self.apply(vec![Change::Open(body)]);
                is_first |= indent != self.indents[gap.anchor] && !self.groups[body].content().is_empty();
            }
            if is_first && index > start {
                return index;
            }
            (self.indents[index], self.starts_line[index]) = (indent, is_first);
            let (columns, last_line) = self.atoms[index].columns();
            let is_futile = column > self.width || indent + INDENT + columns > self.width;
            column += columns + if is_first { 0 } else { gap.spaces };
            if column > self.width && indent + INDENT < self.width {
                if let Some(choice) = self.choose(first_gap..=index, indent, is_futile) {
                    self.split(choice, start, indent);
                    // Only a new break earns another try, so that wrapping ends.
                    if self.earliest_change != usize::MAX {
                        return start;
                    }
                }
                first_gap = index + 1;
            }
            if let Some(columns) = last_line {
                (column, first_gap) = (columns, index + 1);
            }
        }
        self.atoms.len()
    }

    /// The least reluctant group that can break at one of `gaps`. Of those it takes the last, or the outermost
    /// around that. `is_futile` says that the line is too long whatever is done.
    fn choose(&self, gaps: RangeInclusive<usize>, indent: usize, is_futile: bool) -> Option<Choice> {
        let (mut best, mut value_start) = (None::<Choice>, 0);
        for gap in gaps.rev() {
            let Some(id) = self.gaps[gap].owner else { continue };
            let group = &self.groups[id];
            let is_shut = group.shape.has_brackets() && !self.is_open[id];
            // Breaking the pattern before a `=` does not make room for the value.
            if group.atoms.end <= value_start
                || (is_shut && (gap != group.content().start || group.content().is_empty()))
            {
                continue;
            }
            let reluctance = match group.shape {
                Shape::Value { moves_whole } => {
                    value_start = gap;
                    let moves = moves_whole && !is_futile && self.fits(gap..group.atoms.end, indent);
                    group.reluctance.max(if moves { Reluctance::None } else { Reluctance::Some })
                }
                _ if self.is_open[id] => Reluctance::None,
                _ => group.reluctance,
            };
            let has_parts = group.shape.is_braces() || !group.points.is_empty();
            if is_futile && !(reluctance == Reluctance::None && has_parts) {
                continue;
            }
            let choice = Choice { group: id, gap, reluctance, hugger: id };
            best = Some(match best {
                Some(best) if reluctance > best.reluctance || id == best.group => best,
                Some(best) if reluctance == best.reluctance => {
                    match group.contains(&self.groups[best.hugger]) {
                        true if !self.is_open[id] && self.hugs(group, best, indent) => {
                            Choice { hugger: id, ..best }
                        }
                        true => choice,
                        false => best,
                    }
                }
                _ => choice,
            });
        }
        best
    }

    fn hugs(&self, group: &Group, inner: Choice, indent: usize) -> bool {
        let Group { shape, linked, .. } = self.groups[inner.group];
        let is_lone_block = shape.is_braces() && linked[0].is_none();
        if group.shape == Shape::MethodChain {
            return shape.is_stacked() && self.groups[inner.hugger].atoms.end + 1 >= group.atoms.end;
        }
        group.hugged == Some(inner.hugger) && (is_lone_block || !self.fits(group.content(), indent))
    }

    fn split(&mut self, Choice { group: id, gap, .. }: Choice, line_start: usize, indent: usize) {
        let group = &self.groups[id];
        let changes = if group.shape.has_brackets() && !self.is_open[id] {
            let is_row = group.fills_lines()
                || (!matches!(group.shape, Shape::Braces | Shape::Parameters)
                    && self.fits(group.content(), indent));
            let points = group.points.iter().copied().filter(|_| !is_row);
            points.map(Change::Break).chain([Change::Open(id)]).collect()
        } else if group.fills_lines() {
            vec![Change::Break(gap)]
        } else {
            let on_line = &group.points[group.points.partition_point(|&point| point <= line_start)..];
            on_line.iter().copied().take_while(|&point| !self.is_broken[point]).map(Change::Break).collect()
        };
        self.apply(changes);
    }

    /// Whether the atoms fit on one line below a line with this indentation.
    fn fits(&self, atoms: Range<usize>, indent: usize) -> bool {
        let (mut column, first) = (indent + INDENT, atoms.start);
        atoms.into_iter().all(|index| {
            let (columns, last_line) = self.atoms[index].columns();
            column += columns + if index == first { 0 } else { self.gaps[index].spaces };
            column <= self.width && last_line.is_none() && !self.is_broken[index]
        })
    }
}
