//! Literals and f-strings.

use rok_diagnostics::Span;
use smol_str::SmolStr;

use super::Expr;

/// A literal is never negative. A suffix is whatever followed the digits (`u8`, `f32`, `i`), unchecked.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Literal {
    /// `1f64` is an integer literal with the suffix `f64`.
    Integer {
        value: u128,
        suffix: Option<SmolStr>,
    },
    /// An integer of more than 127 bits, which only `int` holds. It keeps its radix prefix, and has no `_`.
    Wide(SmolStr),
    /// `digits` has no `_` and is accepted by `str::parse`, so that it is rounded once, to its own type.
    Float {
        digits: SmolStr,
        suffix: Option<SmolStr>,
    },
    /// An ordinary or raw string.
    Str(String),
    /// `b".."`
    Bytes(Vec<u8>),
    Char(char),
    /// `c'A'`
    CChar(u8),
    Bool(bool),
    None,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FormatPart {
    Text(String),
    Hole(Box<Hole>),
}

/// `{value}` or `{value:spec}`. A type in an escape-hatch hole, such as `{Vector<T, N>}`, is a path expression.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hole {
    pub value: Expr,
    pub spec: Option<HoleSpec>,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct HoleSpec {
    pub kind: HoleSpecKind,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum HoleSpecKind {
    Static(FormatSpec),
    /// `{x:>{width}.{places}f}`: an f-string whose text at run time is the spec. Its holes have no spec.
    Dynamic(Vec<FormatPart>),
}

/// `[[fill]align][sign][#][0][width][.precision][type]`
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct FormatSpec {
    pub fill: Option<char>,
    /// One of `<`, `>`, `^` and `=`.
    pub align: Option<char>,
    /// One of `+`, `-` and a space.
    pub sign: Option<char>,
    pub alternate: bool,
    pub zero_pad: bool,
    pub width: Option<u32>,
    pub precision: Option<u32>,
    /// One of `d g s f b o x X e E ?`.
    pub style: Option<char>,
}
