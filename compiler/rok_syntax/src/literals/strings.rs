//! String and character literals, and their escapes.

use super::Malformed;
use crate::ast::Literal;
use crate::codes;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Flavour {
    Text,
    /// Doubled braces stand for one.
    Format,
    /// Each character of the result is one byte.
    Bytes,
}

pub(crate) fn string(text: &str) -> Result<Literal, Malformed> {
    let closing = text.len() - 1;
    if let Some(raw) = text.strip_prefix('r') {
        let quoted = raw.trim_matches('#');
        return Ok(Literal::Str(quoted[1..quoted.len() - 1].replace("\r\n", "\n").replace('\r', "\n")));
    }
    if text.starts_with('b') {
        let bytes = unescape(&text[..closing], 2, Flavour::Bytes)?;
        return Ok(Literal::Bytes(bytes.chars().map(|byte| byte as u8).collect()));
    }
    unescape(&text[..closing], 1, Flavour::Text).map(Literal::Str)
}

pub(crate) fn format_text(text: &str) -> Result<String, Malformed> {
    unescape(text, 0, Flavour::Format)
}

pub(crate) fn character(text: &str) -> Result<Literal, Malformed> {
    let (start, flavour) = if text.starts_with('c') { (2, Flavour::Bytes) } else { (1, Flavour::Text) };
    let content = unescape(&text[..text.len() - 1], start, flavour)?;
    let mut characters = content.chars();
    match (characters.next(), characters.next()) {
        (Some(only), None) if flavour == Flavour::Bytes => Ok(Literal::CChar(only as u8)),
        (Some(only), None) => Ok(Literal::Char(only)),
        _ => Err(Malformed::new(
            codes::INVALID_CHARACTER_LITERAL,
            0..text.len(),
            "a character literal holds exactly one character",
            "a string has double quotes: `\"text\"`",
        )),
    }
}

fn unescape(text: &str, start: usize, flavour: Flavour) -> Result<String, Malformed> {
    let mut value = String::with_capacity(text.len() - start);
    let mut offset = start;
    while let Some(next) = text[offset..].chars().next() {
        let rest = &text[offset + next.len_utf8()..];
        let (character, more) = match next {
            '\\' => escape(rest, flavour).map_err(|(length, message, help)| {
                Malformed::new(codes::INVALID_ESCAPE, offset..offset + 1 + length, message, help)
            })?,
            '{' | '}' if flavour == Flavour::Format => (Some(next), usize::from(rest.starts_with(next))),
            '\r' => (Some('\n'), usize::from(rest.starts_with('\n'))),
            _ if flavour == Flavour::Bytes && !next.is_ascii() => return Err(not_a_byte(next, offset)),
            _ => (Some(next), 0),
        };
        value.extend(character);
        offset += next.len_utf8() + more;
    }
    Ok(value)
}

fn not_a_byte(character: char, offset: usize) -> Malformed {
    let message = format!("`{character}` is not ASCII, so it is not one byte");
    let range = offset..offset + character.len_utf8();
    Malformed::new(codes::INVALID_CHARACTER_LITERAL, range, message, "write a byte above 127 as `\\xE9`")
}

/// The length of a bad escape after its `\`, a message and a help.
type BadEscape = (usize, String, &'static str);

/// What the text after a `\` stands for, and how many bytes of it do.
fn escape(text: &str, flavour: Flavour) -> Result<(Option<char>, usize), BadEscape> {
    let character = match text.chars().next() {
        Some(quoted @ ('\\' | '"' | '\'')) => quoted,
        Some('n') => '\n',
        Some('r') => '\r',
        Some('t') => '\t',
        Some('0') => '\0',
        Some('x') => return Ok((Some(byte_escape(text, flavour)?), 3)),
        Some('u') => return unicode_escape(text, flavour),
        Some('\n' | '\r') => return Ok((None, text.len() - text.trim_ascii_start().len())),
        Some(other) => {
            let help = "write `\\\\` for a backslash, or use a raw string: `r\"..\"`";
            return Err((other.len_utf8(), format!("unknown escape `\\{other}`"), help));
        }
        None => return Err((0, "a `\\` does not escape a brace".into(), "write `{{` or `}}` for a brace")),
    };
    Ok((Some(character), 1))
}

fn byte_escape(text: &str, flavour: Flavour) -> Result<char, BadEscape> {
    let digits = text.get(1..3).filter(|digits| !digits.starts_with('+'));
    match digits.and_then(|digits| u8::from_str_radix(digits, 16).ok()) {
        Some(byte) if byte.is_ascii() || flavour == Flavour::Bytes => Ok(char::from(byte)),
        Some(_) => {
            Err((3, "a `\\x` escape goes up to `\\x7F`".into(), "write other characters as in `\\u{E9}`"))
        }
        None => Err((1, "a `\\x` escape needs two hex digits".into(), "write it as in `\\x41`")),
    }
}

fn unicode_escape(text: &str, flavour: Flavour) -> Result<(Option<char>, usize), BadEscape> {
    let help = "write one to six hex digits in braces, as in `\\u{1F600}`";
    let malformed = || (1, "malformed `\\u` escape".to_owned(), help);
    let (written, _) = text.strip_prefix("u{").and_then(|rest| rest.split_once('}')).ok_or_else(malformed)?;
    let digits = written.replace('_', "");
    if digits.len() > 6 || digits.starts_with('+') || written.split('_').any(str::is_empty) {
        return Err(malformed());
    }
    let code_point = u32::from_str_radix(&digits, 16).map_err(|_| malformed())?;
    let length = written.len() + 3;
    match char::from_u32(code_point) {
        Some(_) if flavour == Flavour::Bytes && code_point > 0xff => {
            Err((length, "this escape does not fit in one byte".into(), "a byte goes up to `\\u{FF}`"))
        }
        Some(character) => Ok((Some(character), length)),
        None => {
            let help = "characters go up to 10FFFF, and leave out D800 to DFFF";
            Err((length, format!("U+{code_point:X} is not a Unicode character"), help))
        }
    }
}
