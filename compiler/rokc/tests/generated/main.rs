//! Seeded programs: well-typed ones that must print what their generator computed, and mutants of the
//! conformance cases that must not crash the checker.
//!
//! `ROK_SEEDS=100..400` runs other seeds than the few that every run takes.

mod derivatives;
mod expressions;
mod machine;
mod program;
mod statements;

use std::ops::Range;
use std::process::{Command, Output};

fn seeds(usual: Range<u64>) -> Range<u64> {
    let Ok(written) = std::env::var("ROK_SEEDS") else { return usual };
    let (start, end) = written.split_once("..").expect("ROK_SEEDS is START..END");
    start.parse().unwrap()..end.parse().unwrap()
}

/// A compiler that hangs is stopped, with exit code 124.
fn rokc(arguments: &[&str], source: &str) -> Output {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("case.rok"), source).unwrap();
    let mut command = Command::new("timeout");
    command.args(["120", env!("CARGO_BIN_EXE_rokc")]).args(arguments).args(["-q", "case.rok"]);
    command.current_dir(folder.path()).output().unwrap()
}

#[test]
fn every_level_prints_what_the_generator_computed() {
    for seed in seeds(0..16) {
        let (source, expected) = program::generate(seed);
        for level in ["-O0", "-O2"] {
            let run = rokc(&["run", level, "-C", "overflow-checks=no"], &source);
            let errors = String::from_utf8_lossy(&run.stderr);
            assert!(run.status.success(), "seed {seed} at {level}:\n{source}\n{errors}");
            assert_eq!(String::from_utf8_lossy(&run.stdout), expected, "seed {seed} at {level}:\n{source}");
        }
    }
}

#[test]
fn derivatives_agree_with_differences_and_with_each_other() {
    for seed in seeds(0..4) {
        let ((source, expected), level) =
            (derivatives::generate(seed), if seed % 4 == 3 { "-O2" } else { "-O0" });
        let run = rokc(&["run", level], &source);
        assert!(run.status.success(), "seed {seed}:\n{source}\n{}", String::from_utf8_lossy(&run.stderr));
        assert_eq!(String::from_utf8_lossy(&run.stdout), expected, "seed {seed}:\n{source}");
    }
}

#[test]
fn no_mutant_of_a_case_crashes_or_hangs_the_checker() {
    let cases = rok_testing::cases();
    for seed in seeds(0..400) {
        let mut random = fastrand::Rng::with_seed(seed);
        let case = cases[random.usize(..cases.len())].clone();
        let mutant = (0..random.u8(1..4)).fold(case, |text, _| rok_testing::mutate(&text, &mut random));
        let check = rokc(&["check"], &mutant);
        let errors = String::from_utf8_lossy(&check.stderr);
        assert!(
            matches!(check.status.code(), Some(0 | 1)),
            "seed {seed}, {}:\n{mutant}\n{errors}",
            check.status
        );
    }
}
