//! The codes of the errors that only an instance of some code can have.

use rok_diagnostics::Code;

/// A value of an MLIR type that has no form in memory would have to be stored.
pub const UNSTORABLE: Code = Code(700);
/// A type contains itself, so no value of it can end.
pub const INFINITE_TYPE: Code = Code(701);
/// MLIR rejects the text of a type, once its holes are filled.
pub const BAD_MLIR_TYPE: Code = Code(702);
/// The body of a region never reaches its end.
pub const ENDLESS_REGION: Code = Code(704);
/// Two functions are exported under one name.
pub const EXPORTED_TWICE: Code = Code(706);
