//! Keeps the runtime usable in the child of a `fork`, where every thread but one has vanished.

use core::sync::atomic::AtomicUsize;
use core::sync::atomic::Ordering::Relaxed;

use crate::{collector, threads};

static DEPTH: AtomicUsize = AtomicUsize::new(0);

pub(crate) fn add_handlers() {
    // SAFETY: libc removes the handlers if this library is unloaded.
    unsafe { libc::pthread_atfork(Some(before), Some(after), Some(after_in_child)) };
}

/// Differs between a process and each of its ancestors.
#[unsafe(no_mangle)]
pub extern "C" fn rok_fork_depth() -> usize {
    DEPTH.load(Relaxed)
}

/// No thread may vanish in the middle of a change to what the lock guards.
unsafe extern "C" fn before() {
    collector::LOCK.acquire();
}

unsafe extern "C" fn after() {
    // SAFETY: `before` ran on this thread.
    unsafe { collector::LOCK.release() };
}

unsafe extern "C" fn after_in_child() {
    DEPTH.fetch_add(1, Relaxed);
    // SAFETY: `before` ran on this thread, which is now the only one.
    unsafe {
        threads::forget_others();
        after();
    }
}
