//! Finds the lines of a backtrace in the program's own DWARF.
//!
//! It is an object of its own, which only a program with debug info links. It makes itself known to the runtime as
//! the program is loaded.

#![cfg_attr(panic = "abort", no_std)]
#![allow(unsafe_code, reason = "everything here is called from C")]

extern crate alloc;

#[path = "../../rok_runtime/src/backtrace/image.rs"]
#[allow(dead_code, reason = "the runtime uses the rest")]
mod image;
#[cfg(panic = "abort")]
#[path = "../../rok_runtime/src/without_std.rs"]
mod without_std;

use addr2line::Context;
use addr2line::gimli::{Dwarf, EndianSlice, LittleEndian, SectionId};

use crate::image::{Describe, Frame, Image, Text};

unsafe extern "C" {
    safe fn rok_set_describer(describe: Describe);
}

#[used]
#[unsafe(link_section = ".init_array")]
static REGISTER: extern "C" fn() = rok_backtrace_register;

#[unsafe(no_mangle)]
extern "C" fn rok_backtrace_register() {
    rok_set_describer(describe);
}

type Reader<'a> = EndianSlice<'a, LittleEndian>;

extern "C" fn describe(
    image: &Image,
    frames: &[Frame; image::MAX_FRAMES],
    count: usize,
    show: extern "C" fn(&Frame),
) {
    let section =
        |id: SectionId| Ok::<_, ()>(Reader::new(image.section(id.name()).unwrap_or_default(), LittleEndian));
    let context = Dwarf::load(section).ok().and_then(|dwarf| Context::from_dwarf(dwarf).ok());
    for frame in &frames[..count] {
        if context.as_ref().and_then(|context| show_calls(context, frame, show)).is_none() {
            show(frame);
        }
    }
}

/// Shows the frame's inlined calls, innermost first, and then its own function. Fails before it has shown any.
fn show_calls(context: &Context<Reader>, frame: &Frame, show: extern "C" fn(&Frame)) -> Option<()> {
    let address = frame.address as u64;
    let folder =
        context.find_dwarf_and_unit(address).skip_all_loads()?.comp_dir.map_or(&[][..], |it| it.slice());
    let mut calls = context.find_frames(address).skip_all_loads().ok()?;
    let mut has_shown = None;
    while let Ok(Some(call)) = calls.next() {
        let mut shown = Frame {
            function: call.function.map_or(frame.function, |it| Text::new(it.name.slice())),
            ..*frame
        };
        if let Some(location) = call.location {
            // As the panic's own message has it.
            let file = location.file.unwrap_or_default().as_bytes();
            shown.file =
                Text::new(file.strip_prefix(folder).and_then(|it| it.strip_prefix(b"/")).unwrap_or(file));
            (shown.line, shown.column) = (location.line.unwrap_or(0), location.column.unwrap_or(0));
        }
        show(&shown);
        has_shown = Some(());
    }
    has_shown
}
