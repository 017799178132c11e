//! Skips a build whose outputs are what it would make again.

use std::env;
use std::hash::Hash;
use std::path::{Path, PathBuf};

use crate::compilation::Job;
use crate::files;
use crate::fingerprint::{Fingerprint, Stamp, hash};
use crate::ledger::Ledger;
use crate::outputs::{self, Output};
use crate::reporter::Outcome;

pub struct Built {
    pub outputs: Vec<Output>,
    /// Absent where they are not all known.
    pub inputs: Option<Vec<Stamp>>,
}

/// Runs `build` and writes its outputs, unless nothing has changed since the last build of that kind of product.
pub fn update(job: &Job, product: &str, build: impl FnOnce() -> Outcome<Built>) -> Outcome {
    let record = record_path(job, product);
    let if_fresh = |record| Fingerprint::if_fresh(&job.package.target.join(record), &settings(job));
    if let Some(fresh) = record.as_ref().and_then(if_fresh) {
        job.announce("Fresh")?;
        fresh.warnings.iter().try_for_each(|warning| job.driver.reporter.show(warning))?;
        return job.finish();
    }
    let Built { outputs, inputs } = build()?;
    outputs::write(job, &outputs)?;
    if let (Some(record), Some(mut stamps)) = (record, inputs) {
        stamps.extend(outputs.into_iter().map(|output| (output.path, Some(hash(&output.contents)))));
        let fingerprint = Fingerprint::new(&settings(job), stamps, job.shown_diagnostics());
        Ledger::create(&job.package.target)?.write(&record, &fingerprint.to_bytes(), files::PLAIN)?;
    }
    job.finish()
}

/// Within the target folder. Absent where the build is to leave `target` alone, or must be repeated.
fn record_path(job: &Job, product: &str) -> Option<PathBuf> {
    let is_recorded =
        job.arguments.out.is_none() && !job.sources.is_piped() && job.codegen.print_after.is_empty();
    is_recorded.then(|| {
        Path::new(job.profile()).join(".fingerprints").join(format!("{}.{product}", job.package.name))
    })
}

fn settings(job: &Job) -> impl Hash {
    let graphs = job.roots().into_iter().map(|root| format!("{:?}", job.graph(root)));
    let front_end = (graphs.collect::<Vec<_>>(), job.arguments.overflow_checks(), &job.driver.reporter.style);
    let back_end = (&job.codegen, &job.target, &job.extensions);
    let linker =
        (&job.arguments.search_paths, &job.arguments.libraries, ["ROK_CC", "LIBRARY_PATH"].map(env::var_os));
    (front_end, back_end, linker, job.profile_folder(), env::current_dir().ok())
}
