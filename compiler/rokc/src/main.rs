//! The rok compiler's command line.

mod cli;
mod codes;
mod commands;
mod compilation;
mod files;
mod fingerprint;
mod fresh;
mod glue;
mod inputs;
mod interrupts;
mod ledger;
mod manifest;
mod outputs;
mod package;
mod plugins;
mod reporter;

use std::process::ExitCode;
use std::sync::{Arc, OnceLock};

use clap::FromArgMatches;
use rok_backend::{Backend, on_large_stack};
use rok_diagnostics::Diagnostic;
use rok_hir::{Level, Name};
use rok_ir::CodegenOptions;
use rok_target::Target;

use crate::cli::Cli;
use crate::manifest::FrontEnd;
use crate::reporter::{Outcome, Reporter, Stop};

/// What every command may use.
pub struct Driver {
    pub reporter: Reporter,
    pub lints: Vec<(Name, Level)>,
    /// Present when the compiler is run as `rok`, and so reads manifests.
    pub front_end: Option<FrontEnd>,
    backend: Arc<Backend>,
}

impl Driver {
    pub fn backend(&self) -> &Arc<Backend> {
        &self.backend
    }

    pub fn target(&self, options: &CodegenOptions) -> Outcome<Target> {
        self.backend.target(options).map_err(|error| *error)?.map_err(Stop::Usage)
    }
}

#[global_allocator]
static ALLOCATOR: rok_backend::Allocator = rok_backend::Allocator;

static PANIC: OnceLock<String> = OnceLock::new();

fn main() -> ExitCode {
    let (matches, resolve_options) = cli::read_command_line();
    let cli = Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    let driver = Driver {
        reporter: Reporter::new(&cli.global),
        lints: cli::lint_levels(&matches),
        front_end: resolve_options
            .map(|options| FrontEnd { options, includes_dev: cli.sees_dev_dependencies() }),
        // Now, while forking is cheapest.
        backend: Arc::new(if cli.needs_backend() { Backend::start() } else { Backend::default() }),
    };
    interrupts::handle();
    record_panics();
    let outcome = match on_large_stack(|| commands::run(&driver, &cli)) {
        Ok(Ok(outcome)) => outcome,
        Ok(Err(_)) => Err(bug(PANIC.get().map_or("the compiler panicked", String::as_str))),
        Err(error) => Err(bug(&format!("cannot start a thread: {error}"))),
    };
    driver.backend.stop();
    ExitCode::from(outcome.map_or_else(|stop| driver.reporter.exit_code(stop), |()| 0))
}

fn record_panics() {
    std::panic::set_hook(Box::new(|panic| {
        let backtrace = std::backtrace::Backtrace::capture();
        let mut message = format!("the compiler {}", panic.to_string().replacen('\n', " ", 1));
        if backtrace.status() == std::backtrace::BacktraceStatus::Captured {
            message += &format!("\n{backtrace}");
        }
        PANIC.get_or_init(|| message);
    }));
}

fn bug(message: &str) -> Stop {
    Diagnostic::bug(message).into()
}
