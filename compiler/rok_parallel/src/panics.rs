//! Carries a panic from the thread that met it to the one that waits, where a catch is waiting for it.

use std::ffi::c_void;
use std::ptr::{null, null_mut};

use crate::runtime::{fail, rok_panic_at};

/// The runtime's record of a catch. Null where a panic is to end the process.
pub type Boundary = *mut c_void;
/// On the collector's heap. Null for none.
pub type Panic = *mut c_void;

unsafe extern "C" {
    pub safe fn rok_boundary() -> Boundary;
    pub safe fn rok_task_begins() -> Boundary;
    pub fn rok_task_ends(boundary: Boundary, panic: Panic);
    pub safe fn rok_release_on_panic(action: extern "C" fn(*mut c_void), object: *mut c_void);
    pub safe fn rok_cancel_release(object: *mut c_void);
    fn rok_catch_for(boundary: Boundary, body: crate::Region, environment: *mut c_void) -> Panic;
    fn rok_resume(panic: Panic) -> !;
}

/// # Safety
/// The boundary lasts until this returns. A panic drops nothing that `body` holds.
pub unsafe fn catch_for<F: Fn()>(boundary: Boundary, body: F) -> Panic {
    unsafe extern "C" fn call<F: Fn()>(body: *mut c_void) {
        // SAFETY: it is the closure below.
        unsafe { (*body.cast::<F>())() }
    }
    // SAFETY: the caller's promise.
    unsafe { rok_catch_for(boundary, call::<F>, (&raw const body).cast_mut().cast()) }
}

/// For a panic after which the process cannot go on.
pub fn uncaught(body: impl Fn()) {
    // SAFETY: there is no boundary, and no jump.
    unsafe { catch_for(null_mut(), body) };
}

/// # Safety
/// It is null, or from [`catch_for`].
pub unsafe fn resume_if_any(panic: Panic) {
    if !panic.is_null() {
        // SAFETY: the caller's promise.
        unsafe { rok_resume(panic) }
    }
}

/// The caller holds no lock.
pub fn panic(message: &str) -> ! {
    if rok_boundary().is_null() {
        fail(&format!("panic: {message}"));
    }
    // SAFETY: the pointer and the length are those of a string.
    unsafe { rok_panic_at(message.as_ptr(), message.len(), null(), 0, 0, 0) }
}
