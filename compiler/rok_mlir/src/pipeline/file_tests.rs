//! Runs the files in `tests/passes`, each of which shows what a pass makes of a small module.
//!
//! The line `// RUN: PASS..` may also have `-O2`, `--gpu`, `--portable`, and `--support` to print the functions that the compiler adds.

use std::fs;
use std::path::Path;

use rok_filetest::{files_under, run_line};

use super::{Lowering, Settings};
use crate::Snapshots;
use crate::ir::{Context, Failure, Location, Module};

fn output_of(context: Context, command: &str, input: &str) -> String {
    let (words, snapshots) = (command.split_whitespace().collect::<Vec<_>>(), Snapshots::new(&[], true));
    let settings = Settings {
        optimize: words.contains(&"-O2"),
        target: &rok_target::Target::default(),
        is_portable: words.contains(&"--portable"),
        has_gpu: words.contains(&"--gpu"),
        simulates_gpu: false,
        gpu_threshold: None,
        snapshots: &snapshots,
    };
    let mut module = Module::parse(context, input).expect(input);
    let (kind, refusal) = match super::run(&mut Lowering::new(&mut module, &settings, Some(&words))) {
        Ok(()) => ("", None),
        Err(Failure::Invalid(refusal)) => ("invalid", Some(refusal)),
        Err(Failure::Unsupported(refusal)) => ("unsupported", Some(refusal)),
        Err(Failure::Limit(refusal)) => ("limit", Some(refusal)),
        Err(other) => panic!("{other:?} in:\n{input}"),
    };
    if let Some(refusal) = refusal {
        return format!("// {kind}: {}: {}\n", refusal.op, refusal.reason);
    }
    let print = |op: crate::ir::Op| match op.symbol() {
        Some(symbol) if op.location() == Location::support_code(context) && !words.contains(&"--support") => {
            format!("// support: @{symbol}\n")
        }
        _ => format!("{op}\n"),
    };
    module.body().ops().map(print).collect()
}

#[test]
fn each_file_gives_its_output() {
    let context = Context::create();
    context.allow_unregistered_ops();
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/passes");
    rok_filetest::check(folder, "mlir", |command, input| output_of(context, command, input));
}

#[test]
fn each_pass_has_a_file() {
    let read = |folder: &str, extension| -> Vec<String> {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join(folder);
        files_under(&folder, extension).iter().map(|path| fs::read_to_string(path).unwrap()).collect()
    };
    let (tests, sources) = (read("tests/passes", "mlir"), read("src/pipeline", "rs"));
    let tested: Vec<&str> =
        tests.iter().filter_map(|test| run_line(test)).flat_map(str::split_whitespace).collect();
    let is_pass = |text: &&str| text.starts_with("rok-") && !text.ends_with('-');
    let passes: Vec<&str> = sources.iter().flat_map(|source| source.split('"')).filter(is_pass).collect();
    let untested: Vec<_> = passes.iter().filter(|pass| !tested.contains(pass)).collect();
    let unknown: Vec<_> = tested.iter().filter(|word| is_pass(word) && !passes.contains(word)).collect();
    assert!(untested.is_empty() && unknown.is_empty(), "untested: {untested:?}, unknown: {unknown:?}");
}
