//! `rokc run`: builds a program and passes on its exit code.

use std::ffi::OsString;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Child, Command, ExitStatus};

use rok_backend::end_with_parent;

use super::build::{executable_in, up_to_date_executable};
use crate::compilation::Job;
use crate::files::Scratch;
use crate::reporter::{Outcome, Stop};

pub fn run(job: &Job, arguments: &[OsString]) -> Outcome {
    let is_kept = job.script_home.is_some() && !job.sources.is_piped();
    let mut program = if job.package.is_anonymous && !is_kept && job.arguments.out.is_none() {
        // A running program needs no file, so the folder goes at once.
        let scratch = Scratch::new()?;
        let (executable, _) = executable_in(job, &scratch)?;
        job.finish()?;
        start(job, &executable, &job.package.name, arguments)?
    } else {
        let _turn = job.take_turn();
        let executable = up_to_date_executable(job)?;
        start(job, &Path::new(".").join(&executable), &executable.to_string_lossy(), arguments)?
    };
    let status = program.wait().map_err(Stop::cannot("wait for", Path::new(&job.package.name)))?;
    Err(Stop::Exit(exit_code(status)))
}

fn start(job: &Job, executable: &Path, shown_as: &str, arguments: &[OsString]) -> Outcome<Child> {
    job.driver.backend().stop();
    job.driver.reporter.progress("Running", format_args!("`{shown_as}`"))?;
    end_with_parent(Command::new(executable).args(arguments)).spawn().map_err(Stop::cannot("run", executable))
}

/// As a shell reports it.
fn exit_code(status: ExitStatus) -> u8 {
    status.code().unwrap_or_else(|| 128 + status.signal().unwrap_or(0)) as u8
}
