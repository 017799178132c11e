//! The codes of the errors of differentiation.

use rok_diagnostics::Code;

/// The result depends on the argument through something that has no derivative.
pub const NO_DERIVATIVE: Code = Code(710);
/// The argument or the result has no floats.
pub const NO_FLOATS: Code = Code(711);
