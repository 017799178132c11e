//! C's `main`, and what Rust needs in place of `std`.

use core::alloc::{GlobalAlloc, Layout};
use core::ffi::{c_char, c_int};

use crate::fatal::{fail, rok_out_of_memory};
use crate::{embedding, process, threads};

unsafe extern "C" {
    safe fn rok_main() -> c_int;
}

#[unsafe(no_mangle)]
extern "C" fn main(_count: c_int, arguments: *const *const c_char) -> c_int {
    let mut frame = 0usize;
    // SAFETY: `rok_main` has a frame of its own, and this function never returns.
    unsafe { threads::rok_enter(&raw mut frame) };
    threads::note_main();
    process::start_executable(arguments);
    let code = rok_main();
    embedding::wait_for_tasks();
    process::rok_exit(code)
}

#[panic_handler]
fn on_panic(_: &core::panic::PanicInfo) -> ! {
    fail(&[b"fatal error: a fault in the rok runtime"])
}

/// For short-lived strings.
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
