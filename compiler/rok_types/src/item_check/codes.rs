//! The codes of the diagnostics about declarations.

use rok_diagnostics::Code;

/// An impl lacks a member of its trait.
pub const MISSING_MEMBER: Code = Code(500);
/// An impl has a member that its trait does not.
pub const EXTRA_MEMBER: Code = Code(501);
/// A member of an impl differs from the trait's.
pub const MEMBER_MISMATCH: Code = Code(502);
/// Two impls apply to one type, or give it two members of one name.
pub const OVERLAP: Code = Code(503);
/// Neither the trait nor the type of an impl belongs to the package, or the trait is sealed.
pub const ORPHAN_IMPL: Code = Code(504);
/// An impl misuses `unsafe` or `!`, or has a parameter that nothing determines.
pub const MALFORMED_IMPL: Code = Code(505);
/// A type holds itself by value, or a trait is its own supertrait.
pub const CYCLE: Code = Code(506);
/// A type cannot have a trait that it derives.
pub const DERIVE: Code = Code(507);
/// A type's variants, fields or `#[repr]` do not go together.
pub const MALFORMED_TYPE: Code = Code(508);
/// A generic parameter has a type or a default that it cannot have.
pub const GENERIC_PARAMETER: Code = Code(509);
/// `main`, a generator or a test has a signature that it cannot have.
pub const SIGNATURE: Code = Code(510);
/// A signature cannot cross to C, or one C symbol has two meanings.
pub const FOREIGN: Code = Code(511);
