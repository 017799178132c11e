//! The standard streams. Output goes through C's `stdout`, so it keeps its order with `printf`.

use core::ffi::{c_int, c_void};
use core::ptr::null_mut;

use crate::buffer::bytes;
use crate::fatal::fail;
use crate::files::{rok_errno, rok_read, rok_write};
use crate::global::Global;
use crate::threads;

unsafe extern "C" {
    safe static stdout: *mut libc::FILE;
    fn fwrite_unlocked(start: *const c_void, size: usize, count: usize, stream: *mut libc::FILE) -> usize;
    fn flockfile(stream: *mut libc::FILE);
    fn funlockfile(stream: *mut libc::FILE);
    fn fflush_unlocked(stream: *mut libc::FILE) -> c_int;
}

const BUFFER_SIZE: usize = 64 << 10;

static INPUT: Global<*mut u8> = Global::new(null_mut());
static INPUT_START: Global<usize> = Global::new(0);
static INPUT_END: Global<usize> = Global::new(0);

pub fn start() {
    // SAFETY: nothing has been written yet, and the buffer is never freed.
    unsafe {
        let mode = if libc::isatty(libc::STDOUT_FILENO) == 1 { libc::_IOLBF } else { libc::_IOFBF };
        libc::setvbuf(stdout, libc::malloc(BUFFER_SIZE).cast(), mode, BUFFER_SIZE);
    }
}

/// Keeps other threads from writing to either stream meanwhile. It may nest.
fn exclusively(write: impl FnOnce()) {
    if !threads::are_several() {
        return write();
    }
    // SAFETY: `stdout` is a valid stream.
    unsafe { flockfile(stdout) };
    write();
    // SAFETY: this thread has the lock.
    unsafe { funlockfile(stdout) };
}

/// Ends the program if the output cannot be written: quietly, if its reader has only gone away.
fn check_output(succeeded: bool) {
    if succeeded {
        return;
    }
    if rok_errno() == libc::EPIPE {
        // SAFETY: `_exit` has no preconditions.
        unsafe { libc::_exit(128 + libc::SIGPIPE) }
    }
    fail(&[b"fatal error: cannot write to the standard output"]);
}

/// # Safety
/// `start` points to `length` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rok_stdout_write(start: *const u8, length: usize) {
    // SAFETY: the caller's promise.
    exclusively(|| check_output(unsafe { fwrite_unlocked(start.cast(), 1, length, stdout) } == length));
}

/// # Safety
/// `start` points to `length` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rok_stdout_write_line(start: *const u8, length: usize) {
    // SAFETY: the caller's promise.
    exclusively(|| unsafe {
        rok_stdout_write(start, length);
        rok_stdout_write(b"\n".as_ptr(), 1);
    });
}

#[unsafe(no_mangle)]
pub extern "C" fn rok_stdout_flush() {
    // SAFETY: `stdout` is a valid stream.
    exclusively(|| check_output(unsafe { fflush_unlocked(stdout) } == 0));
}

/// Keeps the lock, so that the first thread to fail has the last word.
pub fn flush_before_failing() {
    // SAFETY: `stdout` is a valid stream. The failure must be reported even if its reader has gone.
    unsafe {
        libc::signal(libc::SIGPIPE, libc::SIG_IGN);
        flockfile(stdout);
        fflush_unlocked(stdout);
    }
}

/// Writes at once, after any pending output, so that the two streams interleave as written.
///
/// # Safety
/// `start` points to `length` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rok_stderr_write(start: *const u8, length: usize) {
    exclusively(|| {
        rok_stdout_flush();
        // SAFETY: the caller's promise.
        write_to_stderr(unsafe { bytes(start, length) });
    });
}

/// Gives up on an error, as there is nowhere left to report it.
pub fn write_to_stderr(mut rest: &[u8]) {
    while !rest.is_empty() {
        // SAFETY: the pointer and the length are those of a slice.
        let written = unsafe { rok_write(libc::STDERR_FILENO, rest.as_ptr(), rest.len()) };
        match usize::try_from(written) {
            Ok(count @ 1..) => rest = rest.get(count..).unwrap_or_default(),
            _ => return,
        }
    }
}

/// The number of bytes at [`rok_stdin_data`], after reading more if there were none. Zero is the end.
#[unsafe(no_mangle)]
pub extern "C" fn rok_stdin_fill() -> isize {
    if INPUT_START.get() == INPUT_END.get() {
        // A prompt must be seen before the program waits for its answer.
        rok_stdout_flush();
        if INPUT.get().is_null() {
            // SAFETY: `malloc` has no preconditions. If it fails, so does the read.
            INPUT.set(unsafe { libc::malloc(BUFFER_SIZE) }.cast());
        }
        // SAFETY: the buffer has that size.
        let count = unsafe { rok_read(libc::STDIN_FILENO, INPUT.get(), BUFFER_SIZE) };
        let Ok(end) = usize::try_from(count) else { return count };
        INPUT_START.set(0);
        INPUT_END.set(end);
    }
    (INPUT_END.get() - INPUT_START.get()).cast_signed()
}

#[unsafe(no_mangle)]
pub extern "C" fn rok_stdin_data() -> *const u8 {
    INPUT.get().wrapping_add(INPUT_START.get())
}

#[unsafe(no_mangle)]
pub extern "C" fn rok_stdin_consume(count: usize) {
    INPUT_START.set(INPUT_START.get().saturating_add(count).min(INPUT_END.get()));
}
