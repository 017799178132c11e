//! The diagnostic codes of lowering.

use rok_diagnostics::Code;

/// An op is valid, but no pass can turn it into native code.
pub const CANNOT_LOWER: Code = Code(750);
