//! How far comments and literals extend. Each function returns a length in bytes.

use super::identifier;

/// The furthest that the closing `'` of a mistaken single-quoted string is looked for.
const MAX_SINGLE_QUOTED: usize = 120;

pub(super) fn line(text: &str) -> usize {
    text.bytes().position(|byte| matches!(byte, b'\n' | b'\r')).unwrap_or(text.len())
}

/// Up to and including the first `quote` that is not escaped.
pub(super) fn quoted(text: &str, quote: u8) -> Option<usize> {
    let mut bytes = text.bytes().enumerate();
    while let Some((offset, byte)) = bytes.next() {
        if byte == quote {
            return Some(offset + 1);
        } else if byte == b'\\' {
            bytes.next();
        }
    }
    None
}

fn short_line(text: &str) -> &str {
    let near = &text[..text.floor_char_boundary(MAX_SINGLE_QUOTED)];
    &near[..line(near)]
}

pub(super) fn character(text: &str) -> Option<usize> {
    quoted(short_line(text), b'\'')
}

/// Whether the text after `'word` is the rest of `'word and more'`, where it could not follow a label.
pub(super) fn is_quoted_sentence(text: &str) -> bool {
    let Some(length) = character(text) else { return false };
    let (inside, after) = text.split_at(length);
    !inside.contains([';', '{', '}', '(', '=', '<', '>', '&'])
        && !inside.ends_with(" '")
        && after.starts_with([')', ';', ','])
}

pub(super) fn raw_string(text: &str, hashes: usize) -> Option<usize> {
    let closing = format!("\"{}", "#".repeat(hashes));
    Some(text.find(&closing)? + closing.len())
}

pub(super) fn block_comment(text: &str) -> Option<usize> {
    let (mut offset, mut depth) = (0, 1);
    while depth > 0 {
        match text.as_bytes().get(offset..offset + 2)? {
            b"/*" => (offset, depth) = (offset + 2, depth + 1),
            b"*/" => (offset, depth) = (offset + 2, depth - 1),
            _ => offset += 1,
        }
    }
    Some(offset)
}

/// A number with its suffix, well-formed or not. A tuple position has no fraction, so that `t.0.1` has two numbers.
pub(super) fn number(text: &str, is_position: bool) -> usize {
    let word = |from: usize| {
        let rest = &text[from..];
        from + rest.find(|character| !unicode_ident::is_xid_continue(character)).unwrap_or(rest.len())
    };
    let is_digits = |part: &str| part.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'_' | b'.'));
    let mut end = word(0);
    if is_position {
        return end;
    }
    let starts_member = |next: char| next == '.' || (next != '_' && identifier::is_start(next));
    if is_digits(&text[..end])
        && text[end..].strip_prefix('.').is_some_and(|rest| !rest.starts_with(starts_member))
    {
        end = word(end + 1);
    }
    let has_signed_exponent = text[..end].strip_suffix(['e', 'E']).is_some_and(is_digits)
        && matches!(text.as_bytes()[end..], [b'+' | b'-', b'0'..=b'9', ..]);
    if has_signed_exponent { word(end + 1) } else { end }
}
