//! Opening and closing brackets, among which are `<>` and the bars of a closure, and the elements in them.

use super::elements::Element;
use super::{Finder, Frame};
use crate::format::INDENT;
use crate::format::groups::{Group, Position, Reluctance, Shape};
use crate::format::spacing::After;
use crate::token::Kind::{self, *};

pub(super) fn is_opener(kind: Kind) -> bool {
    matches!(kind, OpenParen | OpenBracket | OpenCaptures | OpenAttribute | OpenInnerAttribute)
        || matches!(kind, OpenBrace | OpenBody | OpenBlock | OpenCollection | OpenArms)
        || matches!(kind, OpenGenerics | OpenQualifier | ClosureBar)
}

impl Finder<'_> {
    pub(super) fn is_closed_by(&self, kind: Kind) -> bool {
        kind.is_closer() || kind == CloseAngle || (kind == ClosureBar && self.frame.opener == ClosureBar)
    }

    pub(super) fn open(&mut self, index: usize) {
        let (opener, is_applied) = (self.kind(index), self.after == After::Operand);
        let keyword = self.innermost_head().map(|head| self.kind(head));
        let is_declared = matches!(keyword, Some(Struct | Union | Enum));
        let head = if self.ends_head(index, is_declared) { self.end_head(index) } else { Option::None };
        let (shape, reluctance) = self.shape(index, keyword, is_applied);
        let group = self.add_group(shape, index, reluctance);
        let mut anchor = index;
        if let Some((start, earlier_body)) = head {
            anchor = start;
            let gap = &mut self.gaps[index];
            (gap.anchor, gap.indent, gap.body) = (start, 0, Some(group));
            if let Some(earlier) = earlier_body {
                self.groups[group].linked[0] = Some(earlier);
                self.groups[earlier].linked[1] = Some(group);
            }
        }
        let is_attribute = matches!(opener, OpenAttribute | OpenInnerAttribute);
        let frame = Frame {
            group,
            opener,
            anchor,
            indent: INDENT,
            is_subscript: opener == OpenBracket && is_applied,
            reluctance: match shape {
                Shape::Statements => Reluctance::None,
                _ if is_attribute => Reluctance::None,
                _ => self.groups[group].reluctance,
            },
            last_child: Option::None,
            element: Element::at(index),
        };
        self.outer_frames.push(std::mem::replace(&mut self.frame, frame));
        self.after = if shape.is_braces() { After::Word } else { After::Joint };
    }

    /// Whether the bracket is the body of the innermost head, and not that of a closure or the like within it.
    fn ends_head(&self, index: usize, is_declared: bool) -> bool {
        let is_bare = self.atoms[index].starts_trailing_closure
            || matches!(self.kind(index - 1), Loop | Unsafe | Coroutine | ClosureBar | LabelDefinition);
        match self.kind(index) {
            OpenBody => !is_bare,
            OpenArms => true,
            OpenBrace => is_declared,
            _ => false,
        }
    }

    fn shape(&self, index: usize, keyword: Option<Kind>, is_applied: bool) -> (Shape, Reluctance) {
        let around = &self.groups[self.frame.group];
        let is_in_enum = around.shape == Shape::Braces && self.kind(self.frame.anchor) == Enum;
        let is_import = around.shape == Shape::Imports || matches!(self.kind(index - 1), Use | PathSeparator);
        let shape = match self.kind(index) {
            OpenBody | OpenBlock => Shape::Statements,
            OpenArms => Shape::Members,
            OpenBrace if is_in_enum || matches!(keyword, Some(Struct | Union)) => Shape::Members,
            OpenBrace if is_import => Shape::Imports,
            OpenBrace | OpenCollection => Shape::Braces,
            OpenParen if is_applied && keyword == Some(Fn) => Shape::Parameters,
            OpenParen if is_applied || matches!(self.kind(index - 1), Dot | BuiltinMacro | Fn) => Shape::List,
            OpenParen => Shape::Parentheses,
            ClosureBar => return (Shape::Bars, Reluctance::Much),
            OpenBracket if !is_applied => Shape::List,
            _ => return (Shape::List, Reluctance::Much),
        };
        (shape, Reluctance::None)
    }

    /// Returns whether a space goes before the closer.
    pub(super) fn close(&mut self, index: usize) -> bool {
        self.end_element(index);
        let Frame { group: id, opener, anchor, last_child, .. } = self.frame;
        let gap = &mut self.gaps[index];
        (gap.anchor, gap.indent, gap.position) = (anchor, 0, Position::Last);
        gap.owner = (opener != ClosureBar).then_some(id);
        let hugged = last_child.filter(|&child| self.may_hug(id, child, index));
        // The members of a small impl may share a line, as the fields of a struct may.
        let is_impl = self.kind(anchor) == Impl;
        let group = &mut self.groups[id];
        (group.atoms.end, group.hugged) = (index + 1, hugged);
        match group.shape {
            Shape::Statements => group.is_forced |= !group.points.is_empty() && !is_impl,
            Shape::Parentheses if group.points.is_empty() => {
                group.reluctance = group.reluctance.max(Reluctance::Some)
            }
            Shape::Parentheses => group.shape = Shape::List,
            _ => {}
        }
        let (start, is_padded) = (group.atoms.start, group.shape.is_braces() && !group.content().is_empty());
        if let Some(outer) = self.outer_frames.pop() {
            self.frame = Frame { last_child: Some(id), ..outer };
        }
        let is_prefix = matches!(opener, OpenAttribute | OpenCaptures | ClosureBar)
            || (opener == OpenGenerics && self.kind(start - 1) == Impl);
        self.after = if is_prefix { After::Word } else { After::Operand };
        self.after_brackets(opener, start, index);
        is_padded
    }

    fn may_hug(&self, parent: usize, child: usize, closer: usize) -> bool {
        let mut nest = std::iter::successors(Some(&self.groups[child]), |it| Some(&self.groups[it.hugged?]));
        let is_block = |it: &Group| it.shape.is_braces() && it.linked[0].is_none();
        let (parent, child) = (&self.groups[parent], &self.groups[child]);
        matches!(parent.shape, Shape::List | Shape::Parentheses)
            && child.atoms.end == closer
            && (parent.points.is_empty() || nest.any(is_block))
    }

    pub(super) fn starts_element(&self, index: usize) -> bool {
        let group = &self.groups[self.frame.group];
        let is_separated = match self.kind(index - 1) {
            Terminator | Semicolon => true,
            // In a body, it is in a `where` or a `using`.
            Comma => group.shape != Shape::Statements,
            _ => self.atoms[index].follows_end,
        };
        // An empty statement stays with the one before.
        index == group.atoms.start + 1 || (is_separated && self.kind(index) != Semicolon)
    }

    pub(super) fn start_element(&mut self, index: usize) {
        self.end_element(index);
        let Frame { group, anchor, indent, .. } = self.frame;
        let position = if index == self.groups[group].atoms.start + 1 {
            if self.groups[group].shape.has_brackets() {
                self.gaps[index].owner = Some(group);
                self.gaps[index].is_kept |= self.atoms[index].follows_break();
            }
            Position::First
        } else {
            let is_after_comma = self.kind(index - 1) == Comma;
            self.add_point(group, index, index - usize::from(is_after_comma));
            self.after = After::Word;
            Position::BetweenElements
        };
        let gap = &mut self.gaps[index];
        (gap.anchor, gap.indent, gap.position) = (anchor, indent, position);
        self.frame.element = Element::at(index);
    }
}
