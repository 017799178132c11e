//! `rokc build`: makes a package's executable, unless it is fresh.

use std::hash::Hash;
use std::path::{Path, PathBuf};

use rok_backend::Product;
use rok_mir::Entry;

use crate::compilation::{Job, Root};
use crate::files::{self, Scratch};
use crate::fingerprint::{Fingerprint, Stamp, hash};
use crate::package::PROGRAM_ROOT;
use crate::reporter::{Outcome, Stop};
use crate::{codes, commands};

pub fn build(job: &Job) -> Outcome {
    // A library is compiled along with whatever uses it, so alone it has only to be correct.
    if job.package.program.is_none() && job.arguments.out.is_none() {
        return commands::check(job);
    }
    up_to_date_executable(job).map(drop)
}

pub fn up_to_date_executable(job: &Job) -> Outcome<PathBuf> {
    let output = job.arguments.out.clone().unwrap_or_else(|| job.profile_folder().join(&job.package.name));
    refuse_to_replace_source(job, &output)?;
    let record = record_path(job);
    if let Some(fresh) = record.as_ref().and_then(|record| Fingerprint::if_fresh(record, &settings(job))) {
        job.announce("Fresh")?;
        fresh.warnings.iter().try_for_each(|warning| job.driver.reporter.show(warning))?;
        return job.finish().map(|()| output);
    }
    let scratch = Scratch::new()?;
    let (linked, sources) = executable_in(job, &scratch)?;
    job.driver.reporter.progress("Building", output.display())?;
    let executable = files::read(&linked)?;
    files::write(&output, &executable, files::EXECUTABLE)?;
    if let (Some(record), Some(mut stamps)) = (record, sources) {
        stamps.push((output.clone(), Some(hash(&executable))));
        Fingerprint::new(&settings(job), stamps, job.shown_diagnostics()).save(&record)?;
    }
    job.finish().map(|()| output)
}

/// Also gives the files that were read, where nothing else went into the executable.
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
    compilation.link(&program, Product::Executable, scratch, &executable)?;
    // The linker finds native libraries, so a change to one cannot be seen from here.
    let is_self_contained = program.libraries.is_empty() && job.arguments.libraries.is_empty();
    Ok((executable, is_self_contained.then(|| compilation.db.stamps())))
}

pub fn refuse_to_replace_source(job: &Job, output: &Path) -> Outcome {
    let Ok(real) = output.canonicalize() else { return Ok(()) };
    let mut roots = job.package.program.iter().chain(&job.package.library);
    if roots.any(|root| root.canonicalize().is_ok_and(|root| root == real)) {
        return Err(Stop::Usage(format!("the output would replace the source file `{}`", output.display())));
    }
    Ok(())
}

/// Absent where the build is to leave `target` alone, or must be repeated.
fn record_path(job: &Job) -> Option<PathBuf> {
    let is_recorded = job.arguments.out.is_none()
        && job.package.piped.is_none()
        && job.codegen.print_after.is_empty()
        && !job.is_extended;
    is_recorded.then(|| job.profile_folder().join("build").join(format!("{}.fingerprint", job.package.name)))
}

fn settings(job: &Job) -> impl Hash {
    let configs = job.roots().into_iter().map(|root| format!("{:?}", job.config(root)));
    let front_end =
        (configs.collect::<Vec<_>>(), job.arguments.overflow_checks(), &job.driver.reporter.style);
    let back_end = (&job.codegen, &job.target, &job.arguments.search_paths, std::env::var_os("ROK_CC"));
    (front_end, back_end, job.profile_folder(), std::env::current_dir().ok())
}
