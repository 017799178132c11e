//! File tests: `FOLDER/PASS/NAME.EXTENSION` is an input, and `NAME.out` beside it is what the pass makes of it.
//!
//! `ROK_BLESS=1` writes the `.out` files instead of comparing them.

use std::fs;
use std::path::{Path, PathBuf};

/// `run` is given the name of the pass and the text of an input. Panics with every output that differs.
pub fn check(folder: impl AsRef<Path>, extension: &str, run: impl Fn(&str, &str) -> String) {
    let mut failures = String::new();
    for pass in entries(folder.as_ref()) {
        let mut inputs = entries(&pass);
        inputs.retain(|path| path.extension().is_some_and(|found| found == extension));
        assert!(!inputs.is_empty(), "{} has no input", pass.display());
        for input in inputs {
            // The test harness shows this if `run` panics.
            println!("{}", input.display());
            let found =
                run(&pass.file_name().unwrap().to_string_lossy(), &fs::read_to_string(&input).unwrap());
            let expected = input.with_extension("out");
            if std::env::var_os("ROK_BLESS").is_some() {
                fs::write(&expected, found).unwrap();
            } else if fs::read_to_string(&expected).ok().as_ref() != Some(&found) {
                failures += &format!("{} should now be:\n{found}\n", expected.display());
            }
        }
    }
    assert!(failures.is_empty(), "{failures}If that is right, run the test again with ROK_BLESS=1.");
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    assert!(!paths.is_empty(), "{} is empty", folder.display());
    paths.sort();
    paths
}
