//! Runs each test in a process of its own, and reports in the order of their names.

use std::collections::BTreeMap;
use std::io::{self, Read};
use std::num::NonZeroUsize;
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;
use std::thread;
use std::time::Instant;

use super::Harness;
use crate::Driver;
use crate::cli::TestArgs;
use crate::reporter::{ERROR_IN_PROGRAM, Outcome, Stop};

const PANICKED: i32 = 101;

struct Verdict<'a> {
    name: &'a str,
    status: ExitStatus,
    /// Both streams.
    output: String,
}

pub fn run(driver: &Driver, harness: &Harness, arguments: &TestArgs) -> Outcome {
    let (start, count) = (Instant::now(), harness.names.len());
    driver.reporter.print(format!("running {count} {}\n", if count == 1 { "test" } else { "tests" }))?;
    let jobs = std::env::var("ROKC_NUM_JOBS").ok().and_then(|jobs| jobs.parse().ok());
    let threads =
        arguments.threads.or(jobs).or(thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get);
    let verdicts = run_all(driver, harness, threads.min(count))?;
    let (passed, failed): (Vec<_>, Vec<_>) = verdicts.iter().partition(|verdict| verdict.status.success());
    if arguments.show_output {
        driver.reporter.print(section("successes", &passed))?;
    }
    driver.reporter.print(section("failures", &failed))?;
    driver.reporter.print(format!(
        "\ntest result: {}. {} passed; {} failed; {} filtered out; finished in {:.2}s\n",
        word(failed.is_empty()),
        passed.len(),
        failed.len(),
        harness.filtered_out,
        start.elapsed().as_secs_f64()
    ))?;
    if failed.is_empty() { Ok(()) } else { Err(Stop::Exit(ERROR_IN_PROGRAM)) }
}

fn run_all<'a>(driver: &Driver, harness: &'a Harness, threads: usize) -> Outcome<Vec<Verdict<'a>>> {
    let next = &AtomicUsize::new(0);
    thread::scope(|scope| {
        let (sender, receiver) = mpsc::channel();
        for sender in std::iter::repeat_n(sender, threads) {
            let indices = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
            let mut indices = indices.take_while(|index| *index < harness.names.len());
            scope.spawn(move || {
                indices.try_for_each(|index| sender.send((index, run_one(harness, index)))).is_ok()
            });
        }
        let (mut verdicts, mut early) = (Vec::new(), BTreeMap::new());
        for (index, verdict) in receiver {
            early.insert(index, verdict.map_err(Stop::cannot("run", &harness.executable))?);
            while let Some(verdict) = early.remove(&verdicts.len()) {
                driver.reporter.print(format!(
                    "test {} ... {}\n",
                    verdict.name,
                    word(verdict.status.success())
                ))?;
                verdicts.push(verdict);
            }
        }
        Ok(verdicts)
    })
}

fn run_one(harness: &Harness, index: usize) -> io::Result<Verdict<'_>> {
    let (mut reader, writer) = io::pipe()?;
    let mut child = harness.command(index.to_string()).stdout(writer.try_clone()?).stderr(writer).spawn()?;
    let mut output = Vec::new();
    reader.read_to_end(&mut output)?;
    Ok(Verdict {
        name: &harness.names[index],
        status: child.wait()?,
        output: String::from_utf8_lossy(&output).into(),
    })
}

fn word(has_passed: bool) -> &'static str {
    if has_passed { "ok" } else { "FAILED" }
}

fn section(title: &str, verdicts: &[&Verdict]) -> String {
    if verdicts.is_empty() {
        return String::new();
    }
    let details: String = verdicts.iter().map(|verdict| details(verdict)).collect();
    let names: String = verdicts.iter().map(|verdict| format!("    {}\n", verdict.name)).collect();
    format!("\n{title}:\n{details}\n{title}:\n{names}")
}

fn details(verdict: &Verdict) -> String {
    let Verdict { name, status, output } = verdict;
    let line_end = if output.is_empty() || output.ends_with('\n') { "" } else { "\n" };
    let ending = match (status.code(), status.signal()) {
        (Some(0), _) => String::new(),
        (Some(PANICKED), _) => format!("(panicked (exit {PANICKED}))\n"),
        (Some(code), _) => format!("(failed (exit {code}))\n"),
        (None, signal) => format!("(killed by signal {})\n", signal.unwrap_or(0)),
    };
    format!("\n---- {name} ----\n{output}{line_end}{ending}")
}
