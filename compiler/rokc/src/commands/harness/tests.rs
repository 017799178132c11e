//! Runs each test in a process of its own, and reports in the order of their names.

use std::collections::BTreeMap;
use std::fmt;
use std::io::{self, Read};
use std::num::NonZeroUsize;
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;
use std::thread;
use std::time::Instant;

use rok_hir::Name;

use super::Harness;
use crate::Driver;
use crate::cli::TestArgs;
use crate::reporter::{ERROR_IN_PROGRAM, Outcome, Stop};

const PANICKED: i32 = 101;
/// What the runtime prints before the place and the message of a panic.
const PANIC_HEADING: &str = "' panicked";
/// How what the runtime prints after a panic's message starts.
const AFTER_PANIC: [&str; 2] = ["\nnote: run with `ROK_BACKTRACE", "\nstack backtrace:\n"];

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Passed,
    Failed,
    /// With the reason, which may be empty.
    Ignored(Name),
}

struct Verdict<'a> {
    name: &'a str,
    state: State,
    /// Why it failed.
    ending: String,
    /// Both streams.
    output: String,
}

pub fn run(driver: &Driver, harness: &Harness, arguments: &TestArgs) -> Outcome {
    let (start, count) = (Instant::now(), harness.names.len());
    driver.reporter.print(format!("running {count} {}\n", if count == 1 { "test" } else { "tests" }))?;
    let jobs = std::env::var("ROKC_NUM_JOBS").ok().and_then(|jobs| jobs.parse().ok());
    let threads =
        arguments.threads.or(jobs).or(thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get);
    let verdicts =
        run_all(driver, harness, threads.min(count), arguments.ignored || arguments.include_ignored)?;
    let with_state = |state| verdicts.iter().filter(|verdict| verdict.state == state).collect::<Vec<_>>();
    let (passed, failed) = (with_state(State::Passed), with_state(State::Failed));
    let ignored = match count - passed.len() - failed.len() {
        0 => String::new(),
        count => format!("{count} ignored; "),
    };
    if arguments.show_output {
        driver.reporter.print(section("successes", &passed))?;
    }
    driver.reporter.print(section("failures", &failed))?;
    driver.reporter.print(format!(
        "\ntest result: {}. {} passed; {} failed; {ignored}{} filtered out; finished in {:.2}s\n",
        if failed.is_empty() { State::Passed } else { State::Failed },
        passed.len(),
        failed.len(),
        harness.filtered_out,
        start.elapsed().as_secs_f64()
    ))?;
    if failed.is_empty() { Ok(()) } else { Err(Stop::Exit(ERROR_IN_PROGRAM)) }
}

fn run_all<'a>(
    driver: &Driver,
    harness: &'a Harness,
    threads: usize,
    runs_ignored: bool,
) -> Outcome<Vec<Verdict<'a>>> {
    let next = &AtomicUsize::new(0);
    thread::scope(|scope| {
        let (sender, receiver) = mpsc::channel();
        for sender in std::iter::repeat_n(sender, threads) {
            let indices = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
            let mut indices = indices.take_while(|index| *index < harness.names.len());
            scope.spawn(move || {
                indices
                    .try_for_each(|index| sender.send((index, run_one(harness, index, runs_ignored))))
                    .is_ok()
            });
        }
        let (mut verdicts, mut early) = (Vec::new(), BTreeMap::new());
        for (index, verdict) in receiver {
            early.insert(index, verdict.map_err(Stop::cannot("run", &harness.executable))?);
            while let Some(verdict) = early.remove(&verdicts.len()) {
                driver.reporter.print(format!("test {} ... {}\n", verdict.name, verdict.state))?;
                verdicts.push(verdict);
            }
        }
        Ok(verdicts)
    })
}

fn run_one(harness: &Harness, index: usize, runs_ignored: bool) -> io::Result<Verdict<'_>> {
    let (name, attributes) = (&harness.names[index], &harness.attributes[index]);
    if let Some(reason) = attributes.ignore.filter(|_| !runs_ignored) {
        return Ok(Verdict {
            name,
            state: State::Ignored(reason),
            ending: String::new(),
            output: String::new(),
        });
    }
    let (mut reader, writer) = io::pipe()?;
    let mut child = harness.command(index.to_string()).stdout(writer.try_clone()?).stderr(writer).spawn()?;
    let mut output = Vec::new();
    reader.read_to_end(&mut output)?;
    let output = harness.splices.restore_places(String::from_utf8_lossy(&output).into_owned());
    let fault = fault(child.wait()?, &output, attributes.should_panic);
    let state = if fault.is_some() { State::Failed } else { State::Passed };
    Ok(Verdict { name, state, ending: fault.map_or_else(String::new, |it| format!("({it})\n")), output })
}

/// `should_panic` holds the words of the panic that the test is to end with.
fn fault(status: ExitStatus, output: &str, should_panic: Option<Name>) -> Option<String> {
    let message = output.rsplit_once(PANIC_HEADING).map_or(output, |(_, message)| message);
    let message = AFTER_PANIC
        .iter()
        .find_map(|start| message.rsplit_once(start))
        .map_or(message, |(message, _)| message);
    Some(match (status.code(), should_panic) {
        (Some(0), None) => return None,
        (Some(PANICKED), Some(words)) if message.contains(words.as_str()) => return None,
        (Some(PANICKED), Some(words)) => format!("panicked, but not with `{words}`"),
        (Some(PANICKED), None) => format!("panicked (exit {PANICKED})"),
        (Some(0), Some(_)) => "did not panic".to_owned(),
        (Some(code), _) => format!("failed (exit {code})"),
        (None, _) => format!("killed by signal {}", status.signal().unwrap_or(0)),
    })
}

impl fmt::Display for State {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            State::Passed => write!(f, "ok"),
            State::Failed => write!(f, "FAILED"),
            State::Ignored(reason) if reason.as_str().is_empty() => write!(f, "ignored"),
            State::Ignored(reason) => write!(f, "ignored, {reason}"),
        }
    }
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
    let Verdict { name, ending, output, .. } = verdict;
    let line_end = if output.is_empty() || output.ends_with('\n') { "" } else { "\n" };
    format!("\n---- {name} ----\n{output}{line_end}{ending}")
}
