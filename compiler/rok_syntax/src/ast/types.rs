//! Type expressions, generic parameters and generic arguments.

use rok_diagnostics::Span;

use super::{Expr, Name, Path};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Type {
    pub kind: TypeKind,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum TypeKind {
    /// In a generic argument this may name a constant.
    Path(Path),
    /// `_`
    Infer,
    /// `!`
    Never,
    None,
    Paren(Box<Type>),
    /// In a generic argument this may be a shape: `(M, K)`, `(Dyn, 784)`, `()`.
    Tuple(Vec<Type>),
    Array {
        element: Box<Type>,
        length: Box<Expr>,
    },
    /// `A | B`, with two members or more.
    Sum(Vec<Type>),
    /// `T?`
    Optional(Box<Type>),
    /// `any`, `any Trait` or `any (A + B)`.
    Any(Vec<Path>),
    Function(Box<FunctionType>),
    /// A generic argument, or an extent of a shape, that cannot be a type: `3`, `"text"`, `f".."`, `N + 1`.
    /// The parser allows it nowhere else.
    Const(Box<Expr>),
    Error,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FunctionType {
    pub is_unsafe: bool,
    pub abi: Option<Abi>,
    pub parameters: Vec<Type>,
    pub throws: Option<Throws>,
    pub result: Option<Type>,
    /// `+ Send + Sync`
    pub bounds: Vec<Name>,
}

/// The string after `extern`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Abi {
    pub name: String,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Throws {
    pub kind: ThrowsKind,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ThrowsKind {
    /// Bare `throws`.
    Any,
    /// `throws (E)`
    Typed(Box<Type>),
    /// Only on a declaration, never in a function type.
    Rethrows,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum GenericArgument {
    /// A type, a constant or a shape.
    Positional(Type),
    /// `Item = T`
    Binding { name: Name, value: Type },
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Generics {
    pub parameters: Vec<GenericParameter>,
    /// The `where` clause.
    pub predicates: Vec<WherePredicate>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GenericParameter {
    pub name: Name,
    pub kind: GenericParameterKind,
    /// Written as a generic argument is, for either kind.
    pub default: Option<Type>,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum GenericParameterKind {
    Type { bounds: Vec<Path> },
    Const { ty: Type },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct WherePredicate {
    pub subject: Type,
    pub bounds: Vec<Path>,
    pub span: Span,
}
