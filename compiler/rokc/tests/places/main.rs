//! Seeded programs of places, `ref` arguments, nested containers and loops, checked against a model.
//!
//! `ROK_SEED` sets the first seed, `ROK_SECONDS` goes on with further seeds for that long, and `ROKC` names
//! another compiler.

mod loops;
mod model;
mod place;
mod program;
mod statements;
mod types;

use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use program::{Program, Trial};

const USUAL_SEEDS: u64 = 2;
const PANIC_CODE: i32 = 101;

fn setting(name: &str) -> Option<u64> {
    std::env::var(name).ok().map(|text| text.parse().expect("a setting is a number"))
}

fn build(folder: &Path, level: &str) -> Result<(), String> {
    let rokc = std::env::var("ROKC").unwrap_or_else(|_| env!("CARGO_BIN_EXE_rokc").to_owned());
    let arguments = ["build", "-q", "-A", "warnings", "-C", "verify-each", level, "-o", "case", "case.rok"];
    let build = Command::new(rokc).args(arguments).current_dir(folder).output().unwrap();
    if build.status.success() { Ok(()) } else { Err(String::from_utf8_lossy(&build.stderr).into_owned()) }
}

/// Gives whether the trial panicked, as it may or must.
fn run(folder: &Path, number: usize, trial: &Trial) -> Result<bool, String> {
    let run =
        Command::new("timeout").args(["60", "./case", &number.to_string()]).current_dir(folder).output();
    let run = run.unwrap();
    let [output, errors] = [&run.stdout, &run.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    let has_panicked = run.status.code() == Some(PANIC_CODE);
    let (has_ended_well, expected) = match trial {
        Trial::Prints(text) => (run.status.success(), Some(text)),
        Trial::Panics { after_printing, words } => {
            (has_panicked && errors.contains(words), Some(after_printing))
        }
        Trial::Loops { .. } if run.status.success() => match loops::missed_element(&output) {
            Some(element) => return Err(format!("the loop skipped or repeated {element}:\n{output}")),
            None => (true, None),
        },
        Trial::Loops { may_panic } => {
            let is_explained = errors.contains("elements moved") || errors.contains("out of bounds");
            (*may_panic && has_panicked && is_explained, None)
        }
    };
    if let Some(expected) = expected.filter(|expected| **expected != output) {
        let same = expected.lines().zip(output.lines()).take_while(|(expected, got)| expected == got).count();
        let [expected, got] =
            [expected.lines().nth(same), output.lines().nth(same)].map(Option::unwrap_or_default);
        return Err(format!("line {} should be\n{expected}\nbut is\n{got}\n{errors}", same + 1));
    }
    if has_ended_well { Ok(has_panicked) } else { Err(format!("it ended with {}: {errors}", run.status)) }
}

#[test]
fn every_level_does_what_the_model_does() {
    let first = setting("ROK_SEED").unwrap_or(0);
    let deadline = Instant::now() + Duration::from_secs(setting("ROK_SECONDS").unwrap_or(0));
    let (mut programs, mut statements, mut runs, mut panics) = (0, 0, 0, 0);
    for seed in (first..).take_while(|seed| seed - first < USUAL_SEEDS || Instant::now() < deadline) {
        let (program, folder) = (Program::generate(seed), tempfile::tempdir().unwrap());
        std::fs::write(folder.path().join("case.rok"), &program.source).unwrap();
        for level in ["-O0", "-O2"] {
            let fail = |fault: String| panic!("{}\nseed {seed} at {level}: {fault}", program.source);
            build(folder.path(), level).unwrap_or_else(fail);
            for (number, trial) in program.trials.iter().enumerate() {
                match run(folder.path(), number, trial) {
                    Ok(has_panicked) => panics += usize::from(has_panicked),
                    Err(fault) => fail(format!("in trial {number}, {fault}")),
                }
            }
            runs += program.trials.len();
        }
        programs += 1;
        statements += program.statement_count;
    }
    println!("{programs} programs, {statements} statements, {runs} runs, of which {panics} rightly panicked");
}
