//! The codes of the diagnostics that inference reports.

use rok_diagnostics::Code;

/// A value has another type than its place wants.
pub const MISMATCH: Code = Code(300);
/// Nothing settles a type.
pub const ANNOTATION_NEEDED: Code = Code(301);
/// A type does not implement a trait that it needs.
pub const MISSING_IMPL: Code = Code(302);
/// A type has no such field, method or associated item.
pub const NO_MEMBER: Code = Code(303);
/// Several traits offer the member.
pub const AMBIGUOUS_MEMBER: Code = Code(304);
/// A field or a method is not visible here.
pub const PRIVATE: Code = Code(305);
/// A call's arguments do not fit the parameters.
pub const ARGUMENTS: Code = Code(306);
/// Too many or too few generic arguments, or one of the wrong kind.
pub const GENERIC_ARGUMENTS: Code = Code(307);
/// A name is not the kind of thing that its place wants.
pub const WRONG_KIND: Code = Code(308);
/// An operator does not apply to its operands.
pub const OPERATOR: Code = Code(309);
/// `as` does not convert between the two types.
pub const CAST: Code = Code(310);
/// A literal does not fit its type.
pub const LITERAL_RANGE: Code = Code(311);
/// A struct literal or pattern misses a field, or repeats one.
pub const FIELDS: Code = Code(312);
/// What is assigned or passed as `ref` cannot be written.
pub const NOT_ASSIGNABLE: Code = Code(313);
/// `ref` is missing or misplaced.
pub const REF: Code = Code(314);
/// A place passed as `ref` is used again by the same call.
pub const EXCLUSIVITY: Code = Code(315);
/// A throwing call has no `try`.
pub const MISSING_TRY: Code = Code(316);
/// An error can leave a function that does not declare it.
pub const UNHANDLED_ERROR: Code = Code(317);
/// A `try` or a `catch` has no error to act on.
pub const NEEDLESS_TRY: Code = Code(318);
/// `?`, `?.` or `??` is used where there is no `none`.
pub const NOT_OPTIONAL: Code = Code(319);
/// An unsafe operation stands outside `unsafe`.
pub const NEEDS_UNSAFE: Code = Code(320);
/// A pattern cannot match a value of the type.
pub const PATTERN: Code = Code(321);
/// `break`, `return` or `yield` is misused.
pub const CONTROL_FLOW: Code = Code(322);
/// A constant within a type has no value.
pub const TYPE_CONSTANT: Code = Code(323);
/// A format spec does not suit the value.
pub const FORMAT: Code = Code(324);
/// A closure changes a variable that it captures by value.
pub const CAPTURED: Code = Code(325);

/// A call of `__mlir_op` is malformed.
pub const HATCH_CALL: Code = Code(440);
/// A type cannot be an operand, a result or a block argument.
pub const HATCH_TYPE: Code = Code(441);
/// A region holds something other than straight-line code.
pub const HATCH_REGION: Code = Code(442);
/// A `__mlir_type` value would be stored or captured.
pub const HATCH_STORED: Code = Code(443);
/// The text of a type, or a hole, has no meaning to MLIR.
pub const HATCH_TEXT: Code = Code(444);

/// A closure or a future would take to another thread what is not safe there.
pub const NOT_THREAD_SAFE: Code = Code(450);
