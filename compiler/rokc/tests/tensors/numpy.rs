//! Every call of the `tensor` package against numpy. `against_numpy.py` writes and judges the programs.

use std::process::Command;

#[test]
fn each_call_agrees_with_numpy() {
    let python = concat!(env!("CARGO_MANIFEST_DIR"), "/../../target/venv/bin/python");
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/tensors/against_numpy.py");
    let status = Command::new(python).args(["-B", script, env!("CARGO_BIN_EXE_rokc")]).status().unwrap();
    assert!(status.success());
}
