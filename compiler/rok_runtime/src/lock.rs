//! A mutex that guards no data of its own, so that C code and `fork` handlers can hold it.

use core::cell::UnsafeCell;
use core::sync::atomic::AtomicU64;
use core::sync::atomic::Ordering::Relaxed;

/// The number is the holder's `pthread_self`, or zero.
pub struct Lock(UnsafeCell<libc::pthread_mutex_t>, AtomicU64);

// SAFETY: a mutex is made to be shared.
unsafe impl Sync for Lock {}

impl Lock {
    pub const fn new() -> Self {
        Self(UnsafeCell::new(libc::PTHREAD_MUTEX_INITIALIZER), AtomicU64::new(0))
    }

    pub fn acquire(&'static self) {
        // SAFETY: the mutex is initialized, and never moves.
        unsafe { libc::pthread_mutex_lock(self.0.get()) };
        self.1.store(this_thread(), Relaxed);
    }

    pub fn is_held_here(&self) -> bool {
        self.1.load(Relaxed) == this_thread()
    }

    /// # Safety
    /// The calling thread holds the lock.
    pub unsafe fn release(&'static self) {
        self.1.store(0, Relaxed);
        // SAFETY: the caller's promise.
        unsafe { libc::pthread_mutex_unlock(self.0.get()) };
    }

    pub fn hold<T>(&'static self, action: impl FnOnce() -> T) -> T {
        self.acquire();
        let result = action();
        // SAFETY: it was acquired above.
        unsafe { self.release() };
        result
    }
}

fn this_thread() -> libc::pthread_t {
    // SAFETY: `pthread_self` has no preconditions.
    unsafe { libc::pthread_self() }
}

/// Like `std::sync::Once`, but it also works in a child that was forked during the action.
pub struct Once(UnsafeCell<libc::pthread_once_t>);

// SAFETY: only `pthread_once` touches the cell.
unsafe impl Sync for Once {}

impl Once {
    pub const fn new() -> Self {
        Self(UnsafeCell::new(libc::PTHREAD_ONCE_INIT))
    }

    pub fn call(&'static self, action: extern "C" fn()) {
        // SAFETY: the cell is initialized, and never moves.
        unsafe { libc::pthread_once(self.0.get(), action) };
    }
}
