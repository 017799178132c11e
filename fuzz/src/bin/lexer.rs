#![no_main]

libfuzzer_sys::fuzz_target!(init: rok_fuzz::report_stack_overflows(), |bytes: &[u8]| {
    rok_testing::properties::lexer(bytes);
});
