//! Runs the conformance suite on the compiler that was just built.

use std::path::Path;

#[test]
fn conformance_suite_passes() {
    let mut options = rok_tests::Options::for_compiler(Path::new(env!("CARGO_BIN_EXE_rokc")));
    options.flags.push("-Cverify-each".into());
    // Verifying after each pass makes the largest cases several times slower to compile.
    options.timeout *= 5;
    let report = rok_tests::run(&options).expect("the suite can be read");
    assert!(report.is_success(), "\n{report}");
    println!("{report}");
}
