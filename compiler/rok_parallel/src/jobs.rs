//! The pool, as the library's scheduler (`stdlib/core/task`) uses it.

use crate::pool;

/// Runs `job` on the pool.
#[unsafe(no_mangle)]
pub extern "C" fn rok_parallel_start_job(job: extern "C" fn()) {
    pool::spawn(move || job());
}

/// Runs `job` on a thread of its own.
#[unsafe(no_mangle)]
pub extern "C" fn rok_parallel_start_spare(job: extern "C" fn()) {
    pool::spawn_spare(move || job());
}

#[unsafe(no_mangle)]
pub extern "C" fn rok_parallel_size() -> usize {
    pool::size()
}

#[unsafe(no_mangle)]
pub extern "C" fn rok_parallel_has_queued_jobs() -> bool {
    pool::has_queued_jobs()
}

/// Whether the thread with this id waits in the kernel, instead of running or waiting for a core.
#[unsafe(no_mangle)]
pub extern "C" fn rok_parallel_is_asleep(thread: libc::pid_t) -> bool {
    let status = std::fs::read(format!("/proc/self/task/{thread}/stat")).unwrap_or_default();
    // The state follows the thread's name, which is in parentheses and may hold any.
    let after_name = status.rsplit(|byte| *byte == b')').next().unwrap_or_default();
    matches!(after_name.get(1), Some(b'S' | b'D'))
}
