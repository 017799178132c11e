//! The calls behind `rok::std::process` whose structures differ between targets.

use core::ffi::{c_char, c_int, c_short};
use core::mem::zeroed;

use crate::files::retrying;

/// Starts the program that the first argument names, and gives its process. Each of `streams` becomes the child's
/// descriptor of that position, unless it is negative.
///
/// # Safety
/// `arguments` and `variables` are C strings up to a null pointer. `directory` is one, or null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rok_spawn(
    arguments: *const *mut c_char,
    variables: *const *mut c_char,
    directory: *const c_char,
    streams: &[c_int; 3],
    group: Option<&libc::pid_t>,
) -> isize {
    // SAFETY: the caller's promise, and libc sets up each structure before it is used.
    unsafe {
        let (mut actions, mut options, mut signals, mut process) = (zeroed(), zeroed(), zeroed(), 0);
        libc::posix_spawn_file_actions_init(&mut actions);
        libc::posix_spawnattr_init(&mut options);
        // If this program runs with a standard stream closed, a source may be the target of another.
        let copy =
            |source| if source < 0 { None } else { Some(libc::fcntl(source, libc::F_DUPFD_CLOEXEC, 3)) };
        let copies = streams.map(copy);
        let mut error = 0;
        for (target, source) in (0..).zip(copies) {
            error |= source
                .map_or(0, |source| libc::posix_spawn_file_actions_adddup2(&mut actions, source, target));
        }
        if !directory.is_null() {
            error |= libc::posix_spawn_file_actions_addchdir_np(&mut actions, directory);
        }
        // A host, such as Python, may ignore or block signals that the child relies on.
        libc::posix_spawnattr_setsigmask(&mut options, &signals);
        libc::sigaddset(&mut signals, libc::SIGPIPE);
        libc::posix_spawnattr_setsigdefault(&mut options, &signals);
        let mut flags = libc::POSIX_SPAWN_SETSIGMASK | libc::POSIX_SPAWN_SETSIGDEF;
        if let Some(&group) = group {
            libc::posix_spawnattr_setpgroup(&mut options, group);
            flags |= libc::POSIX_SPAWN_SETPGROUP;
        }
        libc::posix_spawnattr_setflags(&mut options, flags as c_short);
        let error = match error {
            0 => libc::posix_spawnp(&mut process, *arguments, &actions, &options, arguments, variables),
            _ if copies.contains(&Some(-1)) => libc::EMFILE,
            _ => libc::ENOMEM,
        };
        copies.into_iter().flatten().for_each(|copy| _ = libc::close(copy));
        libc::posix_spawn_file_actions_destroy(&mut actions);
        libc::posix_spawnattr_destroy(&mut options);
        (if error == 0 { process } else { -error }) as isize
    }
}

/// The status of a child that has ended, as `waitpid` gives it. Unless it `blocks`, one that has not fails with `EAGAIN`.
#[unsafe(no_mangle)]
pub extern "C" fn rok_wait_for_child(process: libc::pid_t, blocks: bool) -> isize {
    let (mut status, options) = (0, if blocks { 0 } else { libc::WNOHANG });
    // SAFETY: `status` is writable.
    match retrying(|| unsafe { libc::waitpid(process, &raw mut status, options) } as isize) {
        0 => -libc::EAGAIN as isize,
        1.. => status as isize,
        error => error,
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn rok_open_process(process: libc::pid_t) -> isize {
    // SAFETY: the call takes a process and flags.
    retrying(|| unsafe { libc::syscall(libc::SYS_pidfd_open, process, 0) } as isize)
}

/// Waits until one of the two has bytes or has ended, and gives its position. A negative descriptor never does.
#[unsafe(no_mangle)]
pub extern "C" fn rok_await_readable(first: c_int, second: c_int) -> isize {
    let mut both = [first, second].map(|fd| libc::pollfd { fd, events: libc::POLLIN, revents: 0 });
    // SAFETY: the array has that length.
    match retrying(|| unsafe { libc::poll(both.as_mut_ptr(), 2, -1) } as isize) {
        0.. => isize::from(both[0].revents == 0),
        error => error,
    }
}
