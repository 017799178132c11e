#![no_main]

// `tools/fuzz` builds this library from `npy.rok`.
#[link(name = "npy_harness")]
unsafe extern "C" {
    fn read_npy(bytes: *const u8, length: usize);
    fn rok_enter(frame: *mut usize);
    fn rok_leave();
}

libfuzzer_sys::fuzz_target!(init: rok_fuzz::report_stack_overflows(), |bytes: &[u8]| {
    let mut frame = 0;
    // SAFETY: the call is announced to the collector as that of any rok library is. The harness only reads
    // the bytes, and keeps no pointer to them.
    unsafe {
        rok_enter(&raw mut frame);
        read_npy(bytes.as_ptr(), bytes.len());
        rok_leave();
    }
});
