//! What the library's locks and queues need to make a thread wait.

use core::ptr::{from_ref, null};
use core::sync::atomic::AtomicU32;

use crate::{embedding, threads};

const SECOND: i64 = 1_000_000_000;

/// Sleeps if `word` holds `value`, until it is woken or the monotonic clock reaches `deadline`, which is in
/// nanoseconds. It may also return for no reason.
#[unsafe(no_mangle)]
pub extern "C" fn rok_futex_wait(word: &AtomicU32, value: u32, deadline: i64) {
    let limit = libc::timespec { tv_sec: deadline / SECOND, tv_nsec: deadline % SECOND };
    let limit = if deadline == i64::MAX { null() } else { from_ref(&limit) };
    let (operation, any) = (libc::FUTEX_WAIT_BITSET | libc::FUTEX_PRIVATE_FLAG, libc::FUTEX_BITSET_MATCH_ANY);
    // SAFETY: the word is valid, and so is the limit unless it is null.
    unsafe { libc::syscall(libc::SYS_futex, word.as_ptr(), operation, value, limit, null::<u32>(), any) };
}

/// Wakes at most `count` of the threads that sleep on `word`.
#[unsafe(no_mangle)]
pub extern "C" fn rok_futex_wake(word: &AtomicU32, count: i32) {
    // SAFETY: the word is valid.
    unsafe {
        libc::syscall(libc::SYS_futex, word.as_ptr(), libc::FUTEX_WAKE | libc::FUTEX_PRIVATE_FLAG, count)
    };
}

/// Tells the core that the thread is only waiting for another.
#[unsafe(no_mangle)]
pub extern "C" fn rok_spin() {
    core::hint::spin_loop();
}

/// Whether nobody could release a lock: no other thread has run rok code since the call before, so the caller's
/// latest try was not merely too early.
#[unsafe(no_mangle)]
pub extern "C" fn rok_is_alone() -> bool {
    let has_tasks = embedding::has_unfinished_tasks();
    threads::current().has_stayed_alone() && !has_tasks
}
