//! Times each benchmark in a process of its own, one at a time.

use std::num::NonZeroUsize;
use std::process::Stdio;

use super::Harness;
use crate::Driver;
use crate::cli::BenchArgs;
use crate::reporter::{ERROR_IN_PROGRAM, Outcome, Stop};

/// Starts each line in which the runtime gives one sample's nanoseconds per call.
const SAMPLE: &str = "rok-harness-sample ";
/// Starts a line with the amount and the unit of what one call handles.
const AMOUNT: &str = "rok-harness-amount ";

pub fn run(driver: &Driver, harness: &Harness, arguments: &BenchArgs) -> Outcome {
    let count = harness.names.len();
    driver
        .reporter
        .print(format!("running {count} {}\n", if count == 1 { "benchmark" } else { "benchmarks" }))?;
    let mut outcome = Ok(());
    for (index, name) in harness.names.iter().enumerate() {
        let request =
            format!("{index} {} {}", arguments.samples, arguments.iters.map_or(0, NonZeroUsize::get));
        let finished = harness.command(request).stdout(Stdio::null()).output();
        let finished = finished.map_err(Stop::cannot("run", &harness.executable))?;
        let stderr = String::from_utf8_lossy(&finished.stderr);
        let (samples, messages): (Vec<_>, Vec<_>) = stderr.lines().partition(|line| line.starts_with(SAMPLE));
        let samples: Vec<f64> = samples.iter().filter_map(|line| line[SAMPLE.len()..].parse().ok()).collect();
        let (amounts, messages): (Vec<_>, Vec<_>) =
            messages.into_iter().partition(|line| line.starts_with(AMOUNT));
        let amount = amounts.last().and_then(|line| line[AMOUNT.len()..].split_once(' '));
        if finished.status.success() && !samples.is_empty() {
            driver.reporter.print(format!("bench {name} ... bench: {}\n", summary(&samples, amount)))?;
        } else {
            driver.reporter.print(format!("bench {name} ... FAILED\n{}\n", messages.join("\n").trim()))?;
            outcome = Err(Stop::Exit(ERROR_IN_PROGRAM));
        }
    }
    outcome
}

/// The mean, the standard deviation, and the rate if there is an amount.
fn summary(samples: &[f64], amount: Option<(&str, &str)>) -> String {
    let mean = samples.iter().sum::<f64>() / samples.len() as f64;
    let squares: f64 = samples.iter().map(|sample| (sample - mean).powi(2)).sum();
    let deviation = (squares / (samples.len() - 1).max(1) as f64).sqrt();
    let rate = amount.and_then(|(count, unit)| {
        Some(format!(" = {} {unit}/s", with_commas(count.parse::<f64>().ok()? * 1e9 / mean)))
    });
    format!("{:>12} ns/iter (+/- {}){}", with_commas(mean), with_commas(deviation), rate.unwrap_or_default())
}

fn with_commas(number: f64) -> String {
    let digits = format!("{number:.0}");
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    groups.join(",")
}

#[test]
fn a_summary_has_the_mean_and_the_sample_deviation() {
    assert_eq!(summary(&[1_233_000.0, 1_234_000.0, 1_235_000.0], None), "   1,234,000 ns/iter (+/- 1,000)");
    assert!(summary(&[500.0], Some(("2", "bytes"))).ends_with("= 4,000,000 bytes/s"));
}
