#![no_main]

// `tools/fuzz` builds this library from `npy.rok`.
#[link(name = "npy_harness")]
unsafe extern "C" {
    fn read_npy(bytes: *const u8, length: usize);
}

libfuzzer_sys::fuzz_target!(init: rok_fuzz::report_stack_overflows(), |bytes: &[u8]| {
    // SAFETY: the harness only reads the bytes, and keeps no pointer to them.
    unsafe { read_npy(bytes.as_ptr(), bytes.len()) };
});
