//! The diagnostic codes of plugins, passes, patterns and schedules.

use rok_diagnostics::Code;

/// A plugin, a file of patterns or a schedule is missing, or is not what its option takes.
pub const CANNOT_LOAD: Code = Code(403);
/// No pass has this name, or the pass has no such option.
pub const UNKNOWN_PASS: Code = Code(404);
/// A pass, a set of patterns or a schedule failed, or left the module invalid.
pub const REWRITE_FAILED: Code = Code(405);
/// Nothing lowered an op of a plugin's dialect.
pub const NOT_LOWERED: Code = Code(406);
/// A plugin cannot be created or built.
pub const CANNOT_BUILD: Code = Code(407);
/// A pass, a set of patterns or a schedule raised a warning or a remark.
pub const REWRITE_WARNED: Code = Code(408);
