//! Writes a build's results, over nothing but earlier results or the file that `-o` names.

use std::fs;
use std::path::{Path, PathBuf};

use memchr::memmem;
use rok_diagnostics::{Diagnostic, Severity};

use crate::compilation::Job;
use crate::ledger::Ledger;
use crate::reporter::{Outcome, Stop};
use crate::{codes, files};

/// Part of the comment that opens a C header.
const HEADER_SIGNATURE: &[u8] = b", written by rokc.\n#pragma once\n";
/// And of that which opens a Python stub.
const STUB_SIGNATURE: &[u8] = b", written by rokc.\n# ruff: noqa\n";
/// The runtime reads this variable, so every executable and shared library holds its name.
const RUNTIME_SIGNATURE: &[u8] = b"ROK_GC_STRESS";

pub struct Output {
    pub path: PathBuf,
    pub contents: Vec<u8>,
    pub mode: u32,
}

/// Writes none of them if one may not be written.
pub fn write(job: &Job, outputs: &[Output]) -> Outcome {
    outputs.iter().try_for_each(|output| refuse_to_replace_input(job, &output.path))?;
    let target = &job.package.target;
    let mut ledger = job.arguments.out.is_none().then(|| Ledger::create(target)).transpose()?;
    let within = |path| Path::strip_prefix(path, target).unwrap_or(path);
    for Output { path, .. } in outputs {
        let is_listed = ledger.as_ref().is_some_and(|ledger| ledger.lists(within(path)));
        let is_ours = files::is_regular(path) && (is_listed || has_signature(path));
        if path.symlink_metadata().is_ok() && !is_ours && job.arguments.out.as_ref() != Some(path) {
            return Err(in_the_way(path));
        }
    }
    outputs.iter().try_for_each(|Output { path, contents, mode }| {
        let verb = if *mode == files::EXECUTABLE { "Building" } else { "Wrote" };
        job.driver.reporter.progress(verb, path.display())?;
        match &mut ledger {
            Some(ledger) => ledger.write(within(path), contents, *mode),
            None => files::write(path, contents, *mode),
        }
    })
}

/// Any rok file counts, as a build may skip one that is for tests or for another configuration.
pub fn refuse_to_replace_input(job: &Job, output: &Path) -> Outcome {
    let Ok(real) = output.canonicalize() else { return Ok(()) };
    let is_rok = [output, &real].iter().any(|path| path.extension().is_some_and(|it| it == "rok"));
    let is_input = || job.input_paths().iter().any(|input| input.canonicalize().is_ok_and(|it| it == real));
    if real.is_file() && (is_rok || is_input()) {
        return Err(Stop::Usage(format!("the output would replace the source file `{}`", output.display())));
    }
    Ok(())
}

/// A header or a stub beside the file of `-o`, and a result that was put in place with `-o`, are in no ledger.
fn has_signature(path: &Path) -> bool {
    let contents = fs::read(path).unwrap_or_default();
    let signature = match contents[..] {
        [0x7F, b'E', b'L', b'F', ..] => RUNTIME_SIGNATURE,
        [b'#', ..] => STUB_SIGNATURE,
        _ => HEADER_SIGNATURE,
    };
    memmem::find(&contents, signature).is_some()
}

pub fn in_the_way(path: &Path) -> Stop {
    let message = format!("the build would replace `{}`, which rokc has no record of making", path.display());
    Diagnostic::new(Severity::Error, codes::FILE, message)
        .help("move or remove it, or build elsewhere with `-o`, `--target-dir` or `--name`")
        .into()
}
