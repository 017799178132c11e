//! Floating-point numbers to and from decimal text.

use core::fmt::{Display, LowerExp, Write};

use crate::buffer::{Output, text};

/// No `f64` has a digit other than zero this far from its point, or from its first digit.
const LAST_DIGIT: usize = 1100;

/// Writes `value`, and returns the bytes that it needs, which may be more than `capacity`.
/// A negative `precision` asks for the fewest digits that read back as the same number: as the same
/// `f32`, if `is_single`. Zeros after [`LAST_DIGIT`] places are the caller's to add.
///
/// # Safety
/// `start` points to `capacity` writable bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rok_format_float(
    value: f64,
    is_single: bool,
    has_exponent: bool,
    precision: isize,
    start: *mut u8,
    capacity: usize,
) -> usize {
    // SAFETY: the caller's promise.
    let mut output = unsafe { Output::new(start, capacity) };
    let precision = usize::try_from(precision).ok().map(|digits| digits.min(LAST_DIGIT));
    match is_single {
        true => write_float(&mut output, value as f32, has_exponent, precision),
        false => write_float(&mut output, value, has_exponent, precision),
    }
    output.needed()
}

fn write_float(
    output: &mut Output,
    value: impl Display + LowerExp,
    has_exponent: bool,
    precision: Option<usize>,
) {
    // Writing to an `Output` cannot fail.
    _ = match (has_exponent, precision) {
        (false, None) => write!(output, "{value}"),
        (false, Some(digits)) => write!(output, "{value:.digits$}"),
        (true, None) => write!(output, "{value:e}"),
        (true, Some(digits)) => write!(output, "{value:.digits$e}"),
    };
}

/// The nearest `f64`, or the nearest `f32` if `is_single`. Text that is not a number gives NaN.
///
/// # Safety
/// `start` points to `length` bytes of UTF-8.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rok_parse_float(start: *const u8, length: usize, is_single: bool) -> f64 {
    // SAFETY: the caller's promise.
    let text = unsafe { text(start, length) };
    let parsed = if is_single { text.parse::<f32>().map(f64::from) } else { text.parse() };
    parsed.unwrap_or(f64::NAN)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn format(value: f64, is_single: bool, has_exponent: bool, precision: isize) -> String {
        let mut buffer = [0; 32];
        // SAFETY: the pointer and the length are those of an array.
        let length =
            unsafe { rok_format_float(value, is_single, has_exponent, precision, buffer.as_mut_ptr(), 32) };
        String::from_utf8_lossy(&buffer[..length]).into_owned()
    }

    #[test]
    fn the_shortest_digits_depend_on_the_width() {
        assert_eq!(format(0.1f32.into(), true, false, -1), "0.1");
        assert_eq!(format(0.1f32.into(), false, false, -1), "0.10000000149011612");
    }

    #[test]
    fn precision_rounds_in_both_notations() {
        assert_eq!(format(12345.678, false, false, 1), "12345.7");
        assert_eq!(format(12345.678, false, true, 3), "1.235e4");
    }

    #[test]
    fn a_number_that_does_not_fit_says_what_it_needs() {
        let mut buffer = [0; 4];
        // SAFETY: the pointer and the length are those of an array.
        assert_eq!(unsafe { rok_format_float(1e100, false, false, -1, buffer.as_mut_ptr(), 4) }, 101);
    }
}
