//! What the optimizer does to tensors, and what it must never do.

mod chains;
mod fusion;
mod numpy;
mod products;
mod reference;
mod targets;

use std::fs;
use std::process::Command;

/// Runs `rokc` on a program, and gives its standard output and standard error.
fn rokc(arguments: &[&str], source: &str) -> (String, String) {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("main.rok"), source).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_rokc"));
    let output = command.args(arguments).arg("main.rok").current_dir(folder.path()).output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert!(output.status.success(), "{stderr}\n{source}");
    (stdout, stderr)
}
