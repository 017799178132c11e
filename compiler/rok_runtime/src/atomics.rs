//! What `Atomic`, `Mutex` and computed statics need.

use crate::lock::Lock;
use crate::{embedding, threads};

/// One for every `Atomic` of the standard library.
pub(crate) static LOCK: Lock = Lock::new();

/// Held for one operation on an `Atomic`, during which no thread starts.
#[unsafe(no_mangle)]
pub extern "C" fn rok_lock_atomics() {
    if threads::are_several() {
        LOCK.acquire();
    }
}

/// # Safety
/// It matches a call of [`rok_lock_atomics`] on this thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rok_unlock_atomics() {
    if threads::are_several() {
        // SAFETY: the caller's promise.
        unsafe { LOCK.release() };
    }
}

/// Lets the holder of a `Mutex` run. Gives false if there is none: no other thread has run rok code since the
/// call before, so the caller's latest try was not merely too early.
#[unsafe(no_mangle)]
pub extern "C" fn rok_yield() -> bool {
    let has_tasks = embedding::has_unfinished_tasks();
    if threads::current().has_stayed_alone() && !has_tasks {
        return false;
    }
    // SAFETY: `sched_yield` has no preconditions.
    unsafe { libc::sched_yield() };
    true
}
