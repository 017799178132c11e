//! A call of `__mlir_op` as the user wrote it, with its holes filled. The back end checks and completes it.

use rok_diagnostics::Span;
use serde::{Deserialize, Serialize};

use crate::{FunctionId, Instruction, Value};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HatchOp {
    pub name: String,
    pub name_span: Span,
    /// With spreads expanded.
    pub arguments: Vec<HatchArgument>,
    /// One per result of the instruction.
    pub results: Vec<Written>,
    pub attributes: Vec<HatchAttribute>,
    /// Absent where `regions = ..` was not written.
    pub regions: Option<Vec<HatchRegion>>,
    /// The functions that holes name by symbol, which must be kept.
    pub functions: Vec<FunctionId>,
    /// For a `linalg` reduction with a written body, one per result. Empty for any other op.
    pub neutrals: Vec<Neutral>,
}

/// The value that an operation can start from without changing its result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Neutral {
    Zero,
    One,
    /// The greatest unsigned integer.
    AllOnes,
    /// The least signed integer, or negative infinity.
    Least,
    /// The greatest signed integer, or infinity.
    Greatest,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum HatchArgument {
    Single(HatchValue),
    /// A tuple, which fills one variadic or optional operand.
    Group(Vec<HatchValue>, Span),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HatchValue {
    pub value: Value,
    pub written: Written,
}

/// The rok side of an operand, a result or a block argument.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Written {
    pub span: Span,
    /// The rok type as diagnostics show it.
    pub rok_type: String,
    /// Whether the rok type, or the element type of a library type such as `Tensor<u8, S>`, is a `uN`.
    pub is_unsigned: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HatchAttribute {
    pub name: String,
    pub name_span: Span,
    pub text: String,
    pub text_span: Span,
}

/// One block. Its terminator, if the user wrote one, is a `HatchOp` among the instructions.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HatchRegion {
    pub span: Span,
    pub params: Vec<HatchValue>,
    pub instructions: Vec<Instruction>,
}
