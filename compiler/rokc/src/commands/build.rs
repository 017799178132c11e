//! `rokc build`: makes a package's executable, unless it is fresh.

use std::path::{Path, PathBuf};

use rok_backend::Product;
use rok_mir::Entry;
use rok_project::{PROGRAM_ROOT, Root};

use crate::compilation::Job;
use crate::files::{self, Scratch};
use crate::fingerprint::Stamp;
use crate::fresh::{self, Built};
use crate::outputs::{Output, refuse_to_replace_input};
use crate::reporter::{Outcome, Stop};
use crate::{codes, commands};

pub fn build(job: &Job) -> Outcome {
    // A library is compiled along with whatever uses it, so alone it has only to be correct.
    if job.package.program.is_none() && job.arguments.out.is_none() {
        return commands::check(job);
    }
    let _turn = job.take_turn();
    up_to_date_executable(job).map(drop)
}

pub fn up_to_date_executable(job: &Job) -> Outcome<PathBuf> {
    let output = job.arguments.out.clone().unwrap_or_else(|| job.profile_folder().join(&job.package.name));
    check_binary_output(job, &output)?;
    fresh::update(job, "executable", || {
        let scratch = Scratch::new()?;
        let (linked, inputs) = executable_in(job, &scratch)?;
        let executable =
            Output { path: output.clone(), contents: files::read(&linked)?, mode: files::EXECUTABLE };
        Ok(Built { outputs: vec![executable], inputs })
    })?;
    Ok(output)
}

/// Also gives the files that went into it, if they are all known.
pub fn executable_in(job: &Job, scratch: &Scratch) -> Outcome<(PathBuf, Option<Vec<Stamp>>)> {
    if job.package.program.is_none() {
        let message =
            format!("`{}` is a library: it has no `{PROGRAM_ROOT}` to make a program of", job.package.name);
        return Err(Stop::error(codes::WRONG_KIND_OF_PACKAGE, message));
    }
    job.announce("Compiling")?;
    if job.package.library.is_some() {
        job.compilation(Root::Library).check()?;
    }
    let compilation = job.compilation(Root::Program);
    compilation.check_types()?;
    let program = compilation.lower(Entry::Main)?;
    let executable = scratch.executable(&job.package.name)?;
    let inputs = compilation.inputs(&program);
    compilation.link(&program, Product::Executable, scratch, &executable)?;
    Ok((executable, inputs))
}

pub fn check_binary_output(job: &Job, output: &Path) -> Outcome {
    if files::is_standard_stream(output) {
        return Err(Stop::Usage("`-o -` prints only an intermediate form; name a file".into()));
    }
    refuse_to_replace_input(job, output)
}
