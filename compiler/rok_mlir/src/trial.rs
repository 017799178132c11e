//! Tries work in a copy of the process, for parts of MLIR that crash on input which nothing can tell from good input.

use std::io::{Error, ErrorKind};

/// Work that takes longer has hung.
const MAX_CPU_SECONDS: libc::rlim_t = 20;

/// Whether the work ends by itself. Nothing that it does to memory lasts, and nothing that it prints is shown.
pub fn survives(work: impl FnOnce()) -> std::io::Result<bool> {
    // SAFETY: the child has only this thread, which is the only one in MLIR, and it never returns from here.
    let child = unsafe { libc::fork() };
    if child == 0 {
        // SAFETY: each call takes only numbers, or a limit that outlives it.
        unsafe {
            libc::close(libc::STDERR_FILENO);
            libc::prctl(libc::PR_SET_DUMPABLE, 0);
            libc::setrlimit(
                libc::RLIMIT_CPU,
                &libc::rlimit { rlim_cur: MAX_CPU_SECONDS, rlim_max: MAX_CPU_SECONDS },
            );
            let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(work));
            libc::_exit(outcome.is_err().into());
        }
    }
    let mut status = 0;
    // SAFETY: `status` outlives the call.
    while child < 0 || unsafe { libc::waitpid(child, &raw mut status, 0) } < 0 {
        let error = Error::last_os_error();
        if child < 0 || error.kind() != ErrorKind::Interrupted {
            return Err(error);
        }
    }
    Ok(status == 0)
}
