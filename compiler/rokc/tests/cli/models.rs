//! The file formats and the model examples, against Python's `json` and numpy. The checks are in `models/`.
//!
//! These programs are large, so they are not in the conformance suite, which verifies each pass at two levels.

use crate::sandbox::{HELLO, Sandbox};

const CHECKS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cli/models");
const EXAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples");

fn build(source: &str, level: &str) -> Sandbox {
    let sandbox = Sandbox::with(&[]);
    sandbox.finish(sandbox.command("rokc").args(["build", level, "-o", "program", source]), "").exits(0);
    sandbox
}

/// The program must print its `.stdout` file, also while the collector is under stress.
fn prints_its_file(name: &str, level: &str) {
    let sandbox = build(&format!("{CHECKS}/{name}.rok"), level);
    let expected = std::fs::read_to_string(format!("{CHECKS}/{name}.stdout")).unwrap();
    for period in ["0", "23"] {
        sandbox.finish(sandbox.command("./program").env("ROK_GC_STRESS", period), "").prints(&expected);
    }
}

/// Hands the program to a script, which makes its inputs in the sandbox.
fn check(source: &str, level: &str, script: &str) {
    let sandbox = build(source, level);
    // Debian's own Python is the one that has Debian's numpy.
    let mut python = sandbox.command("/usr/bin/python3");
    sandbox.finish(python.args(["-B", &format!("{CHECKS}/{script}"), "./program"]), "").exits(0);
}

#[test]
fn json_values_convert_and_errors_have_a_place() {
    prints_its_file("json_values", "-O0");
    prints_its_file("json_syntax_errors", "-O0");
}

#[test]
fn a_faulty_safetensors_file_names_the_tensor() {
    prints_its_file("safetensors_errors", "-O0");
}

#[test]
fn a_mapping_lives_as_long_as_its_tensors() {
    prints_its_file("safetensors_mapping", "-O2");
}

#[test]
fn a_file_called_json_hides_the_package_from_its_program_alone() {
    let main = "mod json;\ntry tensor::SafeTensors::new().save(\"empty\");\nprintln(json::parse());";
    let sandbox = Sandbox::with(&[("main.rok", main), ("json.rok", "pub fn parse() -> str { \"my own\" }")]);
    sandbox.run("rokc run main.rok").prints("my own\n");
    assert_eq!(sandbox.read("empty"), "\x08\0\0\0\0\0\0\0{}      ");
}

#[test]
fn json_safetensors_and_npy_files_survive_a_round_trip() {
    check(&format!("{CHECKS}/rewrite.rok"), "-O0", "check_formats.py");
}

#[test]
fn generate_continues_prompts_as_numpy_does() {
    check(&format!("{EXAMPLES}/generate/main.rok"), "-O2", "check_generate.py");
}

#[test]
fn classify_ranks_classes_as_numpy_does() {
    check(&format!("{EXAMPLES}/classify/main.rok"), "-O0", "check_classify.py");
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

#[test]
fn the_training_example_learns_a_text_and_saves_its_weights() {
    let sandbox = build(&format!("{EXAMPLES}/train/main.rok"), "-O0");
    sandbox.write("text", &"the quick brown fox jumps over the lazy dog. ".repeat(9));
    let run = sandbox.run("./program text weights 8").exits(0);
    let losses: Vec<f64> =
        run.stdout.lines().map(|line| line.rsplit(' ').next().unwrap().parse().unwrap()).collect();
    // A model that knows nothing finds all 256 bytes alike.
    assert!((losses[0] - 256f64.ln()).abs() < 0.2 && losses[1] < losses[0] - 1.0, "{losses:?}");
    assert!(
        String::from_utf8_lossy(&std::fs::read(sandbox.path("weights")).unwrap())
            .contains("blocks.1.mlp_out")
    );
    sandbox.write("short", "too short");
    sandbox.run("./program short weights").exits(1).says("9 bytes");
}
