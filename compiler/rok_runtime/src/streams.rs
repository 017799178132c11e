//! The standard streams. Output goes through C's `stdout`, so it keeps its order with `printf`.
//!
//! glibc drops what is in a stream's buffer when a signal interrupts the write, or when the descriptor does
//! not block and is full. So the runtime uses C's buffer, but makes the system calls itself.

use core::ffi::{CStr, c_int, c_void};
use core::ptr::null_mut;

use crate::buffer::bytes;
use crate::fatal::fail;
use crate::files::{rok_read, rok_write};
use crate::global::Global;
use crate::threads;

unsafe extern "C" {
    safe static stdin: *mut libc::FILE;
    safe static stdout: *mut libc::FILE;
    fn fwrite_unlocked(start: *const c_void, size: usize, count: usize, stream: *mut libc::FILE) -> usize;
    fn flockfile(stream: *mut libc::FILE);
    fn funlockfile(stream: *mut libc::FILE);
    fn __flbf(stream: *mut libc::FILE) -> c_int;
    fn __fpurge(stream: *mut libc::FILE);
    fn __overflow(stream: *mut libc::FILE, byte: c_int) -> c_int;
}

/// The start of glibc's `FILE`. It cannot change, as macros such as `putc_unlocked` compile it into programs.
#[repr(C)]
struct FileHead {
    flags: c_int,
    for_reading: [*const u8; 3],
    pending_start: *const u8,
    pending_end: *const u8,
    write_limit: *const u8,
    buffer_start: *const u8,
    buffer_end: *const u8,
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

/// The error is an `errno`.
fn write_all(descriptor: c_int, mut rest: &[u8]) -> Result<(), c_int> {
    while !rest.is_empty() {
        // SAFETY: the pointer and the length are those of a slice.
        match unsafe { rok_write(descriptor, rest.as_ptr(), rest.len()) } {
            count @ 1.. => rest = rest.get(count.cast_unsigned()..).unwrap_or_default(),
            error if error == -(libc::EAGAIN as isize) => wait_for(descriptor, libc::POLLOUT),
            error => return Err(-error as c_int),
        }
    }
    Ok(())
}

/// Another process that shares a standard stream may have made it one that does not block.
fn wait_for(descriptor: c_int, events: libc::c_short) {
    // SAFETY: the count is that of the one entry.
    unsafe { libc::poll(&mut libc::pollfd { fd: descriptor, events, revents: 0 }, 1, -1) };
}

/// Empties the buffer of `stdout`. The caller keeps other threads out.
fn write_pending() -> Result<(), c_int> {
    // SAFETY: `stdout` is a valid stream, whose pending bytes lie between those two pointers.
    unsafe {
        let FileHead { pending_start, pending_end, .. } = stdout.cast::<FileHead>().read();
        if pending_start == pending_end {
            return Ok(());
        }
        let written =
            write_all(libc::fileno(stdout), bytes(pending_start, pending_end.addr() - pending_start.addr()));
        __fpurge(stdout);
        written
    }
}

/// Adds `text` to the buffer of `stdout`, if that takes no system call. The caller keeps other threads out.
fn try_to_buffer(text: &[u8]) -> bool {
    // SAFETY: `stdout` is a valid stream.
    unsafe {
        let FileHead { pending_end, write_limit, buffer_end, .. } = stdout.cast::<FileHead>().read();
        let fits_before = |end: *const u8| text.len() < end.addr().saturating_sub(pending_end.addr());
        let is_in_line = || __flbf(stdout) != 0 && !text.contains(&b'\n');
        (fits_before(write_limit) || fits_before(buffer_end) && is_in_line())
            && fwrite_unlocked(text.as_ptr().cast(), 1, text.len(), stdout) == text.len()
    }
}

#[cold]
fn write_after_pending(text: &[u8]) -> Result<(), c_int> {
    write_pending()?;
    // SAFETY: `stdout` is a valid stream. With nothing pending, this only makes its buffer ready for writing.
    let descriptor = unsafe {
        __overflow(stdout, libc::EOF);
        libc::fileno(stdout)
    };
    if try_to_buffer(text) { Ok(()) } else { write_all(descriptor, text) }
}

/// Ends the program if the output cannot be written: quietly, if its reader has only gone away.
fn check_output(written: Result<(), c_int>) {
    match written {
        Ok(()) => {}
        // SAFETY: `_exit` has no preconditions.
        Err(libc::EPIPE) => unsafe { libc::_exit(128 + libc::SIGPIPE) },
        Err(error) => {
            // SAFETY: `strerror` gives a C string for any number.
            let reason = unsafe { CStr::from_ptr(libc::strerror(error)) };
            fail(&[b"fatal error: cannot write to the standard output: ", reason.to_bytes()])
        }
    }
}

/// # Safety
/// `start` points to `length` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rok_stdout_write(start: *const u8, length: usize) {
    // SAFETY: the caller's promise.
    let text = unsafe { bytes(start, length) };
    exclusively(|| {
        if !try_to_buffer(text) {
            check_output(write_after_pending(text));
        }
    });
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
    exclusively(|| check_output(write_pending()));
}

/// Keeps the lock, so that no other thread prints after the failure.
pub fn flush_before_failing() {
    // SAFETY: `stdout` is a valid stream.
    unsafe { flockfile(stdout) };
    _ = write_pending();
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
pub fn write_to_stderr(text: &[u8]) {
    _ = write_all(libc::STDERR_FILENO, text);
}

/// Keeps other threads from the three functions below, until [`rok_stdin_unlock`].
#[unsafe(no_mangle)]
pub extern "C" fn rok_stdin_lock() {
    // SAFETY: `stdin` is a valid stream. Only its lock is used.
    unsafe { flockfile(stdin) };
}

/// # Safety
/// It matches a call of [`rok_stdin_lock`] on this thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rok_stdin_unlock() {
    // SAFETY: the caller's promise.
    unsafe { funlockfile(stdin) };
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
        let count = loop {
            // SAFETY: the buffer has that size.
            match unsafe { rok_read(libc::STDIN_FILENO, INPUT.get(), BUFFER_SIZE) } {
                error if error == -(libc::EAGAIN as isize) => wait_for(libc::STDIN_FILENO, libc::POLLIN),
                count => break count,
            }
        };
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
