//! Bodies of functions and constants, with locals, labels and paths resolved.

use la_arena::{Arena, Idx};
pub use rok_syntax::ast::Coroutine;

use crate::{BinaryOp, GenericArgs, Name, Path, Primitive, Site, Throws, TypeRef, UnaryOp};

pub type ExprId = Idx<Expr>;
pub type PatternId = Idx<Pattern>;
pub type LocalId = Idx<Local>;

/// Names a loop or a labelled block within one body.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct LabelId(pub u32);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Body {
    pub exprs: Arena<Expr>,
    pub patterns: Arena<Pattern>,
    pub locals: Arena<Local>,
    pub params: Vec<LocalId>,
    pub value: ExprId,
    /// Whether lowering or parsing reported an error within it.
    pub has_errors: bool,
}

impl Body {
    /// Whether the expression is only numbers with no suffix, and operators.
    pub fn is_of_literals(&self, expr: ExprId) -> bool {
        match self.exprs[expr].kind {
            ExprKind::Literal(
                Literal::Integer { suffix: None, .. }
                | Literal::Wide(_)
                | Literal::Float { suffix: None, .. },
            ) => true,
            ExprKind::Unary(_, operand) => self.is_of_literals(operand),
            ExprKind::Binary(_, left, right) => self.is_of_literals(right) && self.is_of_literals(left),
            _ => false,
        }
    }
}

/// A variable. The alternatives of an or-pattern bind the same ones.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Local {
    pub name: Name,
    pub site: Site,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Expr {
    pub kind: ExprKind,
    pub site: Site,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Literal {
    /// A `-` written directly before the literal is part of it.
    Integer {
        value: i128,
        suffix: Option<Primitive>,
    },
    /// The digits of an integer that only `int` holds, perhaps after a radix prefix. It is never a pattern.
    Wide(Name),
    /// Text that Rust's `parse` takes, kept so that an `f32` is rounded once.
    Float {
        text: Name,
        suffix: Option<Primitive>,
    },
    Bool(bool),
    Char(char),
    Str(Name),
    None,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ExprKind {
    Literal(Literal),
    Format(Vec<FormatPart>),
    Local(LocalId),
    Path(Path),
    /// Elements may be [`ExprKind::Spread`], here and in `List` and `Set`.
    Tuple(Vec<ExprId>),
    /// `[a, b]`: a `List`, or an array where one is expected.
    List(Vec<ExprId>),
    /// `b"..."`
    Bytes(Vec<u8>),
    Repeat {
        element: ExprId,
        length: TypeRef,
    },
    /// `{k: v}`, and `{}` where the parser took it for a collection.
    Dict(Vec<(ExprId, ExprId)>),
    Set(Vec<ExprId>),
    /// A literal with several meanings, which share their operands. That of the language comes first.
    Choices(Vec<Choice>),
    Struct {
        path: Path,
        fields: Vec<FieldInit>,
        base: Option<ExprId>,
    },
    /// `..value` as an argument or an element.
    Spread(ExprId),
    Range {
        start: Option<ExprId>,
        end: Option<ExprId>,
        is_inclusive: bool,
    },

    Unary(UnaryOp, ExprId),
    Binary(BinaryOp, ExprId, ExprId),
    /// `a .+ b`
    Broadcast(BinaryOp, ExprId, ExprId),
    /// `f.(a, b)`
    BroadcastCall {
        callee: ExprId,
        args: Vec<ExprId>,
    },
    /// `_ = value` is a `let` with a wildcard, not an assignment.
    Assign {
        place: ExprId,
        op: Option<BinaryOp>,
        value: ExprId,
    },
    Cast(ExprId, TypeRef),
    /// The type may turn out to be a path to a variant.
    Is(ExprId, TypeRef),

    Field {
        base: ExprId,
        name: Name,
        name_site: Site,
    },
    /// `a[i, j]` has a tuple for its index.
    Index {
        base: ExprId,
        index: ExprId,
    },
    Slice {
        base: ExprId,
        start: Option<ExprId>,
        end: Option<ExprId>,
        step: Option<ExprId>,
    },
    /// A trailing closure is the last argument.
    Call {
        callee: ExprId,
        args: Vec<Argument>,
    },
    MethodCall {
        receiver: ExprId,
        name: Name,
        name_site: Site,
        generic_args: GenericArgs,
        args: Vec<Argument>,
    },
    Closure(Closure),

    /// A whole postfix chain with at least one `?.` in it. It ends at a parenthesis.
    OptionalChain(ExprId),
    /// The `x?` of `x?.member`: leaves the nearest [`ExprKind::OptionalChain`] if `x` is `none`.
    ChainLink(ExprId),
    Coalesce(ExprId, ExprId),
    /// Postfix `?`.
    ReturnNone(ExprId),

    Block(Block),
    /// The condition, or a term of its `&&` chain, may be an [`ExprKind::Let`]. So may a `while`'s.
    If {
        condition: ExprId,
        then: ExprId,
        otherwise: Option<ExprId>,
    },
    /// `let pattern: T = value` has a [`PatternKind::Typed`] pattern.
    Let {
        pattern: PatternId,
        value: ExprId,
    },
    Match {
        scrutinee: ExprId,
        arms: Vec<Arm>,
    },
    Loop {
        label: LabelId,
        body: ExprId,
    },
    While {
        label: LabelId,
        condition: ExprId,
        body: ExprId,
    },
    For {
        label: LabelId,
        pattern: PatternId,
        is_ref: bool,
        is_await: bool,
        iterable: ExprId,
        body: ExprId,
    },
    Break {
        target: LabelId,
        value: Option<ExprId>,
    },
    Continue {
        target: LabelId,
    },
    Return(Option<ExprId>),

    Throw(ExprId),
    Try(TryKind, ExprId),
    /// `catch { .. }` has a wildcard pattern, and no arm has a guard.
    Catch {
        body: ExprId,
        arms: Vec<Arm>,
        finally: Option<ExprId>,
    },
    /// Several resources are nested.
    Using {
        pattern: PatternId,
        resource: ExprId,
        body: ExprId,
    },

    /// `yield { .. }` or `async { .. }`. The body of such a function is not wrapped in one, that of a closure is.
    Coroutine(Coroutine, ExprId),
    Await(ExprId),
    Yield(Option<ExprId>),
    /// Already reported.
    Error,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TryKind {
    Propagate,
    /// `try?`
    OrNone,
    /// `try!`
    OrPanic,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Block {
    pub label: Option<LabelId>,
    pub is_unsafe: bool,
    pub statements: Vec<Statement>,
    pub tail: Option<ExprId>,
}

impl Block {
    /// Whether it is `{}`, which may turn out to be an empty collection.
    pub fn is_empty_braces(&self) -> bool {
        self.statements.is_empty() && self.tail.is_none() && self.label.is_none() && !self.is_unsafe
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Statement {
    Let {
        pattern: PatternId,
        ty: Option<TypeRef>,
        value: ExprId,
        otherwise: Option<ExprId>,
    },
    Expr(ExprId),
    /// A block-like expression with no `;`, whose type must be `()`.
    Bare(ExprId),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FieldInit {
    pub name: Name,
    pub name_site: Site,
    pub value: ExprId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Choice {
    /// The function with `#[literal]` that `value` calls.
    pub handler: Option<crate::DefId>,
    pub priority: i32,
    pub value: ExprId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Argument {
    /// `name: value`, and also the `attributes = ..` and `regions = ..` of `__mlir_op`.
    pub name: Option<(Name, Site)>,
    pub is_ref: bool,
    pub is_trailing: bool,
    pub value: ExprId,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Closure {
    /// The variables marked `ref` in the capture list. Captured variables keep their ids in the body.
    pub ref_captures: Vec<(LocalId, Site)>,
    pub params: Vec<(PatternId, Option<TypeRef>)>,
    pub result: Option<TypeRef>,
    /// `Throws::Nothing` if no clause is written.
    pub throws: Throws,
    pub body: ExprId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Arm {
    pub pattern: PatternId,
    pub guard: Option<ExprId>,
    pub body: ExprId,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FormatPart {
    Text(Name),
    Hole { value: ExprId, spec: Option<FormatSpec> },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FormatSpec {
    Static(StaticSpec),
    /// `text` is a [`ExprKind::Format`]. `kind` is the type letter, where the spec ends with a literal one.
    Dynamic {
        text: ExprId,
        kind: Option<char>,
    },
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct StaticSpec {
    pub fill: Option<char>,
    pub align: Option<char>,
    pub sign: Option<char>,
    pub is_alternate: bool,
    pub is_zero_padded: bool,
    pub width: Option<u32>,
    pub precision: Option<u32>,
    pub kind: Option<char>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pattern {
    pub kind: PatternKind,
    pub site: Site,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum PatternKind {
    Wildcard,
    /// `name`, or `name @ inner`.
    Binding {
        local: LocalId,
        inner: Option<PatternId>,
    },
    /// A bare name that is also the name of a type. It tests for that type where the scrutinee is a sum or
    /// an `any`, and binds elsewhere. It is exempt from the rule that alternatives bind the same names.
    TypeOrBinding {
        ty: TypeRef,
        local: LocalId,
    },
    /// `name: T`, `_: T`, and `pattern: T` in `if let` and `while let`.
    Typed {
        inner: PatternId,
        ty: TypeRef,
    },
    Literal(Literal),
    Range {
        start: Literal,
        end: Literal,
        is_inclusive: bool,
    },
    Tuple(Positional),
    /// A unit variant, a unit struct, a constant, or a type.
    Path(Path),
    TupleStruct(Path, Positional),
    Struct {
        path: Path,
        fields: Vec<FieldPattern>,
        has_rest: bool,
    },
    Or(Vec<PatternId>),
    /// A pattern whose error is already reported. The variables in it are still in scope.
    Error,
}

impl PatternKind {
    /// The variable, if the pattern is a name and nothing else.
    pub fn as_name(&self) -> Option<LocalId> {
        match *self {
            PatternKind::Binding { local, inner: None } | PatternKind::TypeOrBinding { local, .. } => {
                Some(local)
            }
            _ => None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Positional {
    pub elements: Vec<PatternId>,
    /// How many elements stand before the `..`, and the variable of `..name`.
    pub rest: Option<(usize, Option<LocalId>)>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FieldPattern {
    pub name: Name,
    pub name_site: Site,
    pub pattern: PatternId,
}
