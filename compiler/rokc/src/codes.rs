//! The diagnostic codes of the driver.

use rok_diagnostics::Code;

/// A file or folder could not be read, written, removed or run.
pub const FILE: Code = Code(800);
/// A path is neither a source file nor within a package.
pub const NO_PACKAGE: Code = Code(801);
/// The command needs an executable and the package has only a library, or the other way round.
pub const WRONG_KIND_OF_PACKAGE: Code = Code(802);
/// No escape-hatch op matches the pattern given to `rokc ops`.
pub const NO_SUCH_OP: Code = Code(803);
/// A `pub fn` of a Python module has a signature that Python cannot call.
pub const NOT_FOR_PYTHON: Code = Code(940);
/// Python does not accept the package's name, or its version.
pub const PYTHON_MODULE_NAME: Code = Code(941);
