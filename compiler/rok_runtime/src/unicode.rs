//! Unicode's character properties and case mappings. The library handles ASCII by itself.

use unicode_properties::{GeneralCategoryGroup, UnicodeGeneralCategory};

use crate::buffer::{Output, text};

/// The properties of a code point. From the lowest bit: alphabetic, lowercase, uppercase, numeric.
#[unsafe(no_mangle)]
pub extern "C" fn rok_char_properties(code: u32) -> u32 {
    let character = char::from_u32(code).unwrap_or_default();
    u32::from(character.is_alphabetic())
        | u32::from(character.is_lowercase()) << 1
        | u32::from(character.is_uppercase()) << 2
        | u32::from(character.is_numeric()) << 3
}

/// Apart from the other properties, so that only the programs that ask link its table.
#[unsafe(no_mangle)]
pub extern "C" fn rok_char_is_letter(code: u32) -> bool {
    char::from_u32(code).unwrap_or_default().general_category_group() == GeneralCategoryGroup::Letter
}

/// The code point in the other case, or itself where that takes several.
#[unsafe(no_mangle)]
pub extern "C" fn rok_char_change_case(code: u32, to_upper: bool) -> u32 {
    let character = char::from_u32(code).unwrap_or_default();
    let changed = if to_upper { only(character.to_uppercase()) } else { only(character.to_lowercase()) };
    changed.map_or(code, u32::from)
}

fn only(mut characters: impl ExactSizeIterator<Item = char>) -> Option<char> {
    if characters.len() == 1 { characters.next() } else { None }
}

/// Writes the text in the other case, and returns the bytes that it needs, which may be more than `capacity`.
///
/// # Safety
/// `start` points to `length` bytes of UTF-8, and `result` to `capacity` writable bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rok_str_change_case(
    start: *const u8,
    length: usize,
    to_upper: bool,
    result: *mut u8,
    capacity: usize,
) -> usize {
    // SAFETY: the caller's promise.
    let (text, mut output) = unsafe { (text(start, length), Output::new(result, capacity)) };
    output.push(&if to_upper { text.to_uppercase() } else { text.to_lowercase() });
    output.needed()
}
