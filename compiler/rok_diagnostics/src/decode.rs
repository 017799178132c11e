//! Bytes on disk to source text.

use crate::{Code, Diagnostic, FileId, Span};

/// Spans are 32 bits wide.
const MAX_FILE_BYTES: usize = 1 << 30;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Decoded {
    /// Has no byte-order mark, and `\n` for every line break. With an error, it serves only to show the place.
    pub text: String,
    pub error: Option<Diagnostic>,
}

pub fn decode(file: FileId, bytes: &[u8]) -> Decoded {
    let start = Span { file, start: 0, end: 0 };
    if bytes.len() > MAX_FILE_BYTES {
        let error = Diagnostic::error(Code::LIMIT, start, "this file is larger than 1 GiB");
        return Decoded { text: String::new(), error: Some(error.help("split it into modules")) };
    }
    if let Some(encoding) = wide_encoding(bytes) {
        let error = Diagnostic::error(Code::ENCODING, start, format!("this file is {encoding}, not UTF-8"))
            .help(format!("save it as UTF-8, or convert it with `iconv -f {encoding} -t UTF-8`"));
        return Decoded { text: String::new(), error: Some(error) };
    }
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    let text = unify_line_breaks(&String::from_utf8_lossy(bytes));
    let error = invalid_byte(file, bytes);
    Decoded { text, error }
}

/// Without a byte-order mark, zeros among the first bytes give a wide encoding away.
fn wide_encoding(bytes: &[u8]) -> Option<&'static str> {
    match bytes {
        [0xff, 0xfe, 0, 0, ..] | [0, 0, 0xfe, 0xff, ..] => Some("UTF-32"),
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => Some("UTF-16"),
        [1..=0x7f, 0, 1..=0xff, 0, ..] => Some("UTF-16LE"),
        [0, 1..=0x7f, 0, 1..=0xff, ..] => Some("UTF-16BE"),
        _ => None,
    }
}

fn unify_line_breaks(text: &str) -> String {
    if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text.to_owned() }
}

fn invalid_byte(file: FileId, bytes: &[u8]) -> Option<Diagnostic> {
    let chunk = bytes.utf8_chunks().next()?;
    let &byte = chunk.invalid().first()?;
    let place = character_at(file, unify_line_breaks(chunk.valid()).len(), char::REPLACEMENT_CHARACTER);
    let label = match byte {
        0xa1.. => format!("byte 0x{byte:02X}, which is `{}` in Latin-1", char::from(byte)),
        _ => format!("byte 0x{byte:02X}"),
    };
    let error = Diagnostic::error(Code::ENCODING, place, "this file is not valid UTF-8").label(label);
    Some(error.help("save it as UTF-8; if it is Latin-1, `iconv -f LATIN1 -t UTF-8` converts it"))
}

pub(crate) fn is_bidirectional_control(character: char) -> bool {
    matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// An error for each bidirectional control character, in comments and strings too.
pub fn bidirectional_controls(file: FileId, text: &str) -> impl Iterator<Item = Diagnostic> {
    let suspect = if text.is_ascii() { "" } else { text };
    let controls = suspect.char_indices().filter(|&(_, character)| is_bidirectional_control(character));
    controls.map(move |(offset, control)| {
        let code_point = u32::from(control);
        let message = format!("bidirectional control character U+{code_point:04X} in source");
        Diagnostic::error(Code::BIDIRECTIONAL_CONTROL, character_at(file, offset, control), message)
            .label("this can make code look different from what it does")
            .help(format!("remove it; in a string, write `\\u{{{code_point:X}}}`"))
    })
}

fn character_at(file: FileId, offset: usize, character: char) -> Span {
    Span { file, start: offset as u32, end: (offset + character.len_utf8()) as u32 }
}
