//! What `Atomic` and `Mutex` need.

use core::arch::asm;
use core::sync::atomic::AtomicU64;
use core::sync::atomic::Ordering::SeqCst;

use crate::{embedding, threads};

#[unsafe(no_mangle)]
pub extern "C" fn rok_atomic_load(word: &AtomicU64) -> u64 {
    word.load(SeqCst)
}

/// Stores `new` if the word holds `old`, and gives what it held. It takes no lock, so a signal handler may call it.
#[unsafe(no_mangle)]
pub extern "C" fn rok_compare_exchange(word: &AtomicU64, mut old: u64, new: u64) -> u64 {
    if threads::are_several() {
        return word.compare_exchange(old, new, SeqCst, SeqCst).unwrap_or_else(|found| found);
    }
    // SAFETY: the word is writable. No other core uses it, and no signal comes within one instruction.
    unsafe {
        asm!("cmpxchg [{}], {}", in(reg) word.as_ptr(), in(reg) new, inout("rax") old, options(nostack))
    };
    old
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
