//! The diagnostic codes of lowering.

use rok_diagnostics::Code;

/// An op is valid, but no pass can turn it into native code.
pub const CANNOT_LOWER: Code = Code(750);
/// No pass that `--mlir-print-after` names has run.
pub const PASS_DID_NOT_RUN: Code = Code(751);
