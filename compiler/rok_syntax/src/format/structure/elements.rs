//! The groups within one statement, argument or the like: operators, method chains, clauses and values.

use super::Finder;
use super::brackets::is_opener;
use crate::format::INDENT;
use crate::format::groups::{Reluctance, Shape};
use crate::format::spacing::After;
use crate::token::Kind::{self, *};

/// The loosest comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Precedence {
    Attribute,
    Value,
    Clause,
    Commas,
    Infix(u8),
    MethodChain,
}

fn infix_precedence(kind: Kind) -> Option<Precedence> {
    Some(Precedence::Infix(match kind {
        Coalesce => 0,
        OrOperator => 1,
        AndOperator => 2,
        ComparisonOperator => 3,
        Bar | TypeBar | BitOrOperator => 4,
        BitAndOperator => 5,
        Plus | Minus | SumOperator => 6,
        Star | ProductOperator => 7,
        ComposeOperator => 8,
        ShiftOperator | ExtensionOperator => 9,
        As | Is => 10,
        _ => return Option::None,
    }))
}

/// What has begun in an element, and not yet ended.
enum Unfinished {
    Group(usize, Precedence),
    /// A keyword such as `if`, which a body ends, with the body before its `else` or `catch`.
    Head {
        keyword: usize,
        earlier_body: Option<usize>,
    },
    /// `try`, a jump or a closure, which takes all the operators to its right.
    Prefix,
}

pub(super) struct Element {
    pub start: usize,
    /// The least reluctance of the groups from here on.
    pub reluctance: Reluctance,
    operand_start: usize,
    operand_has_call: bool,
    unfinished: Vec<Unfinished>,
    /// The keywords of the heads among `unfinished`.
    heads: Vec<usize>,
    /// The group that may break before the next atom.
    breaks_next: Option<usize>,
}

impl Element {
    pub fn at(start: usize) -> Self {
        Element {
            start,
            reluctance: Reluctance::None,
            operand_start: start,
            operand_has_call: false,
            unfinished: vec![],
            heads: vec![],
            breaks_next: Option::None,
        }
    }

    fn start_operand(&mut self, index: usize) {
        (self.operand_start, self.operand_has_call) = (index, false);
    }
}

impl Finder<'_> {
    /// Takes any atom but a closer.
    pub(super) fn within_element(&mut self, index: usize) {
        let kind = self.kind(index);
        if let Some(group) = self.frame.element.breaks_next.take() {
            let follows_attribute = self.kind(index - 1) == CloseBracket;
            self.add_continuation(group, index, if follows_attribute { index } else { index - 1 });
            if follows_attribute {
                // After an attribute, the element starts anew.
                self.gaps[index].indent = 0;
                self.frame.element.start = index;
                self.frame.element.start_operand(index);
            }
        }
        if is_opener(kind) {
            return self.open(index);
        }
        match kind {
            Dot | QuestionDot => self.member(index),
            Equals | CompoundAssignment | FatArrow => self.value(index),
            Colon | In | DotDot | DotDotEquals => {
                self.finish_tighter_than(Precedence::Commas, index);
                self.frame.element.start_operand(index + 1);
            }
            Comma if self.groups[self.frame.group].shape == Shape::Statements => {
                let group = self.join(Precedence::Commas, Shape::Operators, Reluctance::None, index);
                self.frame.element.breaks_next = Some(group);
                self.frame.element.start_operand(index + 1);
            }
            Minus | Star if self.after != After::Operand => {}
            _ if let Some(precedence) = infix_precedence(kind) => self.infix(precedence, index),
            _ => self.keyword(index),
        }
        let is_in_slice = kind == Colon && self.frame.is_subscript;
        self.after = if is_in_slice { After::Joint } else { self.after.then(kind) };
    }

    fn keyword(&mut self, index: usize) {
        let innermost = self.innermost_head().map(|head| self.kind(head));
        let earlier_body = |keyword: usize| {
            let is_before = |&body: &usize| self.groups[body].atoms.end == keyword;
            self.frame.last_child.filter(is_before)
        };
        match self.kind(index) {
            If if self.kind(index - 1) == Else => self.start_head(index, earlier_body(index - 1)),
            If if self.after == After::Operand => self.clause(index, Reluctance::None),
            For if innermost == Some(Impl) => {
                self.clause(index, Reluctance::Some);
                self.frame.element.reluctance = Reluctance::Much;
            }
            Fn if self.kind(index + 1) != Identifier => {}
            If | While | For | Match | Using | Fn | Impl | Trait | Mod | Struct | Union | Enum => {
                self.start_head(index, Option::None)
            }
            Else => {
                let earlier = earlier_body(index);
                (self.gaps[index].anchor, self.gaps[index].indent) = (index - 1, 0);
                if let Some(body) = earlier {
                    self.groups[body].is_forced |= self.atoms[index].follows_break();
                }
                if self.kind(index + 1) != If {
                    self.start_head(index, earlier);
                }
            }
            LetElse | Catch | Finally => {
                let is_handler = |&body: &usize| {
                    let gap = self.gaps[self.groups[body].atoms.start];
                    gap.body.is_some() && self.kind(gap.anchor) == Catch
                };
                let earlier = earlier_body(index).filter(is_handler);
                // The clause leaves out its body, which breaks first.
                self.clause(index, Reluctance::None);
                self.finish_innermost(index + 1);
                self.keep_value_in_place();
                self.start_head(index, earlier);
                self.frame.element.reluctance = Reluctance::Much;
            }
            Arrow | Throws | Rethrows => {
                self.clause(index, Reluctance::Some);
                self.frame.element.reluctance = Reluctance::Much;
            }
            Where => self.where_clause(index),
            Try | Return | Break | Throw | Yield => self.start_prefix(index),
            _ => {}
        }
    }

    /// Takes note of the brackets from `start` to `end`, which have just been closed.
    pub(super) fn after_brackets(&mut self, opener: Kind, start: usize, end: usize) {
        match opener {
            OpenAttribute => {
                let group = self.join(Precedence::Attribute, Shape::Operators, Reluctance::None, start);
                self.frame.element.breaks_next = Some(group);
            }
            ClosureBar if matches!(self.kind(end + 1), Arrow | Throws | Rethrows) => {
                self.start_head(start, Option::None)
            }
            ClosureBar if self.kind(end + 1) != OpenBody => self.start_prefix(start),
            OpenParen | OpenBody => self.frame.element.operand_has_call = true,
            _ => {}
        }
    }

    fn infix(&mut self, precedence: Precedence, index: usize) {
        let is_cast = matches!(self.kind(index), As | Is);
        let reluctance = if is_cast { Reluctance::Much } else { Reluctance::None };
        let group = self.join(precedence, Shape::Operators, reluctance, index);
        // A line break after a block would end the arm of a `match`.
        if self.kind(index - 1) == CloseBrace && self.is_in_arm_body() {
            self.frame.element.breaks_next = Some(group);
        } else {
            self.add_continuation(group, index, index + 1);
        }
        self.frame.element.start_operand(index + 1);
    }

    fn is_in_arm_body(&self) -> bool {
        let is_value = |it: &Unfinished| matches!(it, Unfinished::Group(_, Precedence::Value));
        self.frame.opener == OpenArms && self.frame.element.unfinished.iter().take(2).any(is_value)
    }

    /// A chain breaks before each call but its first. Any other `.` is a last resort.
    fn member(&mut self, index: usize) {
        let is_call = matches!(self.kind(index + 2), OpenParen | PathSeparator)
            || self.atoms.get(index + 2).is_some_and(|atom| atom.starts_trailing_closure);
        let group = if is_call && self.frame.element.operand_has_call {
            self.join(Precedence::MethodChain, Shape::MethodChain, Reluctance::None, index)
        } else {
            let group = self.add_group(Shape::Operators, self.frame.element.operand_start, Reluctance::Much);
            self.groups[group].atoms.end = index + 1;
            group
        };
        self.add_continuation(group, index, index + 1);
    }

    fn value(&mut self, index: usize) {
        if self.kind(index) == FatArrow {
            while !self.is_innermost(Precedence::Attribute) && self.finish_innermost(index).is_some() {}
            self.frame.element.operand_start = self.frame.element.start;
        }
        self.frame.element.reluctance = Reluctance::None;
        let next = self.kind(index + 1);
        let is_block =
            (is_opener(next) && next != OpenParen) || matches!(next, Match | Unsafe | Loop | Coroutine);
        let moves_whole = !is_block && self.groups[self.frame.group].shape.is_stacked();
        let group = self.begin(Precedence::Value, Shape::Value { moves_whole }, Reluctance::None, index);
        self.frame.element.breaks_next = Some(group);
        self.frame.element.start_operand(index + 1);
    }

    /// A value with an `else` or a `catch` is better shortened by breaking that body.
    fn keep_value_in_place(&mut self) {
        for unfinished in self.frame.element.unfinished.iter().take(2) {
            if let &Unfinished::Group(group, Precedence::Value) = unfinished {
                self.groups[group].shape = Shape::Value { moves_whole: false };
            }
        }
    }

    fn clause(&mut self, index: usize, reluctance: Reluctance) {
        self.frame.element.reluctance = Reluctance::None;
        let group = self.begin(Precedence::Clause, Shape::Operators, reluctance, index);
        self.add_continuation(group, index, index);
        self.frame.element.start_operand(index);
    }

    /// A `where` that is alone on its line stands out, and its bounds are indented.
    fn where_clause(&mut self, index: usize) {
        self.clause(index, Reluctance::None);
        if self.atoms[index + 1].follows_break() {
            (self.gaps[index].indent, self.gaps[index].is_kept) = (0, true);
        }
        let bounds = self.begin(Precedence::Commas, Shape::Operators, Reluctance::None, index);
        if self.atoms[index + 1].follows_break() {
            self.frame.element.breaks_next = Some(bounds);
        }
    }

    fn add_continuation(&mut self, group: usize, index: usize, other: usize) {
        // The last bound of a `where` may have a comma.
        if matches!(self.kind(index), OpenBody | OpenBrace | Terminator) {
            return;
        }
        self.add_point(group, index, other);
        (self.gaps[index].anchor, self.gaps[index].indent) = (self.groups[group].atoms.start, INDENT);
    }

    /// The unfinished group of this precedence, which is begun if there is none.
    fn join(&mut self, precedence: Precedence, shape: Shape, reluctance: Reluctance, index: usize) -> usize {
        self.finish_tighter_than(precedence, index);
        match self.frame.element.unfinished.last() {
            Some(&Unfinished::Group(group, innermost)) if innermost == precedence => group,
            _ => self.begin(precedence, shape, reluctance, index),
        }
    }

    /// Begins a group whose first operand ends before `index`.
    fn begin(&mut self, precedence: Precedence, shape: Shape, reluctance: Reluctance, index: usize) -> usize {
        self.finish_tighter_than(precedence, index);
        if self.is_innermost(precedence) {
            self.finish_innermost(index);
        }
        let group = self.add_group(shape, self.frame.element.operand_start, reluctance);
        self.frame.element.unfinished.push(Unfinished::Group(group, precedence));
        group
    }

    fn is_innermost(&self, precedence: Precedence) -> bool {
        matches!(self.frame.element.unfinished.last(), Some(&Unfinished::Group(_, it)) if it == precedence)
    }

    fn finish_tighter_than(&mut self, precedence: Precedence, end: usize) {
        while matches!(self.frame.element.unfinished.last(), Some(&Unfinished::Group(_, it)) if it > precedence)
        {
            self.finish_innermost(end);
        }
    }

    /// What is finished becomes the operand.
    fn finish_innermost(&mut self, end: usize) -> Option<Unfinished> {
        let element = &mut self.frame.element;
        let finished = element.unfinished.pop()?;
        match finished {
            Unfinished::Group(group, _) => {
                self.groups[group].atoms.end = end;
                element.operand_start = self.groups[group].atoms.start;
            }
            Unfinished::Head { keyword, .. } => {
                element.heads.pop();
                element.start_operand(keyword);
            }
            Unfinished::Prefix => {}
        }
        Some(finished)
    }

    pub(super) fn end_element(&mut self, end: usize) {
        while self.finish_innermost(end).is_some() {}
    }

    fn start_prefix(&mut self, index: usize) {
        self.frame.element.unfinished.push(Unfinished::Prefix);
        self.frame.element.start_operand(index);
    }

    fn start_head(&mut self, keyword: usize, earlier_body: Option<usize>) {
        self.frame.element.unfinished.push(Unfinished::Head { keyword, earlier_body });
        self.frame.element.heads.push(keyword);
        self.frame.element.start_operand(keyword);
    }

    pub(super) fn innermost_head(&self) -> Option<usize> {
        self.frame.element.heads.last().copied()
    }

    /// Ends the innermost head at its body, and gives its keyword and the body that it is linked to.
    pub(super) fn end_head(&mut self, body: usize) -> Option<(usize, Option<usize>)> {
        self.innermost_head()?;
        self.frame.element.reluctance = Reluctance::None;
        loop {
            if let Unfinished::Head { keyword, earlier_body } = self.finish_innermost(body)? {
                return Some((keyword, earlier_body));
            }
        }
    }
}
