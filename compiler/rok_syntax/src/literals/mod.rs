//! The values of literals, from their text.

mod format_spec;
mod numbers;
mod strings;

use std::ops::Range;

use rok_diagnostics::Code;

pub(crate) use format_spec::format_spec;
pub(crate) use numbers::number;
pub(crate) use strings::{character, format_text, string};

/// What is wrong with a literal, at a range of bytes in its text.
pub(crate) struct Malformed {
    pub code: Code,
    pub range: Range<usize>,
    pub message: String,
    pub help: &'static str,
}

impl Malformed {
    fn new(code: Code, range: Range<usize>, message: impl Into<String>, help: &'static str) -> Self {
        Malformed { code, range, message: message.into(), help }
    }
}
