//! Formats a `gpu.printf`, whether its kernel ran on the CPU or on a device.

use std::ffi::CStr;
use std::ptr::null_mut;
use std::slice::from_raw_parts;

use crate::runtime::rok_stdout_write;

/// # Safety
/// `format` points to `length` bytes that are as [`print`] needs them, and `words` to `count` words.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rok_parallel_printf(
    format: *const u8,
    length: usize,
    words: *const u64,
    count: usize,
) {
    // SAFETY: the caller's promise.
    unsafe { print(from_raw_parts(format, length), from_raw_parts(words, count)) }
}

/// # Safety
/// The compiler has cut the format into one C string for each word. It starts with `f` if its one conversion is of
/// a `double`, and otherwise with `i`.
pub(crate) unsafe fn print(format: &[u8], words: &[u64]) {
    let mut text = Vec::<u8>::new();
    for (piece, word) in format.split_inclusive(|byte| *byte == 0).zip(words) {
        let Ok(format) = CStr::from_bytes_with_nul(&piece[1..]) else { continue };
        // SAFETY: the caller's promise, and the second call has the room that the first asks for.
        unsafe {
            let write = |to, room| match piece[0] {
                b'f' => libc::snprintf(to, room, format.as_ptr(), f64::from_bits(*word)),
                _ => libc::snprintf(to, room, format.as_ptr(), *word),
            };
            let (start, length) = (text.len(), write(null_mut(), 0).max(0) as usize);
            text.resize(start + length + 1, 0);
            write(text[start..].as_mut_ptr().cast(), length + 1);
            text.pop();
        }
    }
    // SAFETY: the pointer and the length are those of a vector.
    unsafe { rok_stdout_write(text.as_ptr(), text.len()) };
}
