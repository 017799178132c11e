//! What this crate uses of `rok_runtime`.

use std::ffi::c_void;

unsafe extern "C" {
    pub safe fn rok_alloc(size: usize) -> *mut c_void;
    pub safe fn rok_expect_pool(tasks: &'static Tasks) -> bool;
    pub safe fn rok_count_threads() -> usize;
    pub safe fn rok_fork_depth() -> usize;
    pub safe fn rok_collect();
    pub safe fn rok_count_collections() -> usize;
    pub safe fn rok_tensor_observe_frees(observer: extern "C" fn(*mut c_void));
    pub fn rok_stdout_write(start: *const u8, length: usize);
    pub fn rok_panic_at(
        text: *const u8,
        length: usize,
        file: *const u8,
        file_length: usize,
        line: u32,
        column: u32,
    ) -> !;
    fn rok_link(link: *mut *mut c_void) -> bool;
    fn rok_unlink(link: *mut *mut c_void);
    safe fn rok_alloc_root(size: usize) -> *mut c_void;
    fn rok_free(object: *mut c_void);
    fn rok_enter(frame: *mut usize);
    fn rok_leave(frame: *mut usize);
    fn rok_fail(message: *const u8, length: usize) -> !;
}

/// `rok_runtime` has the same definition.
#[repr(C)]
pub struct Tasks {
    pub wait_for_all: extern "C" fn(),
    pub are_any_unfinished: extern "C" fn() -> bool,
    pub wait_for_zero: extern "C" fn(&std::sync::atomic::AtomicUsize),
}

/// Lets `job` run rok code. What it captures is not scanned.
pub fn inside_rok(job: impl FnOnce()) {
    #[inline(never)]
    fn in_own_frame(job: impl FnOnce()) {
        job();
    }
    let mut frame = 0;
    // SAFETY: the calls match, and the job's frames are below this one.
    unsafe {
        rok_enter(&raw mut frame);
        in_own_frame(job);
        rok_leave(&raw mut frame);
    }
}

/// Ends the program with exit code 101.
pub fn fail(message: &str) -> ! {
    // SAFETY: the pointer and the length are those of a string.
    unsafe { rok_fail(message.as_ptr(), message.len()) }
}

/// Moves a value to the collector's heap. It lives while a stack, a [`Root`] or another such value refers to it.
pub fn collected<T>(value: T) -> &'static T {
    const { assert!(align_of::<T>() <= 16 && !std::mem::needs_drop::<T>()) };
    let place = rok_alloc(size_of::<T>()).cast::<T>();
    // SAFETY: the memory is fresh, large enough and aligned to 16 bytes.
    unsafe {
        place.write(value);
        &*place
    }
}

/// Keeps a collected value alive from memory that the collector does not scan, such as the pool's queue.
pub struct Root<T: 'static>(*mut &'static T);

// SAFETY: it is a shared reference, in a cell that any thread may free.
unsafe impl<T: Sync> Send for Root<T> {}

impl<T> Root<T> {
    pub fn new(value: &'static T) -> Self {
        let cell = rok_alloc_root(size_of::<&T>()).cast::<&T>();
        // SAFETY: the cell has room for a reference.
        unsafe { cell.write(value) };
        Self(cell)
    }

    pub fn get(&self) -> &T {
        // SAFETY: the cell is filled in `new` and freed in `drop`.
        unsafe { *self.0 }
    }
}

impl<T> Drop for Root<T> {
    fn drop(&mut self) {
        // SAFETY: the cell is from the collector, and this is its only owner.
        unsafe { rok_free(self.0.cast()) }
    }
}

/// An address in one of the collector's objects, which does not keep that alive.
pub struct Weak(*mut *mut c_void);

impl Weak {
    /// Absent if the memory is not the collector's.
    ///
    /// # Safety
    /// It is dropped before the object is freed by hand.
    pub unsafe fn new(inside: *mut c_void) -> Option<Weak> {
        let weak = Weak(Box::into_raw(Box::new(inside)));
        // SAFETY: the caller's promise, and the collector does not scan a box.
        unsafe { rok_link(weak.0) }.then_some(weak)
    }

    /// Absent once the object has been collected.
    pub fn get(&self) -> Option<*mut c_void> {
        // SAFETY: the collector writes the box only while this thread is stopped.
        Some(unsafe { self.0.read_volatile() }).filter(|address| !address.is_null())
    }
}

impl Drop for Weak {
    fn drop(&mut self) {
        // SAFETY: the box is from `new`, and this is its only owner.
        unsafe {
            rok_unlink(self.0);
            drop(Box::from_raw(self.0));
        }
    }
}
