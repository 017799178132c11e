//! Text that crosses the C boundary as a pointer and a length.

use core::fmt::{self, Write};

/// # Safety
/// `start` points to `length` readable bytes, unless `length` is zero.
pub unsafe fn bytes<'a>(start: *const u8, length: usize) -> &'a [u8] {
    if length == 0 {
        return &[];
    }
    // SAFETY: the caller's promise.
    unsafe { core::slice::from_raw_parts(start, length) }
}

/// # Safety
/// As for [`bytes`], and the bytes are UTF-8.
pub unsafe fn text<'a>(start: *const u8, length: usize) -> &'a str {
    // SAFETY: the caller's promise.
    unsafe { core::str::from_utf8_unchecked(bytes(start, length)) }
}

/// Writes what fits and counts everything, so that a caller with too small a buffer can try again.
pub struct Output<'a> {
    buffer: &'a mut [u8],
    needed: usize,
}

impl<'a> Output<'a> {
    pub fn over(buffer: &'a mut [u8]) -> Self {
        Self { buffer, needed: 0 }
    }

    /// # Safety
    /// `start` is not null, and points to `capacity` writable bytes.
    pub unsafe fn new(start: *mut u8, capacity: usize) -> Self {
        // SAFETY: the caller's promise.
        Self::over(unsafe { core::slice::from_raw_parts_mut(start, capacity) })
    }

    pub fn push(&mut self, text: &str) {
        let end = self.needed + text.len();
        if let Some(place) = self.buffer.get_mut(self.needed..end) {
            place.copy_from_slice(text.as_bytes());
        }
        self.needed = end;
    }

    pub fn needed(&self) -> usize {
        self.needed
    }
}

impl Write for Output<'_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.push(text);
        Ok(())
    }
}
