//! Expressions.

use rok_diagnostics::Span;

use super::{
    Attribute, BinaryOp, Block, FormatPart, GenericArgument, Literal, Name, Path, Pattern, Throws, Type,
    UnaryOp,
};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ExprKind {
    Literal(Literal),
    FormatString(Vec<FormatPart>),
    /// `cfg!(..)`, `include_str!(..)` or `include_bytes!(..)`, whose arguments are those of an attribute.
    BuiltinMacro(Box<Attribute>),
    /// `self` is a path too.
    Path(Path),
    /// `_`, which has a meaning only as the target of `=`.
    Underscore,
    Paren(Box<Expr>),
    Tuple(Vec<Expr>),
    List(Vec<Expr>),
    /// `[value; count]`
    Repeat {
        value: Box<Expr>,
        count: Box<Expr>,
    },
    /// `{k: v}`. `{}` is an empty block, except as the value of an [`ArgumentLabel::Assigned`].
    Dict(Vec<(Expr, Expr)>),
    /// `{a, b}` or `{a,}`
    Set(Vec<Expr>),
    Struct(Box<StructLiteral>),

    Unary {
        op: UnaryOp,
        operand: Box<Expr>,
    },
    Binary {
        op: Operator,
        left: Box<Expr>,
        right: Box<Expr>,
    },
    /// `op` is that of a compound assignment. The parser does not check that `target` is a place.
    Assign {
        op: Option<Operator>,
        target: Box<Expr>,
        value: Box<Expr>,
    },
    Range {
        start: Option<Box<Expr>>,
        end: Option<Box<Expr>>,
        inclusive: bool,
    },
    Cast {
        value: Box<Expr>,
        ty: Box<Type>,
    },
    /// `ty` may be the path of an enum variant.
    Is {
        value: Box<Expr>,
        ty: Box<Type>,
    },

    /// `optional` is true for `?.`, whose chain ends at the enclosing non-postfix node or `Paren`.
    Field {
        base: Box<Expr>,
        field: Field,
        optional: bool,
    },
    /// A trailing closure is the last argument.
    Call {
        callee: Box<Expr>,
        arguments: Vec<Argument>,
    },
    /// `callee.(arguments)`
    BroadcastCall {
        callee: Box<Expr>,
        arguments: Vec<Argument>,
    },
    MethodCall(Box<MethodCall>),
    /// `base[i]`, `base[i, j]` or `base[a..b]`.
    Index {
        base: Box<Expr>,
        indices: Vec<Expr>,
    },
    /// `base[start:end:step]`
    Slice {
        base: Box<Expr>,
        start: Option<Box<Expr>>,
        end: Option<Box<Expr>>,
        step: Option<Box<Expr>>,
    },
    /// Postfix `?`.
    Propagate(Box<Expr>),
    Closure(Box<Closure>),

    Block {
        label: Option<Name>,
        block: Block,
    },
    Unsafe(Block),
    /// `yield { .. }`, `async { .. }` or `async yield { .. }`.
    Coroutine {
        kind: Coroutine,
        block: Block,
    },
    If(Box<If>),
    Match {
        scrutinee: Box<Expr>,
        arms: Vec<Arm>,
    },
    Loop(Box<Loop>),
    Using {
        bindings: Vec<UsingBinding>,
        body: Block,
    },
    /// `try for ..` is a `Try` whose operand is the loop.
    Try {
        kind: TryKind,
        operand: Box<Expr>,
    },
    /// All the `catch` clauses and the `finally` that follow one expression.
    Catch {
        operand: Box<Expr>,
        clauses: Vec<CatchClause>,
        finally: Option<Box<Block>>,
    },

    Break {
        label: Option<Name>,
        value: Option<Box<Expr>>,
    },
    Continue {
        label: Option<Name>,
    },
    Return(Option<Box<Expr>>),
    Throw(Box<Expr>),
    Yield(Option<Box<Expr>>),
    Await(Box<Expr>),
    Error,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Operator {
    pub kind: BinaryOp,
    /// Written with a leading dot, as in `.+`.
    pub broadcast: bool,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Field {
    Named(Name),
    Position { index: u32, span: Span },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StructLiteral {
    pub path: Path,
    pub fields: Vec<FieldValue>,
    /// `..base`
    pub base: Option<Expr>,
}

/// The shorthand `x` is stored as `x: x`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FieldValue {
    pub attributes: Vec<Attribute>,
    pub name: Name,
    pub value: Expr,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MethodCall {
    pub receiver: Expr,
    /// Written with `?.`.
    pub optional: bool,
    pub name: Name,
    pub generic_arguments: Vec<GenericArgument>,
    pub arguments: Vec<Argument>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Argument {
    pub label: ArgumentLabel,
    pub mode: ArgumentMode,
    pub value: Expr,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ArgumentLabel {
    Positional,
    /// `name: value`
    Named(Name),
    /// `attributes = { .. }` or `regions = [..]`. The parser allows no other name.
    Assigned(Name),
    /// A closure written after the parentheses. It fills the last parameter.
    Trailing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ArgumentMode {
    Value,
    Ref,
    /// `..values`
    Spread,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Coroutine {
    /// `yield`
    Generator,
    /// `async`
    Future,
    /// `async yield`
    Stream,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Closure {
    pub coroutine: Option<Coroutine>,
    pub captures: Vec<Capture>,
    pub parameters: Vec<ClosureParameter>,
    pub throws: Option<Throws>,
    pub result: Option<Type>,
    pub body: Expr,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Capture {
    pub by_ref: bool,
    pub name: Name,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ClosureParameter {
    /// A name, `_` or a tuple of them.
    pub pattern: Pattern,
    pub ty: Option<Type>,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Condition {
    Test(Expr),
    /// `let pattern = value`. In `let v: T = ..` the pattern is a `Typed` one.
    Let {
        pattern: Pattern,
        value: Expr,
    },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct If {
    pub condition: Condition,
    pub then: Block,
    /// A `Block` or another `If`.
    pub otherwise: Option<Expr>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Arm {
    pub attributes: Vec<Attribute>,
    pub pattern: Pattern,
    pub guard: Option<Expr>,
    pub body: Expr,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Loop {
    pub label: Option<Name>,
    pub kind: LoopKind,
    pub body: Block,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum LoopKind {
    Forever,
    While(Condition),
    For { mode: ForMode, pattern: Pattern, iterable: Expr },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ForMode {
    Value,
    /// `for ref x in xs`, whose pattern is one name.
    Ref,
    Await,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UsingBinding {
    pub pattern: Pattern,
    pub value: Expr,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TryKind {
    /// `try`
    Propagate,
    /// `try?`
    Optional,
    /// `try!`
    Panic,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CatchClause {
    /// `catch { .. }` is stored as `catch _ { .. }`.
    pub pattern: Pattern,
    pub body: Block,
    pub span: Span,
}
