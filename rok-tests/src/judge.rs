//! Decides whether a compiler does what one case expects.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};

use crate::case::{Case, Origin};
use crate::diagnostic::{self, Diagnostic, Severity};
use crate::directives::{self, Directives, Marker};
use crate::process::{self, Finished};
use crate::suite::Options;

/// While this variable is set, a compiled program collects garbage very often.
const GC_STRESS: &str = "ROK_GC_STRESS";
const STDERR_LINES_SHOWN: usize = 8;

struct Judge<'a> {
    case: &'a Case,
    directives: Directives,
    rokc: &'a Path,
    options: &'a Options,
}

/// The error says why the case failed.
pub fn judge(case: &Case, rokc: &Path, options: &Options) -> Result<()> {
    let judge = Judge { case, directives: directives::parse(&case.entry.text())?, rokc, options };
    let markers = case.markers()?;
    let is_rejected = markers.iter().any(|marker| marker.severity == Severity::Error);
    if options.bless && !is_rejected {
        judge.bless(!markers.is_empty())?;
    }
    let stdout = case.expected_stdout()?;
    if let Origin::Suite { .. } = case.origin {
        ensure!(stdout.is_some() || !markers.is_empty(), "it has neither a .stdout file nor a marker");
        ensure!(!judge.directives.cites.is_empty(), "it has no `//@ spec:` line");
    }
    if stdout.is_none() || !markers.is_empty() {
        judge.check(&markers, is_rejected)?;
    }
    stdout.map_or(Ok(()), |stdout| judge.run_at_every_level(&stdout))
}

impl Judge<'_> {
    fn compiler(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(self.rokc);
        command.args(arguments).arg("-q").args(&self.options.flags).args(&self.directives.flags);
        command.arg(&self.case.entry.path);
        if arguments.starts_with(&["run"]) && !self.directives.args.is_empty() {
            command.arg("--").args(&self.directives.args);
        }
        command.env_remove(GC_STRESS);
        command
    }

    fn call(&self, command: &mut Command) -> Result<Finished> {
        let folder = tempfile::tempdir()?;
        self.case.copy_into(folder.path())?;
        process::run(
            command.current_dir(&folder),
            &self.directives.stdin,
            Duration::from_secs(self.options.timeout),
        )
    }

    fn check(&self, markers: &[Marker], is_rejected: bool) -> Result<()> {
        let finished = self.call(&mut self.compiler(&["check"]))?;
        if !matches!(finished.status.code(), Some(0 | 1)) {
            return expect_exit(&finished, is_rejected.into());
        }
        let diagnostics = diagnostic::parse(&finished.stderr);
        let unmet = markers.iter().filter_map(|marker| unmet_marker(marker, &diagnostics));
        let unmarked = diagnostics
            .iter()
            .filter(|found| found.severity == Severity::Error)
            .filter(|found| !markers.iter().any(|marker| found.is_at(marker)))
            .map(|found| format!("unmarked: {found}"));
        let faults: Vec<String> = unmet.chain(unmarked).collect();
        ensure!(faults.is_empty(), "{}", faults.join("\n"));
        expect_exit(&finished, is_rejected.into())
    }

    fn run_at_every_level(&self, stdout: &[u8]) -> Result<()> {
        for level in &self.options.levels {
            let verdict = if self.directives.gc_stress {
                self.run_calm_and_stressed(level, stdout)
            } else {
                self.run(&mut self.compiler(&["run", level]), stdout)
            };
            verdict.with_context(|| level.clone())?;
        }
        Ok(())
    }

    /// Builds the program once for both runs, since compiling is most of a case's cost.
    fn run_calm_and_stressed(&self, level: &str, stdout: &[u8]) -> Result<()> {
        let folder = tempfile::tempdir()?;
        let executable = folder.path().join("program");
        expect_exit(&self.call(self.compiler(&["build", level]).arg("-o").arg(&executable))?, 0)?;
        let mut program = Command::new(executable);
        self.run(program.args(&self.directives.args).env_remove(GC_STRESS), stdout)?;
        self.run(program.env(GC_STRESS, "1"), stdout).with_context(|| format!("with {GC_STRESS}"))
    }

    fn run(&self, command: &mut Command, stdout: &[u8]) -> Result<()> {
        let finished = self.call(command)?;
        expect_exit(&finished, self.directives.exit)?;
        ensure!(finished.stdout == stdout, "{}", first_difference(stdout, &finished.stdout));
        for phrase in &self.directives.stderr {
            ensure!(finished.stderr.contains(phrase), "stderr lacks {phrase:?}\n{}", stderr_head(&finished));
        }
        Ok(())
    }

    /// Only a plain case of the suite gains a new file: for the others, having none means "do not run".
    fn bless(&self, has_markers: bool) -> Result<()> {
        let path = match &self.case.origin {
            Origin::Suite { stdout_path } if !has_markers => stdout_path,
            Origin::Suite { stdout_path } | Origin::Example { stdout_path } if stdout_path.exists() => {
                stdout_path
            }
            _ => return Ok(()),
        };
        let level = self.options.levels.first().context("there is no level to bless at")?;
        let finished = self.call(&mut self.compiler(&["run", level]))?;
        expect_exit(&finished, self.directives.exit)?;
        fs::write(path, finished.stdout).with_context(|| format!("cannot write {}", path.display()))
    }
}

fn unmet_marker(marker: &Marker, diagnostics: &[Diagnostic]) -> Option<String> {
    let here: Vec<&Diagnostic> = diagnostics.iter().filter(|found| found.is_at(marker)).collect();
    match here.first() {
        None => Some(format!(
            "missing: {}:{}: {} {}",
            marker.file.display(),
            marker.line,
            marker.severity,
            marker.word
        )),
        Some(_) if here.iter().any(|found| found.says(&marker.word)) => None,
        Some(found) => Some(format!("does not say {:?}: {found}", marker.word)),
    }
}

fn expect_exit(finished: &Finished, code: i32) -> Result<()> {
    if finished.status.code() != Some(code) {
        bail!("{}, where {code} was expected\n{}", finished.status, stderr_head(finished));
    }
    Ok(())
}

fn stderr_head(finished: &Finished) -> String {
    finished.stderr.lines().take(STDERR_LINES_SHOWN).collect::<Vec<_>>().join("\n")
}

fn first_difference(expected: &[u8], printed: &[u8]) -> String {
    let lines = |bytes: &[u8]| -> Vec<String> {
        String::from_utf8_lossy(bytes).split_inclusive('\n').map(|line| format!("{line:?}")).collect()
    };
    let (expected, printed) = (lines(expected), lines(printed));
    let index = expected.iter().zip(&printed).take_while(|(left, right)| left == right).count();
    let line = |lines: &[String]| lines.get(index).cloned().unwrap_or_else(|| "nothing".to_owned());
    format!("output differs on line {}\nexpected {}\n printed {}", index + 1, line(&expected), line(&printed))
}
