//! Memory for keys, which is overwritten before the collector uses it again.

use core::ffi::c_void;
use core::ptr::null_mut;

use crate::collector::{rok_alloc_atomic, with_heap};

type Finalizer = unsafe extern "C" fn(object: *mut c_void, data: *mut c_void);

unsafe extern "C" {
    safe fn GC_base(inside: *mut c_void) -> *mut c_void;
    fn GC_size(object: *const c_void) -> usize;
    fn GC_register_finalizer_no_order(
        object: *mut c_void,
        finalizer: Finalizer,
        data: *mut c_void,
        old_finalizer: *mut Finalizer,
        old_data: *mut *mut c_void,
    );
}

/// Zeroed memory that holds no pointers. Never null.
#[unsafe(no_mangle)]
pub extern "C" fn rok_alloc_secret(size: usize) -> *mut c_void {
    unsafe extern "C" fn wipe(object: *mut c_void, _: *mut c_void) {
        // SAFETY: the collector passes one of its objects, which nothing can reach.
        unsafe { libc::explicit_bzero(object, GC_size(object)) }
    }
    let memory = rok_alloc_atomic(size.max(1));
    // SAFETY: the memory is the collector's, and has that size.
    unsafe {
        memory.write_bytes(0, size);
        with_heap(|| {
            GC_register_finalizer_no_order(GC_base(memory), wipe, null_mut(), null_mut(), null_mut())
        });
    }
    memory
}
