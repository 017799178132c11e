//! The characters of names: UAX #31, mathematical notation, primes and emoji.

use smol_str::SmolStr;
use unicode_normalization::UnicodeNormalization;
use unicode_properties::UnicodeEmoji;

const ZERO_WIDTH_JOINER: char = '\u{200d}';

fn is_pictograph(character: char) -> bool {
    character > '\u{ff}' && character.is_emoji_char()
}

fn is_skin_tone(character: char) -> bool {
    matches!(character, '\u{1f3fb}'..='\u{1f3ff}')
}

fn is_variation_selector(character: char) -> bool {
    matches!(character, '\u{fe0e}' | '\u{fe0f}')
}

pub(super) fn is_start(character: char) -> bool {
    character == '_'
        || unicode_ident::is_xid_start(character)
        || (!character.is_ascii() && "∂∇∞∑∏∫𝛁𝛛𝛻𝜕𝜵𝝏𝝯𝞉𝞩𝟃".contains(character))
        || (is_pictograph(character) && !is_skin_tone(character))
}

fn is_continuation(character: char) -> bool {
    let is_script = matches!(character, '¹' | '²' | '³' | '⁰' | '⁴'..='⁾' | '₀'..='₎');
    let is_prime = matches!(character, '′' | '″' | '‴' | '⁗');
    let is_tag = matches!(character, '\u{e0020}'..='\u{e007f}');
    let is_invisible = matches!(character, '\u{200c}' | ZERO_WIDTH_JOINER);
    (unicode_ident::is_xid_continue(character) && !is_invisible)
        || is_start(character)
        || is_skin_tone(character)
        || is_script
        || is_prime
        || is_tag
}

/// The length in bytes of the name that `text` starts with, or zero.
pub(crate) fn length(text: &str) -> usize {
    if !text.starts_with(is_start) {
        return 0;
    }
    let joins_pictographs = |offset: usize| {
        text[..offset].ends_with(|before| is_pictograph(before) || is_variation_selector(before))
            && text[offset + ZERO_WIDTH_JOINER.len_utf8()..].starts_with(is_pictograph)
    };
    let belongs = |&(offset, character): &(usize, char)| {
        is_continuation(character) || (character == ZERO_WIDTH_JOINER && joins_pictographs(offset))
    };
    text.char_indices().find(|found| !belongs(found)).map_or(text.len(), |(offset, _)| offset)
}

/// The form in which names are compared.
pub(crate) fn normalize(name: &str) -> SmolStr {
    if name.is_ascii() {
        return SmolStr::new(name);
    }
    name.nfc().filter(|&character| !is_variation_selector(character)).collect()
}

pub(super) fn mixes_scripts(name: &str) -> bool {
    name.contains(|character| matches!(character, '\u{400}'..='\u{52f}'))
        && name.contains(|character| matches!(character, 'a'..='z' | 'A'..='Z' | '\u{370}'..='\u{3ff}'))
}
