//! The file formats and the model examples, against Python's `json` and numpy. The checks are in `models/`.

use crate::sandbox::{HELLO, Sandbox};

const CHECKS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cli/models");

/// Builds a program, and hands it to a script that makes its inputs in the sandbox.
fn check(source: &str, level: &str, script: &str) {
    let sandbox = Sandbox::with(&[]);
    sandbox.finish(sandbox.command("rokc").args(["build", level, "-o", "program", source]), "").exits(0);
    // Debian's own Python is the one that has Debian's numpy.
    let mut python = sandbox.command("/usr/bin/python3");
    sandbox.finish(python.args(["-B", &format!("{CHECKS}/{script}"), "./program"]), "").exits(0);
}

#[test]
fn json_safetensors_and_npy_files_survive_a_round_trip() {
    check(&format!("{CHECKS}/rewrite.rok"), "-O0", "check_formats.py");
}

#[test]
fn the_json_parser_is_linked_only_where_it_is_used() {
    let tensors = "use tensor::Tensor;\ntry Tensor::<u8, (1,)>::ones().save_npy(\"a.npy\");";
    let parses = "println(try json::parse(\"[ 1 ]\"));";
    let sandbox = Sandbox::with(&[("hello.rok", HELLO), ("tensors.rok", tensors), ("parses.rok", parses)]);
    sandbox.write("cc", "#!/bin/sh\necho \"$@\" >linked\nexec cc \"$@\"\n");
    sandbox.run("chmod +x cc").exits(0);
    for (program, is_linked) in [("hello", false), ("tensors", false), ("parses", true)] {
        sandbox.shell(&format!("ROK_CC=./cc $0 build {program}.rok -o {program}")).exits(0);
        assert_eq!(sandbox.read("linked").contains("json.o"), is_linked, "{program}");
    }
    sandbox.run("./parses").prints("[1]\n");
}
