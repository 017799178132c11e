//! The ways in which a program ends early.

use core::fmt::Write;

use crate::backtrace;
use crate::buffer::{Output, bytes};
use crate::catch::{self, Panic};
use crate::global::Global;
use crate::streams::{flush_before_failing, write_to_stderr};

const PANIC_EXIT_CODE: i32 = 101;

/// Flushes the library's buffered writers. Absent until there has been one.
static FLUSH_WRITERS: Global<Option<extern "C" fn()>> = Global::new(None);

/// Has `flush` called when the program exits or panics, or when the library is unloaded. Call it once.
#[unsafe(no_mangle)]
pub extern "C" fn rok_flush_at_end(flush: extern "C" fn()) {
    FLUSH_WRITERS.set(Some(flush));
    // SAFETY: `atexit` has no preconditions.
    unsafe { libc::atexit(flush) };
}

/// Ends the program with a message, after what it has printed so far.
pub fn fail(parts: &[&[u8]]) -> ! {
    report(parts);
    end()
}

/// Like [`fail`], where rok code can still run: not in a signal handler, and not out of memory.
fn panic(parts: &[&[u8]]) -> ! {
    report(parts);
    backtrace::report();
    backtrace::rok_panic();
    if let Some(flush) = FLUSH_WRITERS.get() {
        // A writer may itself panic.
        FLUSH_WRITERS.set(None);
        flush();
    }
    end()
}

fn report(parts: &[&[u8]]) {
    flush_before_failing();
    for part in parts {
        write_to_stderr(part);
    }
    write_to_stderr(b"\n");
}

fn end() -> ! {
    // SAFETY: `_exit` has no preconditions. Unlike `exit`, it may be called from a signal handler.
    unsafe { libc::_exit(PANIC_EXIT_CODE) }
}

/// # Safety
/// `message` points to `length` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rok_fail(message: *const u8, length: usize) -> ! {
    // SAFETY: the caller's promise.
    fail(&[unsafe { bytes(message, length) }])
}

/// Panics at a place in the source, or at no place if `line` is zero.
///
/// # Safety
/// Each pointer is to as many bytes as its length says.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rok_panic_at(
    message: *const u8,
    message_length: usize,
    file: *const u8,
    file_length: usize,
    line: u32,
    column: u32,
) -> ! {
    // SAFETY: the caller's promise.
    let (message, file) = unsafe { (bytes(message, message_length), bytes(file, file_length)) };
    catch::throw_new(message, file, line, column);
    let thread = crate::spawn::name_of_this_thread();
    if line == 0 {
        panic(&[b"thread '", thread, b"' panicked:\n", message]);
    }
    let mut buffer = [0; 2 * ":4294967295".len()];
    let mut position = Output::over(&mut buffer);
    _ = write!(position, ":{line}:{column}");
    let length = position.needed();
    panic(&[b"thread '", thread, b"' panicked at ", file, &buffer[..length], b":\n", message])
}

/// Goes on with a panic that was caught, perhaps on another thread.
#[unsafe(no_mangle)]
pub extern "C" fn rok_resume(panic: &Panic) -> ! {
    catch::throw(panic);
    let Panic { message, message_length, file, file_length, line, column } = *panic;
    // SAFETY: a panic holds the lengths of its texts.
    unsafe { rok_panic_at(message, message_length, file, file_length, line, column) }
}

#[unsafe(no_mangle)]
pub extern "C" fn rok_out_of_memory() -> ! {
    catch::throw(&catch::OUT_OF_MEMORY);
    fail(&[b"fatal error: out of memory"])
}
