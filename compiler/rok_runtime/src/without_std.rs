//! What Rust needs in place of `std`. The optional parts of the runtime compile this file too.

use core::alloc::{GlobalAlloc, Layout};

unsafe extern "C" {
    fn rok_fail(message: *const u8, length: usize) -> !;
    safe fn rok_out_of_memory() -> !;
}

#[panic_handler]
fn on_panic(_: &core::panic::PanicInfo) -> ! {
    let message = "fatal error: a fault in the rok runtime";
    // SAFETY: the pointer and the length are those of a string.
    unsafe { rok_fail(message.as_ptr(), message.len()) }
}

/// For memory that the collector neither scans nor frees.
struct Malloc;

#[global_allocator]
static ALLOCATOR: Malloc = Malloc;

// SAFETY: `aligned_alloc` gives fresh memory of the size and alignment asked for.
unsafe impl GlobalAlloc for Malloc {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: a layout's alignment is a power of two.
        let memory = unsafe { libc::aligned_alloc(layout.align(), layout.pad_to_align().size()) };
        if memory.is_null() { rok_out_of_memory() } else { memory.cast() }
    }

    unsafe fn dealloc(&self, memory: *mut u8, _: Layout) {
        // SAFETY: the memory came from `alloc`.
        unsafe { libc::free(memory.cast()) }
    }
}
