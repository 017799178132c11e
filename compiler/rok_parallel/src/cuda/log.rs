//! What kernels print, and why one panicked. It is in the host's memory, which outlasts a failed launch.

use std::slice::from_raw_parts;

use crate::gpu::printf;
use crate::runtime::rok_panic_at;

const MAX_TEXT: usize = 1024;
const WORDS: usize = 1 << 19;

/// `device.mlir` writes it. Valid when zeroed.
#[repr(C)]
pub struct Log {
    /// How many words of `records` have been claimed, which may be more than there are.
    claimed: usize,
    has_panicked: usize,
    line: usize,
    column: usize,
    message: Text,
    file: Text,
    /// For each `gpu.printf`: the length of its format, the number of its words, those, and the format.
    records: [u64; WORDS],
}

#[repr(C)]
struct Text {
    length: usize,
    bytes: [u8; MAX_TEXT],
}

impl Log {
    /// Prints what the kernels have, and ends the program if one has panicked.
    pub fn drain(&mut self) {
        let used = self.claimed.min(WORDS);
        let mut rest = &self.records[..used];
        // A record's first word is written last, so it is zero if a panic came first or the record did not fit.
        while let [length @ (1..), count, after @ ..] = rest {
            let (words, after) = after.split_at(*count as usize);
            let format;
            (format, rest) = after.split_at((*length as usize).div_ceil(size_of::<u64>()));
            // SAFETY: the kernel has copied a format that the compiler made.
            unsafe { printf::print(from_raw_parts(format.as_ptr().cast(), *length as usize), words) };
        }
        self.records[..used].fill(0);
        if std::mem::take(&mut self.claimed) > WORDS {
            eprintln!(
                "warning: a launch printed more than fits in {} MiB, and the rest is lost",
                (WORDS * 8) >> 20
            );
        }
        if self.has_panicked != 0 {
            let [message, file] = [&self.message, &self.file].map(|text| &text.bytes[..text.length]);
            let message = if message.is_empty() { b"a kernel panicked" } else { message };
            let (line, column) = (self.line as u32, self.column as u32);
            // SAFETY: the pointers and the lengths are those of slices.
            let report = || unsafe {
                rok_panic_at(message.as_ptr(), message.len(), file.as_ptr(), file.len(), line, column)
            };
            // The driver refuses all work after a kernel has trapped.
            crate::panics::uncaught(report);
        }
    }
}
