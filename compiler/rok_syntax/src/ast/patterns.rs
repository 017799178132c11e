//! Patterns.

use rok_diagnostics::Span;

use super::{Expr, Name, Path, Type};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pattern {
    pub kind: PatternKind,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum PatternKind {
    Wildcard,
    /// A binding, or an imported variant, a unit struct, a constant or a type.
    Name(Name),
    /// Any longer path: a variant, a constant or a type, as in `List<i32>`.
    Path(Path),
    /// A literal expression, or a negated number.
    Literal(Box<Expr>),
    /// Each bound is a literal, a negated number or a path. At least one is present.
    Range {
        start: Option<Box<Expr>>,
        end: Option<Box<Expr>>,
        inclusive: bool,
    },
    /// `n: i32`, `_: T` or `(a, b): (i32, str)`. The annotation of a `let` is not one of these.
    Typed {
        pattern: Box<Pattern>,
        ty: Box<Type>,
    },
    /// `name @ pattern`
    At {
        name: Name,
        pattern: Box<Pattern>,
    },
    Paren(Box<Pattern>),
    Tuple(Vec<Pattern>),
    TupleStruct {
        path: Path,
        elements: Vec<Pattern>,
    },
    Struct {
        path: Path,
        fields: Vec<FieldPattern>,
        has_rest: bool,
    },
    /// `..` or `..name`. The parser allows it only as an element of `Tuple` or `TupleStruct`, and only once.
    Rest(Option<Name>),
    Or(Vec<Pattern>),
    Error,
}

/// The shorthand `x` is stored as `x: x`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FieldPattern {
    pub name: Name,
    pub pattern: Pattern,
    pub span: Span,
}
