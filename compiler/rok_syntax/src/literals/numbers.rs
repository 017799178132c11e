//! Integer and floating-point literals.

use smol_str::SmolStr;

use super::Malformed;
use crate::ast::Literal;
use crate::codes;

pub(crate) fn number(text: &str) -> Result<Literal, Malformed> {
    let malformed = |message: &str, help| Malformed::new(codes::INVALID_NUMBER, 0..text.len(), message, help);
    let (radix, body) = match text.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &text[2..]),
        [b'0', b'o' | b'O', ..] => (8, &text[2..]),
        [b'0', b'b' | b'B', ..] => (2, &text[2..]),
        _ => (10, text),
    };
    let (digits, suffix) = body.split_at(digits_length(body, radix));
    if digits.is_empty() {
        return Err(malformed(
            "this number has no digits",
            "write digits after the prefix, as in `0xFF` or `0b10`",
        ));
    }
    if !separators_are_between_digits(digits, radix) {
        return Err(malformed(
            "`_` in a number must stand between two digits",
            "write `1_000`, or `1000u32`",
        ));
    }
    if suffix.starts_with(|first: char| first.is_ascii_digit()) {
        let message = format!("`{}` is not a digit in base {radix}", &suffix[..1]);
        return Err(malformed(&message, "binary digits are 0 and 1, and octal ones 0 to 7"));
    }
    if radix == 10 && matches!(suffix, "e" | "E") {
        return Err(malformed("this exponent has no digits", "write it as in `1e6` or `2.5e-3`"));
    }
    let suffix = (!suffix.is_empty()).then(|| SmolStr::new(suffix));
    let digits: SmolStr = digits.chars().filter(|&character| character != '_').collect();
    if radix == 10 && digits.contains(['.', 'e', 'E']) {
        return Ok(Literal::Float { digits, suffix });
    }
    match i128::from_str_radix(&digits, radix) {
        Ok(value) => Ok(Literal::Integer { value: value.unsigned_abs(), suffix }),
        Err(_) if suffix.is_none() => Ok(Literal::Wide(text.replace('_', "").into())),
        // Its handler may take the digits as text.
        Err(_) if suffix.as_deref().is_some_and(|it| !crate::is_builtin_suffix(it)) => {
            Ok(Literal::Integer { value: i128::MAX.unsigned_abs(), suffix })
        }
        Err(_) => {
            Err(malformed("this integer is out of range for its type", "for a float, write a `.` in it"))
        }
    }
}

/// The length of the digits, with any fraction and exponent, that come before the suffix.
fn digits_length(text: &str, radix: u32) -> usize {
    let run = |from: usize| {
        from + text[from..]
            .chars()
            .take_while(|&character| character.is_digit(radix) || character == '_')
            .count()
    };
    let whole = run(0);
    if radix != 10 {
        return whole;
    }
    let mantissa = if text[whole..].starts_with('.') { run(whole + 1) } else { whole };
    match text.as_bytes()[mantissa..] {
        [b'e' | b'E', b'0'..=b'9', ..] => run(mantissa + 1),
        [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] => run(mantissa + 2),
        _ => mantissa,
    }
}

fn separators_are_between_digits(digits: &str, radix: u32) -> bool {
    let is_digit = |character: char| character.is_digit(radix);
    digits
        .match_indices('_')
        .all(|(at, _)| digits[..at].ends_with(is_digit) && digits[at + 1..].starts_with(is_digit))
}
