//! A call that has been checked and completed: all that the back end needs to build the op.

use rok_diagnostics::Span;
use rok_ir::{HatchRegion, Value, Written};

use crate::TypeText;

#[derive(Debug)]
pub struct Plan<'a> {
    pub name: &'a str,
    pub span: Span,
    pub operands: Vec<Operand<'a>>,
    pub results: Vec<Typed<'a>>,
    pub attributes: Vec<Attribute>,
    pub regions: Vec<Region<'a>>,
    pub extents: ExtentRule,
    pub(crate) holds_only: Option<&'static str>,
}

impl Plan<'_> {
    /// Whether this op's region may hold only certain ops, of which `inner` is one.
    pub fn exists_to_hold(&self, inner: &str) -> bool {
        self.holds_only.is_some_and(|names| crate::facts::is_among(inner, names))
    }
}

/// An operand, a result or a block argument, as MLIR and as rok see it.
#[derive(Clone, Copy, Debug)]
pub struct Typed<'a> {
    pub mlir: TypeText<'a>,
    pub written: &'a Written,
}

#[derive(Clone, Copy, Debug)]
pub struct Operand<'a> {
    /// Absent for a destination that was not written, which is a new tensor of the op's neutral element.
    pub value: Option<Value>,
    pub typed: Typed<'a>,
}

#[derive(Clone, Debug)]
pub struct Attribute {
    pub name: String,
    /// In MLIR's own spelling.
    pub text: String,
    /// The written text, or the call for an attribute that was not written.
    pub span: Span,
    /// What the op declares it to be, in words. Absent for one that the op does not declare.
    pub expected: Option<String>,
    pub is_property: bool,
}

#[derive(Clone, Copy, Debug)]
pub enum Region<'a> {
    Written(&'a HatchRegion),
    Empty,
    /// The body that MLIR gives a named `linalg` op. Where it `follows_signedness`, it must convert,
    /// divide and compare elements as signed or unsigned as their rok type is.
    Named {
        follows_signedness: bool,
    },
}

/// Which dynamic extents must agree at run time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ExtentRule {
    None,
    /// All shaped operands have one shape.
    SameShape,
    /// Those that the op's indexing maps tie together.
    IndexingMaps,
}
