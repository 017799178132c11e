//! What this crate uses of `rok_runtime`.

use core::ffi::c_void;

pub type Body = unsafe extern "C" fn(*mut c_void);

/// `rok_runtime` has the same definition.
#[repr(C)]
pub struct Panic {
    pub message: *const u8,
    pub message_length: usize,
    pub file: *const u8,
    pub file_length: usize,
    pub line: u32,
    pub column: u32,
}

unsafe extern "C" {
    pub fn rok_catch(body: Body, environment: *mut c_void) -> *const Panic;
    pub fn rok_alloc_root(size: usize) -> *mut c_void;
    pub fn rok_free(inside: *mut c_void);
    pub fn rok_object_around(inside: *const c_void) -> *mut c_void;
    pub fn rok_tensor_allocate(size: usize) -> *mut c_void;
    pub safe fn rok_out_of_memory() -> !;
    pub safe fn rok_stdout_flush();
    fn rok_enter(frame: *mut usize);
    fn rok_leave(frame: *mut usize);
}

/// Lets `job` run rok code and use the collector, which does not scan what it captures.
pub fn inside_rok<T>(job: impl FnOnce() -> T) -> T {
    #[inline(never)]
    fn in_own_frame<T>(job: impl FnOnce() -> T) -> T {
        job()
    }
    let mut frame = 0;
    // SAFETY: the calls match, and the job's frames are below this one.
    unsafe {
        rok_enter(&raw mut frame);
        let result = in_own_frame(job);
        rok_leave(&raw mut frame);
        result
    }
}
