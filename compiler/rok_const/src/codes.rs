//! The codes of the errors in constants.

use rok_diagnostics::Code;

/// A constant or a `const fn` calls a function that is not `const`, or reads a `static`.
pub const NOT_CONSTANT: Code = Code(640);
/// Arithmetic on constants overflows, divides by zero or converts out of range.
pub const ARITHMETIC: Code = Code(641);
/// A constant panics, throws or indexes out of bounds.
pub const PANIC: Code = Code(642);
/// A constant needs its own value.
pub const CYCLE: Code = Code(643);
