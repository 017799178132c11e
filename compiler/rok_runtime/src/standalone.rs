//! C's `main`.

use core::ffi::{c_char, c_int};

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
