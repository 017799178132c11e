//! Errors for characters that start no token.

use rok_diagnostics::{Diagnostic, Span};

use crate::codes;

/// `text` starts with the character.
pub(crate) fn unknown_character(text: &str, place: Span, in_hole: bool) -> Diagnostic {
    let character = text.chars().next().unwrap_or_default();
    let help = match character {
        '#' if text[1..].trim_start_matches([' ', '!']).starts_with('[') => {
            "write `#[` or `#![` with no space in it"
        }
        '#' => "a comment starts with `//`",
        '\\' if in_hole => "a hole holds ordinary code: write `\"` as it is, with no `\\`",
        '\\' => "a statement goes on to its `;`, so a line needs no `\\` to continue",
        '`' | '“' | '”' | '„' => "a string has plain double quotes: `\"text\"`",
        '‘' | '’' => "a character has plain single quotes: `'a'`",
        '−' | '–' | '—' => "the minus sign is `-`",
        '$' => "a hole in an f-string is written `{name}`, and a name has no `$`",
        _ if character.is_whitespace() => "it is not white space in rok: replace it with a plain space",
        _ => "remove it",
    };
    let message = match character {
        '!'..='~' => format!("unexpected character `{character}`"),
        _ => format!("unexpected character U+{:04X}", u32::from(character)),
    };
    Diagnostic::error(codes::UNKNOWN_CHARACTER, place, message).help(help)
}
