#![no_main]

libfuzzer_sys::fuzz_target!(init: rok_fuzz::report_stack_overflows(), |bytes: &[u8]| {
    rok_testing::properties::checker(bytes);
});

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    rok_testing::mutate_in_place(data, size, max_size, seed)
        .unwrap_or_else(|| libfuzzer_sys::fuzzer_mutate(data, size, max_size))
});
