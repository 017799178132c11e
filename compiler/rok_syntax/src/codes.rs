//! The codes of syntax errors and warnings.

use rok_diagnostics::Code;

/// A token stands where the grammar has no place for it.
pub const UNEXPECTED_TOKEN: Code = Code(100);
/// A statement does not end with `;`.
pub const MISSING_SEMICOLON: Code = Code(101);
/// A bracket has no partner.
pub const UNBALANCED_BRACKET: Code = Code(102);
/// A character is not part of any token.
pub const UNKNOWN_CHARACTER: Code = Code(103);
/// A string, a hole or a comment is never closed.
pub const UNTERMINATED: Code = Code(104);
/// A number is malformed, or too large for the type of its suffix.
pub const INVALID_NUMBER: Code = Code(105);
/// A `\` in a literal is not followed by a valid escape.
pub const INVALID_ESCAPE: Code = Code(106);
/// A character or byte literal holds something other than what it can.
pub const INVALID_CHARACTER_LITERAL: Code = Code(107);
/// A brace or a format spec in an f-string is malformed.
pub const INVALID_FORMAT: Code = Code(108);
/// The code is written as in another language.
pub const FOREIGN_HABIT: Code = Code(109);
/// Comparisons are chained, as in `a < b < c`.
pub const CHAINED_COMPARISON: Code = Code(110);
/// A well-formed construct stands where it is not allowed, or is repeated.
pub const MISPLACED: Code = Code(111);
/// A `let` has no value.
pub const MISSING_INITIALIZER: Code = Code(112);
/// A doc comment documents nothing.
pub const UNUSED_DOC_COMMENT: Code = Code(113);
/// A name mixes Cyrillic letters with Latin or Greek ones.
pub const MIXED_SCRIPTS: Code = Code(114);
/// The formatter met a file that does not parse.
pub const ONLY_INDENTED: Code = Code(930);
/// The template or the matcher of a meta block is malformed.
pub const INVALID_TEMPLATE: Code = Code(120);
/// No macro has this name.
pub const UNKNOWN_MACRO: Code = Code(121);
/// The arguments of a macro call fit none of its rules.
pub const NO_MATCHING_RULE: Code = Code(122);
/// A template asks for something that this use of it does not have.
pub const UNSUITABLE_USE: Code = Code(123);
/// A derive or an attribute leads back to itself.
pub const EXPANSION_CYCLE: Code = Code(124);

/// The errors that stop an expansion.
pub const OF_EXPANSION: [Code; 6] =
    [INVALID_TEMPLATE, UNKNOWN_MACRO, NO_MATCHING_RULE, UNSUITABLE_USE, EXPANSION_CYCLE, Code::LIMIT];
