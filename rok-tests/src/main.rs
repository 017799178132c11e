//! The `rok-tests` command.

use std::process::ExitCode;

use clap::Parser;
use rok_tests::Options;

fn main() -> ExitCode {
    match rok_tests::run(&Options::parse()) {
        Ok(report) => {
            print!("{report}");
            if report.is_success() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
        }
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::from(2)
        }
    }
}
