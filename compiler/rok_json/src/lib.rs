//! The parser behind the bundled `json` package.
//!
//! It is an object of its own, so that other programs do not pay for it. The name of each function that it exports
//! starts with `rok_json_`, which is how the linker step knows.

#![cfg_attr(panic = "abort", no_std)]
#![allow(unsafe_code, reason = "everything here is called from C")]

extern crate alloc;

#[cfg(panic = "abort")]
#[path = "../../rok_runtime/src/without_std.rs"]
mod without_std;

mod tape;

use alloc::boxed::Box;
use alloc::string::ToString;

use serde_core::de::DeserializeSeed;

use crate::tape::{Node, Tape};

/// The same as `Parsed` in the `json` package.
#[repr(C)]
pub struct Parsed {
    nodes: *const Node,
    /// The strings of the nodes, end to end, or else the error's message.
    text: *const u8,
    text_length: usize,
    /// Zero unless there is an error.
    line: usize,
    /// How many bytes of that line had been read.
    column: usize,
    owner: *mut Tape,
}

/// Parses one value. serde_json refuses 128 levels of nesting, which bounds the stack here and in the caller.
///
/// # Safety
/// `start` points to `length` bytes of UTF-8.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rok_json_parse(start: *const u8, length: usize) -> Parsed {
    // SAFETY: the caller's promise.
    let source = unsafe { core::str::from_utf8_unchecked(core::slice::from_raw_parts(start, length)) };
    let (mut parser, mut tape) = (serde_json::Deserializer::from_str(source), Box::<Tape>::default());
    let (mut line, mut column) = (0, 0);
    if let Err(error) = tape.deserialize(&mut parser).and_then(|()| parser.end()) {
        (line, column) = (error.line().max(1), error.column());
        tape.text = error.to_string();
        tape.text.truncate(tape.text.rfind(" at line ").unwrap_or(tape.text.len()));
    }
    let (nodes, text, text_length) = (tape.nodes.as_ptr(), tape.text.as_ptr(), tape.text.len());
    Parsed { nodes, text, text_length, line, column, owner: Box::into_raw(tape) }
}

/// # Safety
/// `owner` is from [`rok_json_parse`], and nothing of that result is used again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rok_json_free(owner: *mut Tape) {
    // SAFETY: the caller's promise.
    drop(unsafe { Box::from_raw(owner) });
}
