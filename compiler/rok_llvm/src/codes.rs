//! The diagnostic codes of code generation and linking.

use rok_diagnostics::Code;

/// LLVM cannot make machine code of an op for the chosen CPU.
pub const CANNOT_GENERATE: Code = Code(760);
/// There is no C compiler to link with.
pub const NO_LINKER: Code = Code(761);
/// No linked library defines a function that an `extern` block declares.
pub const UNDEFINED_SYMBOL: Code = Code(762);
/// A library that `#[link]` or `-l` names was not found.
pub const MISSING_LIBRARY: Code = Code(763);
/// The linker failed for some other reason.
pub const LINK_FAILED: Code = Code(764);
