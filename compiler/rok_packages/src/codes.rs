//! The diagnostic codes of manifests and dependencies.

use rok_diagnostics::Code;

/// The driver's code for a file that cannot be read or written.
pub(crate) const FILE: Code = Code(800);
/// A manifest is not written in ROKON.
pub const SYNTAX: Code = Code(900);
/// A manifest has a field or a value that it cannot have.
pub const MANIFEST: Code = Code(901);
/// There is no library where a dependency is said to be.
pub const NO_LIBRARY: Code = Code(902);
/// Two different packages of one build have one name.
pub const CONFLICT: Code = Code(903);
/// Packages, features or `lints_from` lead back to themselves.
pub const CYCLE: Code = Code(904);
/// A feature does not exist, or is declared wrongly.
pub const FEATURE: Code = Code(905);
/// A git dependency cannot be fetched.
pub const FETCH: Code = Code(906);
/// The lock file is damaged.
pub const LOCK: Code = Code(907);
/// `--locked` forbids a change that the lock file needs.
pub const LOCKED: Code = Code(908);
/// A file is named like a manifest or a lock file, but for its case.
pub const MISNAMED: Code = Code(909);
/// A command names a dependency that is not declared.
pub const UNDECLARED: Code = Code(910);
