//! Runs the files in `tests/passes`, each of which shows what a pass makes of a small module.
//!
//! A file has a line `// RUN: PASS..`, its input, and after [`DIVIDER`] the output. That line may also have `-O2`,
//! `--gpu`, and `--support` to print the functions that the compiler adds. `ROK_BLESS=1` writes the outputs.

use std::fs;
use std::path::{Path, PathBuf};

use super::{Lowering, Settings};
use crate::Snapshots;
use crate::ir::{Context, Failure, Location, Module};

const DIVIDER: &str = "\n// ----- output -----\n";

fn files_under(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let entries = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join(folder)).unwrap();
    let paths = entries.map(|entry| entry.unwrap().path());
    let files = paths.flat_map(|path| if path.is_dir() { files_under(&path, extension) } else { vec![path] });
    files.filter(|path| path.extension().is_some_and(|found| found == extension)).collect()
}

fn command(test: &str) -> Vec<&str> {
    test.lines()
        .find_map(|line| line.strip_prefix("// RUN:"))
        .expect("a RUN line")
        .split_whitespace()
        .collect()
}

fn output_of(context: Context, input: &str) -> String {
    let (words, snapshots) = (command(input), Snapshots::new(&[], true));
    let settings = Settings {
        optimize: words.contains(&"-O2"),
        target: &rok_target::Target::default(),
        has_gpu: words.contains(&"--gpu"),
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
    let mut failures = String::new();
    for path in files_under("tests/passes".as_ref(), "mlir") {
        let test = fs::read_to_string(&path).unwrap();
        let (input, expected) = test.split_once(DIVIDER).unwrap_or((&test, ""));
        let output = output_of(context, input);
        if std::env::var_os("ROK_BLESS").is_some() {
            fs::write(&path, [input, DIVIDER, &output].concat()).unwrap();
        } else if output != expected {
            failures += &format!("{} gives:\n{output}\n", path.display());
        }
    }
    assert!(failures.is_empty(), "{failures}If that is right, run again with ROK_BLESS=1.");
}

#[test]
fn each_pass_has_a_file() {
    let read = |folder: &str, extension| -> Vec<String> {
        files_under(folder.as_ref(), extension).iter().map(|path| fs::read_to_string(path).unwrap()).collect()
    };
    let (tests, sources) = (read("tests/passes", "mlir"), read("src/pipeline", "rs"));
    let tested: Vec<&str> = tests.iter().flat_map(|test| command(test)).collect();
    let is_pass = |text: &&str| text.starts_with("rok-") && !text.ends_with('-');
    let passes: Vec<&str> = sources.iter().flat_map(|source| source.split('"')).filter(is_pass).collect();
    let untested: Vec<_> = passes.iter().filter(|pass| !tested.contains(pass)).collect();
    let unknown: Vec<_> = tested.iter().filter(|word| is_pass(word) && !passes.contains(word)).collect();
    assert!(untested.is_empty() && unknown.is_empty(), "untested: {untested:?}, unknown: {unknown:?}");
}
