//! The gaps between atoms, and the groups of gaps that break together.

use std::ops::Range;

/// Gap `i` is the one before atom `i`. Group 0 is the file.
pub(super) struct Structure {
    pub gaps: Vec<Gap>,
    pub groups: Vec<Group>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Gap {
    /// What stands here while there is no break.
    pub spaces: usize,
    /// A line that starts here is indented by `indent` more than the line of the atom `anchor`.
    pub anchor: usize,
    pub indent: usize,
    /// The group that may break here.
    pub owner: Option<usize>,
    /// The innermost brackets around it.
    pub brackets: usize,
    pub position: Position,
    /// Whether it breaks whatever the width.
    pub is_kept: bool,
    /// Whether it is within text whose syntax we do not know.
    pub is_verbatim: bool,
    /// The body that starts after it, if that has a head such as `if a`. The head starts at `anchor`.
    pub body: Option<usize>,
}

/// Where a gap is within its brackets.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Position {
    First,
    BetweenElements,
    #[default]
    WithinElement,
    Last,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Shape {
    Statements,
    /// The arms of a `match`, or the fields of a type.
    Members,
    /// A struct literal or pattern, a `Dict`, a `Set`, or the variants of an enum.
    Braces,
    Imports,
    Parameters,
    /// Any other brackets with elements.
    List,
    /// Those around one operand.
    Parentheses,
    /// The parameters of a closure. No line breaks just inside their bars.
    Bars,
    /// The operators of one precedence in an expression, or a clause such as `where`.
    Operators,
    MethodChain,
    /// What follows a `=` or a `=>`. Some values read best when they move to the next line whole.
    Value {
        moves_whole: bool,
    },
}

/// How late a group is broken, among those that could shorten a line.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Reluctance {
    None,
    Some,
    Much,
}

pub(super) struct Group {
    pub shape: Shape,
    /// Its brackets are among them.
    pub atoms: Range<usize>,
    /// Its gaps, in order, but for those just inside its brackets.
    pub points: Vec<usize>,
    pub reluctance: Reluctance,
    /// The innermost brackets around it.
    pub parent: usize,
    /// The brackets that end its last element, if they may break while it does not: `f(|x| {` .. `})`.
    pub hugged: Option<usize>,
    /// The bodies before and after it in a chain of `else` or `catch`, which break with it.
    pub linked: [Option<usize>; 2],
    /// Whether it must be broken, whatever the width.
    pub is_forced: bool,
}

impl Shape {
    pub fn has_brackets(self) -> bool {
        !matches!(self, Shape::Bars | Shape::Operators | Shape::MethodChain | Shape::Value { .. })
    }

    /// Such brackets have spaces inside, and hold a line break only if they are broken themselves.
    pub fn is_braces(self) -> bool {
        matches!(self, Shape::Statements | Shape::Members | Shape::Braces)
    }

    /// Whether, once broken, it has a line for each element. Others keep the author's rows.
    pub fn is_stacked(self) -> bool {
        matches!(self, Shape::Statements | Shape::Members)
    }
}

impl Group {
    /// The atoms between its brackets.
    pub fn content(&self) -> Range<usize> {
        self.atoms.start + 1..self.atoms.end - 1
    }

    pub fn contains(&self, other: &Group) -> bool {
        self.atoms.start <= other.atoms.start && other.atoms.end <= self.atoms.end
    }

    /// Whether its elements are many and small, and so go as many to a line as fit.
    pub fn fills_lines(&self) -> bool {
        const MANY: usize = 8;
        const ATOMS_OF_SMALL_ELEMENT: usize = 3;
        let elements = self.points.len() + 1;
        let is_small = self.atoms.len() <= ATOMS_OF_SMALL_ELEMENT * elements + 2;
        matches!(self.shape, Shape::Imports | Shape::Bars) || (elements >= MANY && is_small)
    }
}
