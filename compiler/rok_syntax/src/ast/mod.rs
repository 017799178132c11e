//! The syntax tree: a plain owned tree in which every node has a span and literals are decoded.
//!
//! An `Error` node stands for source that the parser has already reported, or for a macro call. Along any path from the root
//! there are at most [`MAX_NESTING`](crate::MAX_NESTING) levels and [`MAX_CHAIN`](crate::MAX_CHAIN) chained operators.

mod expressions;
mod items;
mod literals;
mod operators;
mod patterns;
mod statements;
mod types;

pub use expressions::*;
pub use items::*;
pub use literals::*;
pub use operators::*;
pub use patterns::*;
pub use smol_str::SmolStr;
pub use statements::*;
pub use types::*;

use rok_diagnostics::Span;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SourceFile {
    /// The `#![..]` attributes and `//!` comments at the top.
    pub attributes: Vec<Attribute>,
    pub items: Vec<Item>,
    /// The top-level statements of a script, none of which is an item.
    pub statements: Vec<Stmt>,
    pub span: Span,
}

/// A normalized identifier. Where the grammar allows them, `self`, `Self` and `_` are names too.
/// A label's name has no `'`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Name {
    pub text: SmolStr,
    pub span: Span,
}

impl Name {
    /// A registered literal is a call of its pattern, and a repetition within one a call of the empty name.
    pub fn is_of_literal(&self) -> bool {
        self.text.is_empty() || self.text.starts_with('"')
    }
}

/// `a::b<T>::c`, `a::b::<T>::c` or `<T as Trait>::c`. `pkg`, `sup`, `rok`, `self` and `Self` are segments.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Path {
    pub qualifier: Option<Box<Qualifier>>,
    /// Never empty.
    pub segments: Vec<PathSegment>,
    pub span: Span,
}

/// The `<T as Trait>` or `<T>` that a path starts with.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Qualifier {
    pub self_type: Type,
    pub as_trait: Option<Path>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PathSegment {
    pub name: Name,
    /// Empty where none are written.
    pub arguments: Vec<GenericArgument>,
    pub span: Span,
}

impl Path {
    /// The name, if the whole path is one name with no arguments.
    pub fn as_name(&self) -> Option<&Name> {
        match (&self.qualifier, self.segments.as_slice()) {
            (None, [only]) if only.arguments.is_empty() => Some(&only.name),
            _ => None,
        }
    }
}

impl From<Name> for Path {
    fn from(name: Name) -> Path {
        let span = name.span;
        Path { qualifier: None, segments: vec![PathSegment { name, arguments: vec![], span }], span }
    }
}
