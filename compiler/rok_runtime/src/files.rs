//! The file calls whose flags or structures differ between targets. The library calls libc for the rest.

use core::ffi::{c_char, c_int};
use core::mem::zeroed;
use core::ptr::{null, null_mut};

/// The C flag for each bit of `rok_open`'s options, above the two for reading and writing.
const OPEN_FLAGS: [c_int; 6] =
    [libc::O_APPEND, libc::O_TRUNC, libc::O_CREAT, libc::O_EXCL, libc::O_DIRECTORY, libc::O_NOFOLLOW];

/// The same as `Metadata` in `rok::std::fs`. Times are nanoseconds since the Unix epoch.
#[repr(C)]
pub struct Status {
    size: u64,
    mode: u64,
    accessed: i64,
    modified: i64,
    changed: i64,
    owner: u32,
    group: u32,
}

#[unsafe(no_mangle)]
pub extern "C" fn rok_errno() -> c_int {
    // SAFETY: libc gives the address of this thread's `errno`.
    unsafe { *libc::__errno_location() }
}

/// Repeats a system call for as long as signals interrupt it.
pub(crate) fn retrying(mut call: impl FnMut() -> isize) -> isize {
    loop {
        match call() {
            result @ 0.. => return result,
            _ if rok_errno() == libc::EINTR => {}
            _ => return -(rok_errno() as isize),
        }
    }
}

/// Opens `path` under `directory`. From the lowest, the bits of `options` are: read, write, append,
/// truncate, create, only if new, only a directory, and not through a link.
///
/// # Safety
/// `path` is a C string.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rok_open(directory: c_int, path: *const c_char, options: u32, mode: u32) -> isize {
    let access = match options & 0b11 {
        0b11 => libc::O_RDWR,
        0b10 => libc::O_WRONLY,
        _ => libc::O_RDONLY,
    };
    let chosen = OPEN_FLAGS.iter().enumerate().filter(|(bit, _)| options & (0b100 << bit) != 0);
    let flags = chosen.fold(access | libc::O_CLOEXEC, |flags, (_, flag)| flags | flag);
    // SAFETY: the caller's promise.
    retrying(|| unsafe { libc::openat(directory, path, flags, mode) } as isize)
}

/// # Safety
/// `start` points to `length` writable bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rok_read(descriptor: c_int, start: *mut u8, length: usize) -> isize {
    // SAFETY: the caller's promise.
    retrying(|| unsafe { libc::read(descriptor, start.cast(), length) })
}

/// Fails, where a plain `write` would kill the process, if the reader has gone or the file is too large.
/// The signals for those are blocked rather than ignored, as a host or a child may rely on them.
///
/// # Safety
/// `start` points to `length` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rok_write(descriptor: c_int, start: *const u8, length: usize) -> isize {
    // SAFETY: the caller's promise, and a zeroed set of signals is an empty one.
    unsafe {
        let [mut fatal, mut before]: [libc::sigset_t; 2] = zeroed();
        libc::sigaddset(&raw mut fatal, libc::SIGPIPE);
        libc::sigaddset(&raw mut fatal, libc::SIGXFSZ);
        libc::pthread_sigmask(libc::SIG_BLOCK, &raw const fatal, &raw mut before);
        let result = retrying(|| libc::write(descriptor, start.cast(), length));
        // A write that is cut short raises the signal too.
        if result != length.cast_signed() {
            libc::sigtimedwait(&raw const fatal, null_mut(), &libc::timespec { tv_sec: 0, tv_nsec: 0 });
        }
        libc::pthread_sigmask(libc::SIG_SETMASK, &raw const before, null_mut());
        result
    }
}

/// A second descriptor, which a child process does not inherit.
#[unsafe(no_mangle)]
pub extern "C" fn rok_duplicate(descriptor: c_int) -> isize {
    // SAFETY: the call fails on a number that is no descriptor.
    retrying(|| unsafe { libc::fcntl(descriptor, libc::F_DUPFD_CLOEXEC, 0) } as isize)
}

#[unsafe(no_mangle)]
pub extern "C" fn rok_lock_file(descriptor: c_int, operation: c_int) -> isize {
    // SAFETY: the call fails on a number that is no descriptor.
    retrying(|| unsafe { libc::flock(descriptor, operation) } as isize)
}

/// Describes `path` under `descriptor`, or `descriptor` itself if `path` is null.
///
/// # Safety
/// `path` is a C string or null, and `status` is writable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rok_status(
    descriptor: c_int,
    path: *const c_char,
    follows_links: bool,
    status: *mut Status,
) -> isize {
    let flags = if follows_links { 0 } else { libc::AT_SYMLINK_NOFOLLOW };
    let nanoseconds =
        |seconds: i64, fraction: i64| seconds.saturating_mul(1_000_000_000).saturating_add(fraction);
    // SAFETY: the caller's promise, and a zeroed `stat` is valid.
    unsafe {
        let mut found: libc::stat = zeroed();
        let result = retrying(|| match path.is_null() {
            true => libc::fstat(descriptor, &raw mut found) as isize,
            false => libc::fstatat(descriptor, path, &raw mut found, flags) as isize,
        });
        status.write(Status {
            size: found.st_size.cast_unsigned(),
            mode: found.st_mode.into(),
            accessed: nanoseconds(found.st_atime, found.st_atime_nsec),
            modified: nanoseconds(found.st_mtime, found.st_mtime_nsec),
            changed: nanoseconds(found.st_ctime, found.st_ctime_nsec),
            owner: found.st_uid,
            group: found.st_gid,
        });
        result
    }
}

/// The name of the next entry, valid until the next call. Null at the end, with `errno` zero, and on an error.
///
/// # Safety
/// `directory` is open.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rok_next_entry(directory: *mut libc::DIR) -> *const c_char {
    // SAFETY: the caller's promise. An entry may be shorter than `dirent`, so no reference to it is made.
    unsafe {
        *libc::__errno_location() = 0;
        let entry = libc::readdir(directory);
        if entry.is_null() { null() } else { (&raw const (*entry).d_name).cast() }
    }
}
