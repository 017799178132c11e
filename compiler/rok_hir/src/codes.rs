//! The codes of the diagnostics about modules, declarations and names.

use rok_diagnostics::Code;

/// A name is not declared, or not imported.
pub const UNKNOWN_NAME: Code = Code(200);
/// An item exists, but is not visible from here.
pub const PRIVATE_ITEM: Code = Code(201);
/// Two glob imports bring in different items of one name.
pub const AMBIGUOUS_NAME: Code = Code(202);
/// A name is declared twice in one scope.
pub const DUPLICATE_NAME: Code = Code(203);
/// A name means another kind of thing than its place calls for.
pub const WRONG_KIND_OF_NAME: Code = Code(204);
/// An item or a constant uses a variable or a generic parameter of the function around it.
pub const OUTER_NAME: Code = Code(205);
/// A `use` is malformed, circular, or wider than what it exports.
pub const INVALID_IMPORT: Code = Code(206);
/// A source file cannot be read, or a module includes itself.
pub const MODULE_FILE: Code = Code(210);
/// An item stands where its kind is not allowed.
pub const MISPLACED_ITEM: Code = Code(211);
/// An item lacks a body or a value that it needs, or has a part that it cannot have there.
pub const MALFORMED_ITEM: Code = Code(212);
/// Statements stand outside a function, but not in a script.
pub const TOP_LEVEL_STATEMENT: Code = Code(213);
/// A file cannot be embedded.
pub const INCLUDED_FILE: Code = Code(214);
/// An attribute is not one of the built-in ones.
pub const UNKNOWN_ATTRIBUTE: Code = Code(220);
/// An attribute has the wrong arguments, or is on the wrong kind of item.
pub const INVALID_ATTRIBUTE: Code = Code(221);
/// An attribute is for the standard library only.
pub const RESERVED_ATTRIBUTE: Code = Code(222);
/// A trait cannot be derived.
pub const INVALID_DERIVE: Code = Code(223);
/// An operator or a keyword cannot be registered, or is not.
pub const REGISTRATION: Code = Code(224);
/// A `break`, `continue`, `return` or `yield` has nowhere to go.
pub const INVALID_JUMP: Code = Code(230);
/// The alternatives of an or-pattern bind different names, or a range lacks literal bounds.
pub const INVALID_PATTERN: Code = Code(231);
/// The left side of an assignment is not a place, or `_` stands for a value.
pub const INVALID_ASSIGNMENT: Code = Code(232);
/// A number is too large for its place, or has an unknown suffix.
pub const INVALID_LITERAL: Code = Code(233);
/// A `use` brings in a name that nothing mentions.
pub const UNUSED_IMPORT: Code = Code(240);
/// No lint has this name.
pub const UNKNOWN_LINT: Code = Code(241);
/// Nothing calls a function.
pub const DEAD_CODE: Code = Code(242);
/// A meta block has no name, or one that is taken.
pub const META_BLOCK: Code = Code(250);
/// A literal's pattern is malformed or taken, or does not fit its handler.
pub const LITERAL_HANDLER: Code = Code(251);
/// Several handlers take a literal, and neither its type nor a priority decides.
pub const AMBIGUOUS_LITERAL: Code = Code(252);
