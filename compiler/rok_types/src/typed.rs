//! Typed bodies: a small language in which every call, conversion and write-back is spelled out.
//!
//! `for`, `while`, `await`, `using`, `?`, `??`, `?.`, `try?`, f-strings, collection literals, operators on types that
//! are not primitive, and named, default and spread arguments have all become what is here.

use la_arena::{Arena, Idx};
pub use rok_hir::LabelId;
use rok_hir::{BinaryOp, DefId, Diagnostic, Name, Site, UnaryOp};

use crate::{Ty, Tys};

pub type ExprId = Idx<Expr>;
pub type PatternId = Idx<Pattern>;
pub type LocalId = Idx<Local>;

/// A function or a constant with its generic arguments: those of its trait or impl, then its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Instance {
    pub def: DefId,
    pub args: Tys,
}

/// The arenas may hold nodes that `value` does not reach.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Body {
    pub exprs: Arena<Expr>,
    pub patterns: Arena<Pattern>,
    pub locals: Arena<Local>,
    pub params: Vec<LocalId>,
    pub value: ExprId,
    pub result: Ty,
    /// `Never` where it does not throw.
    pub throws: Ty,
    pub presumptions: Vec<Presumption>,
    pub diagnostics: Vec<Diagnostic>,
    /// A body with errors, reported here or earlier, must not be evaluated or lowered.
    pub has_errors: bool,
}

/// Two shapes or extents that generic code takes to be equal, and that each instance checks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Presumption {
    pub sides: [Ty; 2],
    pub site: Site,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Local {
    /// Absent for a temporary.
    pub name: Option<Name>,
    pub ty: Ty,
    pub site: Site,
    /// Captured with `ref`, so it lives in a cell of the collector's, made anew each time it is bound.
    pub is_shared: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Expr {
    pub kind: ExprKind,
    /// An expression of type `Never` may stand where any type is wanted, with no conversion.
    pub ty: Ty,
    pub site: Site,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Literal {
    /// Its type may be a float type, in generic code too.
    Integer(i128),
    /// Parse it in the expression's own type.
    Float(Name),
    Bool(bool),
    Char(char),
    Str(Name),
}

impl Literal {
    /// Every literal but `none`, which is a value with no fields, and a wide integer, which is a call.
    pub(crate) fn of(written: rok_hir::Literal) -> Option<Literal> {
        Some(match written {
            rok_hir::Literal::Integer { value, .. } => Literal::Integer(value),
            rok_hir::Literal::Float { text, .. } => Literal::Float(text),
            rok_hir::Literal::Bool(value) => Literal::Bool(value),
            rok_hir::Literal::Char(value) => Literal::Char(value),
            rok_hir::Literal::Str(text) => Literal::Str(text),
            rok_hir::Literal::None | rok_hir::Literal::Wide(_) => return None,
        })
    }
}

/// `Local`, `Static`, and a `Field` or an `Element` of a place are places.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ExprKind {
    Literal(Literal),
    Local(LocalId),
    Static(DefId),
    Const(Instance),
    /// A constant that stands in a type, as a value. Instantiation replaces it with a literal, unless it is
    /// a `Shape` or an `Extent`.
    TypeConstant(Ty),
    /// A function as a value. The type says whether it is a C function pointer.
    Function(Instance),

    /// A tuple, a struct, a variant, `none`, or a union with its one field. Evaluated in the order given.
    Construct {
        variant: u32,
        fields: Vec<(u32, ExprId)>,
    },
    Array(Vec<ExprId>),
    Repeat(ExprId),
    /// Of a tuple, a struct or a union.
    Field {
        base: ExprId,
        index: u32,
    },
    /// Of a fixed array. The index has any integer type, and counts from the end if it is negative.
    /// Out of bounds, it calls the `IndexOutOfBounds` lang item.
    Element {
        base: ExprId,
        index: ExprId,
    },

    /// On a number or a `bool`.
    Unary(UnaryOp, ExprId),
    /// On two numbers, `bool`s or `char`s of one type, but a shift amount has any integer type. `&&` and `||`
    /// short-circuit.
    Binary(BinaryOp, ExprId, ExprId),
    /// Adds one to an integer that is known to be below its maximum.
    Successor(ExprId),
    /// `as` among numbers, `bool`, `char` and raw pointers, or from an enum with no fields to an integer.
    Cast(ExprId),
    /// Into or out of a sum or an `any`, as [`crate::sum::routes`] says. It panics if there is no route.
    Convert {
        value: ExprId,
        layers: Tys,
    },
    /// The parts of the place are evaluated first, then the value.
    Assign {
        place: ExprId,
        value: ExprId,
    },

    /// One argument per parameter, evaluated in order. That of a `ref` parameter is a [`ExprKind::Ref`].
    /// An error goes to the nearest `Catch`, or leaves the function, by way of [`crate::sum::routes`].
    Call {
        callee: Instance,
        args: Vec<ExprId>,
    },
    CallValue {
        callee: ExprId,
        args: Vec<ExprId>,
    },
    /// Copy-in, copy-out. If the operand is no place, what the callee writes is dropped.
    Ref(ExprId),
    Closure(Closure),
    /// A function value of type `fn() throws (E) -> T?` that runs `body` up to its next `Yield`. It has its own
    /// assignable copy of each capture that is not shared. Once the body has ended, returned or thrown, it
    /// gives the value of `finished`. That of a future or a stream has the type `fn(Context) throws (E) -> Step<T>`.
    Generator {
        captures: Vec<LocalId>,
        shared: Vec<LocalId>,
        body: ExprId,
        finished: ExprId,
    },
    /// The operand has the result type of the generator's function.
    Yield(ExprId),
    /// The argument of the call that last started or resumed the enclosing future or stream.
    Context,

    /// The statements' values are dropped. With no tail the value is `()`, unless the type is `Never`.
    Block {
        label: Option<LabelId>,
        statements: Vec<ExprId>,
        tail: Option<ExprId>,
    },
    /// A statement with a pattern that cannot fail. Its variables stay in scope after it.
    Let {
        pattern: PatternId,
        value: ExprId,
    },
    /// A `bool`. Where it is true, the pattern's variables are bound, and stay in scope after it.
    Matches {
        value: ExprId,
        pattern: PatternId,
    },
    If {
        condition: ExprId,
        then: ExprId,
        otherwise: Option<ExprId>,
    },
    Match {
        scrutinee: ExprId,
        arms: Vec<Arm>,
    },
    Loop {
        label: LabelId,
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
    /// Errors from `body` become values of `error`, which may be `Never`. One that no arm takes goes on.
    /// An error with no route to where it goes cannot occur.
    Catch {
        body: ExprId,
        error: Ty,
        arms: Vec<Arm>,
    },
    /// `cleanup` runs however `body` is left, but for a panic.
    Finally {
        body: ExprId,
        cleanup: ExprId,
    },

    /// A tuple type gives one result per element.
    Hatch(Box<Hatch>),
    MemRefFromRaw {
        pointer: ExprId,
        extents: Vec<ExprId>,
    },
    Error,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Closure {
    /// The outer variables that it uses, which are copied when it is made unless they are in `shared`.
    pub captures: Vec<LocalId>,
    /// Those written `ref` in its capture list.
    pub shared: Vec<LocalId>,
    pub params: Vec<LocalId>,
    pub body: ExprId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Arm {
    pub pattern: PatternId,
    pub guard: Option<ExprId>,
    pub body: ExprId,
}

/// A call of `__mlir_op`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hatch {
    pub name: Template,
    pub result_site: Site,
    pub arguments: Vec<HatchArgument>,
    pub attributes: Vec<HatchAttribute>,
    pub regions: Option<Vec<HatchRegion>>,
}

/// Text with holes. [`crate::render_template`] fills them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Template {
    pub parts: Tys,
    pub site: Site,
}

/// A tuple that is not spread is a group of operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct HatchArgument {
    pub value: ExprId,
    /// Of a tuple or a fixed array.
    pub is_spread: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct HatchAttribute {
    pub name: Name,
    pub name_site: Site,
    pub text: Template,
}

/// The body is straight-line code, which reads outer variables in place. Its value means nothing.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct HatchRegion {
    pub params: Vec<LocalId>,
    pub body: ExprId,
    pub site: Site,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pattern {
    pub kind: PatternKind,
    /// Of the value that it is tried on.
    pub ty: Ty,
    pub site: Site,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum PatternKind {
    Wildcard,
    Binding {
        local: LocalId,
        inner: Option<PatternId>,
    },
    /// A number, a `bool`, a `char` or a `str`.
    Literal(Literal),
    Range {
        start: Literal,
        end: Literal,
        is_inclusive: bool,
    },
    /// A named constant of one of those types.
    Const(Instance),
    /// Of a tuple, a struct or an enum. Fields that are left out match anything.
    Variant {
        variant: u32,
        fields: Vec<(u32, PatternId)>,
    },
    /// Binds the fields `start..end` of a tuple, as a tuple, and tries `inner` on the whole.
    Rest {
        local: LocalId,
        start: u32,
        end: u32,
        inner: PatternId,
    },
    /// Matches a value that has a route ([`crate::sum::routes`]) to the type of `inner`, and matches `inner`.
    TypeTest {
        inner: PatternId,
        layers: Tys,
    },
    /// An empty one matches nothing.
    Or(Vec<PatternId>),
    Error,
}
