//! File tests: small inputs, each with what one pass makes of it.
//!
//! A file with a line `// RUN: PASS..` holds its own output, after a divider. Any other is `PASS/NAME.EXTENSION`, with
//! its output in `NAME.out`. `ROK_BLESS=1` writes the outputs instead of comparing them.

use std::fs;
use std::path::{Path, PathBuf};

const DIVIDER: &str = "\n// ----- output -----\n";

/// `run` is given the pass and the text of an input. Panics with every output that differs.
pub fn check(folder: impl AsRef<Path>, extension: &str, run: impl Fn(&str, &str) -> String) {
    let (inputs, mut failures) = (files_under(folder.as_ref(), extension), String::new());
    assert!(!inputs.is_empty(), "{} has no input", folder.as_ref().display());
    for path in inputs {
        // The test harness shows this if `run` panics.
        println!("{}", path.display());
        let text = fs::read_to_string(&path).unwrap();
        let (expected, found) = if let Some(pass) = run_line(&text) {
            let input = text.split_once(DIVIDER).map_or(&*text, |(input, _)| input);
            (path, [input, DIVIDER, &run(pass, input)].concat())
        } else {
            let pass = path.parent().and_then(Path::file_name).unwrap().to_string_lossy();
            (path.with_extension("out"), run(&pass, &text))
        };
        if std::env::var_os("ROK_BLESS").is_some() {
            fs::write(&expected, found).unwrap();
        } else if fs::read_to_string(&expected).ok().as_ref() != Some(&found) {
            failures += &format!("{} should now be:\n{found}\n", expected.display());
        }
    }
    assert!(failures.is_empty(), "{failures}If that is right, run the test again with ROK_BLESS=1.");
}

/// What follows `// RUN:`.
pub fn run_line(text: &str) -> Option<&str> {
    text.lines().find_map(|line| line.strip_prefix("// RUN:"))
}

pub fn files_under(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let paths = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let files = paths.flat_map(|path| if path.is_dir() { files_under(&path, extension) } else { vec![path] });
    let mut files: Vec<_> = files.filter(|path| path.extension().is_some_and(|it| it == extension)).collect();
    files.sort();
    files
}
