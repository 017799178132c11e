//! One module for each command.

mod build;
mod dialects;
mod doc;
mod emit;
mod explain;
mod fmt;
mod harness;
mod housekeeping;
mod lsp;
mod packages;
mod python;
mod run;
mod shared;

use rok_ir::Cpu;

use crate::Driver;
use crate::cli::{BuildArgs, Cli, Command};
use crate::compilation::Job;
use crate::reporter::{Outcome, Stop};

pub fn run(driver: &Driver, cli: &Cli) -> Outcome {
    if let Some(folder) = &cli.global.cwd {
        std::env::set_current_dir(folder).map_err(Stop::cannot("change to", folder))?;
    }
    if driver.front_end.as_ref().is_some_and(|front_end| front_end.options.env.is_some()) {
        return Err(packages::no_environments());
    }
    let portable = |arguments| Job::new(driver, arguments, Cpu::Baseline);
    match &cli.command {
        Command::Run { build, arguments } => run::run(&executing(driver, build)?, arguments),
        Command::Build { build, shared: true, .. } => shared::build(&portable(build)?),
        Command::Build { build, wheel: true, .. } => python::build_wheel(&portable(build)?),
        Command::Build { build, python: true, .. } => python::build_module(&portable(build)?),
        Command::Build { build, .. } if build.emit.is_empty() => build::build(&portable(build)?),
        Command::Build { build, .. } => emit::write(&portable(build)?),
        Command::Emit(build) => emit::write_and_print(&portable(build)?),
        Command::Check(build) => check(&portable(build)?),
        Command::Test(arguments) => harness::test(driver, arguments),
        Command::Bench(arguments) => harness::bench(driver, arguments),
        Command::Doc(arguments) => doc::doc(driver, arguments),
        Command::Fmt(arguments) => fmt::fmt(driver, arguments),
        Command::Ops { pattern, load_mlir_plugin } => {
            dialects::ops(driver, pattern.as_deref(), load_mlir_plugin)
        }
        Command::Plugin(command) => dialects::plugin(driver, command),
        Command::Lsp(arguments) => lsp::serve(driver, arguments),
        Command::Explain { code } => explain::explain(driver, code),
        Command::New { path, roots } => packages::new(driver, path, *roots),
        Command::Package(command) => packages::run(driver, command),
        Command::Clean(location) => housekeeping::clean(driver, location),
        Command::Version => housekeeping::version(driver),
    }
}

/// A job whose result runs on this machine.
fn executing<'a>(driver: &'a Driver, arguments: &'a BuildArgs) -> Outcome<Job<'a>> {
    if !arguments.emit.is_empty() {
        return Err(Stop::Usage("`--emit` makes nothing to run; use it with `rokc emit`".into()));
    }
    Job::new(driver, arguments, Cpu::Native)
}

fn check(job: &Job) -> Outcome {
    job.announce("Checking")?;
    job.roots().into_iter().try_for_each(|root| job.compilation(root).check())?;
    job.finish()
}
