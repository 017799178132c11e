//! Calls into a shared library, from any thread of a program that is not rok.
//!
//! One call runs at a time, as the rest of the runtime assumes. The collector knows a thread only during
//! its call, and sees only the stack of that call and this library's own statics.

use core::ffi::{c_int, c_void};
use core::ptr::null_mut;

use crate::global::Global;
use crate::threads::{GC_allow_register_threads, GC_register_my_thread, StackBase};
use crate::{collector, process};

unsafe extern "C" {
    fn GC_set_stackbottom(thread: *mut c_void, base: *const StackBase);
    fn GC_unregister_my_thread() -> c_int;
}

/// Recursive, because rok may call C that calls back.
static mut TURN: libc::pthread_mutex_t = libc::PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static DEPTH: Global<usize> = Global::new(0);
static HAS_STARTED: Global<bool> = Global::new(false);

/// # Safety
/// `frame` is in the caller's stack frame, which holds no pointer from the collector. The caller calls
/// [`rok_leave`] before it returns.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rok_enter(frame: *mut c_void) {
    let base = StackBase(frame);
    // SAFETY: the mutex is initialized, and while it is held no other call is starting or ending.
    unsafe {
        libc::pthread_mutex_lock(&raw mut TURN);
        if !HAS_STARTED.get() {
            start(&base);
        } else if DEPTH.get() == 0 {
            GC_register_my_thread(&raw const base);
        }
    }
    DEPTH.set(DEPTH.get() + 1);
}

/// # Safety
/// It matches a call of [`rok_enter`] on this thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rok_leave() {
    DEPTH.set(DEPTH.get() - 1);
    // SAFETY: this thread holds the mutex, and is registered until its outermost call ends.
    unsafe {
        if DEPTH.get() == 0 {
            GC_unregister_my_thread();
        }
        libc::pthread_mutex_unlock(&raw mut TURN);
    }
}

/// Starting the collector registers the calling thread.
fn start(base: &StackBase) {
    HAS_STARTED.set(true);
    process::start_without_arguments();
    // SAFETY: before the collector starts, a null thread means the one that will start it.
    unsafe { GC_set_stackbottom(null_mut(), base) };
    collector::start();
    GC_allow_register_threads();
}
