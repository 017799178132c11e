//! What changes in the runtime once the pool of `rok_parallel` starts.

use core::ffi::{c_int, c_void};
use core::ptr::null_mut;

use crate::global::Global;
use crate::{collector, overflow};

#[repr(C)]
pub struct StackBase(pub *mut c_void);

unsafe extern "C" {
    pub safe fn GC_allow_register_threads();
    fn GC_get_stack_base(base: *mut StackBase) -> c_int;
    pub fn GC_register_my_thread(base: *const StackBase) -> c_int;
}

/// Set just before a second thread starts.
static AFTER_MAIN: Global<Option<extern "C" fn()>> = Global::new(None);

/// One for every `Atomic` of the standard library.
static mut ATOMICS: libc::pthread_mutex_t = libc::PTHREAD_MUTEX_INITIALIZER;

pub fn are_several() -> bool {
    AFTER_MAIN.get().is_some()
}

/// Waits for the work that `main` left behind.
pub fn finish() {
    if let Some(after_main) = AFTER_MAIN.get() {
        after_main();
    }
}

/// Called once, while there is still one thread.
#[unsafe(no_mangle)]
pub extern "C" fn rok_expect_threads(after_main: extern "C" fn()) {
    collector::forget_free_lists();
    AFTER_MAIN.set(Some(after_main));
    GC_allow_register_threads();
}

/// Lets the calling thread run rok code for the rest of the program.
#[unsafe(no_mangle)]
pub extern "C" fn rok_adopt_thread() {
    let mut base = StackBase(null_mut());
    // SAFETY: the first call fills in what the second reads.
    unsafe {
        GC_get_stack_base(&raw mut base);
        GC_register_my_thread(&raw const base);
    }
    overflow::give_handler_a_stack();
}

/// Held for one operation on an `Atomic`, during which no thread starts.
#[unsafe(no_mangle)]
pub extern "C" fn rok_lock_atomics() {
    if are_several() {
        // SAFETY: the mutex is initialized.
        unsafe { libc::pthread_mutex_lock(&raw mut ATOMICS) };
    }
}

/// # Safety
/// It matches a call of [`rok_lock_atomics`] on this thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rok_unlock_atomics() {
    if are_several() {
        // SAFETY: the caller's promise.
        unsafe { libc::pthread_mutex_unlock(&raw mut ATOMICS) };
    }
}

/// Lets the other threads run. Gives whether there are any.
#[unsafe(no_mangle)]
pub extern "C" fn rok_yield() -> bool {
    // SAFETY: `sched_yield` has no preconditions.
    are_several() && unsafe { libc::sched_yield() } == 0
}
