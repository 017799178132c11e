//! The diagnostic codes for calls of `__mlir_op`.

use rok_diagnostics::Code;

/// No dialect that is loaded has an op of this name.
pub const UNKNOWN_OP: Code = Code(400);
/// The op exists, but a rok program cannot hold it: it branches, defines a symbol or is isolated from above.
pub const NOT_EXPRESSIBLE: Code = Code(401);
/// The op is outside the region of the op that it belongs in.
pub const MISPLACED_OP: Code = Code(402);
/// The op has too many operands, or too few.
pub const OPERAND_COUNT: Code = Code(410);
/// Tuples or written segment sizes do not match the op's operands.
pub const OPERAND_GROUPS: Code = Code(411);
/// An operand has a type that the op does not take.
pub const OPERAND_TYPE: Code = Code(412);
/// The result type has more elements than the op has results, or fewer.
pub const RESULT_COUNT: Code = Code(413);
/// A result has a type that the op does not give.
pub const RESULT_TYPE: Code = Code(414);
/// A destination cannot be made for this result, so it must be written.
pub const MISSING_DESTINATION: Code = Code(415);
/// A required attribute is missing.
pub const MISSING_ATTRIBUTE: Code = Code(420);
/// The op does not declare this attribute.
pub const UNDECLARED_ATTRIBUTE: Code = Code(421);
/// The attribute's enum has no such case.
pub const UNKNOWN_CASE: Code = Code(422);
/// The text is not one MLIR attribute.
pub const MALFORMED_ATTRIBUTE: Code = Code(423);
/// The attribute is not of the kind that the op declares.
pub const ATTRIBUTE_TYPE: Code = Code(424);
/// There are more closures than the op has regions, or fewer.
pub const REGION_COUNT: Code = Code(430);
/// A closure's parameters are not the arguments that the op gives its region.
pub const BLOCK_ARGUMENTS: Code = Code(431);
/// A region lacks its terminator, has the wrong one, or goes on after it.
pub const TERMINATOR: Code = Code(432);
/// A terminator's operands are not the values that the op expects from its region.
pub const YIELDED_VALUES: Code = Code(433);
/// MLIR's verifier rejects the op.
pub const REJECTED_BY_VERIFIER: Code = Code(435);
/// The op is valid, but cannot become native code.
pub const CANNOT_LOWER: Code = Code(436);
