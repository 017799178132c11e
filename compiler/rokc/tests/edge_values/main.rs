//! Short chains of escape-hatch ops on edge values, against what this test computes for them.
//!
//! MLIR folds an op by its operands and its neighbours, and canonicalizes only the functions that hold a tensor. So
//! each chain is compiled with constant and with opaque operands, with and without a tensor, at `-O0` and `-O2`.
//!
//! `ROK_SEED` is the first seed, `ROK_SECONDS` goes on with further ones for that long, and `ROKC` is another compiler.

mod affine;
mod chain;
mod control_flow;
mod elementwise;
mod oracle;
mod reductions;
mod tensors;
mod transfers;
mod value;
mod vectors;

use std::process::{Command, Output};
use std::time::{Duration, Instant};

use chain::{Chain, Operands};

const PRELUDE: &str = include_str!("prelude.rok");
const QUICK_SEEDS: u64 = 2;
const CHAINS_PER_PROGRAM: usize = 60;

/// A function of the program, and the line that it must print.
struct Check {
    /// Which chain it is a form of.
    chain: usize,
    name: String,
    source: String,
    expected: String,
}

fn checks(seed: u64) -> Vec<Check> {
    let (mut random, mut checks) = (fastrand::Rng::with_seed(seed), Vec::new());
    for number in 0..CHAINS_PER_PROGRAM {
        let chain = Chain::generate(random.fork());
        let tensor_choices: &[bool] = if chain.has_tensor() { &[false] } else { &[false, true] };
        for operands in [Operands::Constant, Operands::Opaque] {
            for &adds_tensor in tensor_choices {
                let name = format!("check{}", checks.len());
                let source = chain.function(&name, operands, adds_tensor);
                checks.push(Check { chain: number, name, source, expected: chain.expected() });
            }
        }
    }
    checks
}

fn run(program: &str, options: &[&str]) -> Output {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("case.rok"), program).unwrap();
    let rokc = std::env::var("ROKC").unwrap_or(env!("CARGO_BIN_EXE_rokc").into());
    let mut command = Command::new("timeout");
    command.args(["600", &rokc, "run", "-q", "-Aunused", "-C", "verify-each", "case.rok"]).args(options);
    command.current_dir(folder.path()).output().unwrap()
}

/// The check that holds the first line that the errors point at.
fn blamed(checks: &[Check], errors: &str) -> Option<usize> {
    let line: usize = errors.split("case.rok:").nth(1)?.split(':').next()?.parse().ok()?;
    let mut end = PRELUDE.lines().count();
    (line > end).then_some(())?;
    checks.iter().position(|check| {
        end += check.source.lines().count();
        line <= end
    })
}

/// What goes wrong with the checks. A chain that does not compile is taken out, so that the others still run.
fn faults(checks: &mut Vec<Check>, options: &[&str]) -> Vec<String> {
    let functions: String = checks.iter().map(|check| check.source.as_str()).collect();
    let calls: String = checks.iter().map(|check| format!("{}(); println(\"\");\n", check.name)).collect();
    let program = format!("{PRELUDE}{functions}fn main() {{\n{calls}}}\n");
    let Output { status, stdout, stderr } = run(&program, options);
    let (output, errors) = (String::from_utf8_lossy(&stdout), String::from_utf8_lossy(&stderr));
    if !status.success() {
        let Some(culprit) = blamed(checks, &errors) else {
            return vec![format!("{status}\n{errors}{program}")];
        };
        let Check { chain, source, .. } = checks.remove(culprit);
        checks.retain(|check| check.chain != chain);
        let fault = format!("{status}\n{errors}{source}");
        return [vec![fault], faults(checks, options)].concat();
    }
    assert_eq!(output.lines().count(), checks.len());
    let wrong = checks.iter().zip(output.lines()).filter(|(check, line)| check.expected != *line);
    wrong
        .map(|(check, line)| format!("printed {line}\nexpected{}\n{}", check.expected, check.source))
        .collect()
}

fn setting(name: &str) -> Option<u64> {
    std::env::var(name).ok().map(|text| text.parse().expect("a whole number"))
}

#[test]
fn every_form_of_a_chain_gives_what_the_oracle_computed() {
    let first = setting("ROK_SEED").unwrap_or(0);
    let deadline = setting("ROK_SECONDS").map(|seconds| Instant::now() + Duration::from_secs(seconds));
    let goes_on = |seed: &u64| deadline.map_or(*seed < first + QUICK_SEEDS, |end| Instant::now() < end);
    let (mut programs, mut compared, mut failures) = (0, 0, 0);
    for seed in (first..).take_while(goes_on) {
        let mut checks = checks(seed);
        let cpu = if seed % 2 == 0 { "target-cpu=x86-64" } else { "target-cpu=native" };
        for level in ["-O0", "-O2"] {
            for fault in faults(&mut checks, &[level, "-C", cpu]) {
                println!("FAULT with seed {seed} at {level}, {cpu}: {fault}");
                failures += 1;
            }
            compared += checks.len();
        }
        programs += 1;
    }
    println!(
        "{programs} programs, {} chains, {compared} results, {failures} faults",
        programs * CHAINS_PER_PROGRAM
    );
    assert_eq!(failures, 0);
}
