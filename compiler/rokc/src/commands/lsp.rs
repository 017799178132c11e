//! `rokc lsp`: the language server, on this driver's worker process.

use std::path::{Path, PathBuf};

use rok_ir::{CodegenOptions, Cpu};

use super::dialects::catalogue_with;
use crate::Driver;
use crate::cli::LspArgs;
use crate::package::locate_externs;
use crate::reporter::{ERROR_IN_PROGRAM, Outcome, Stop};

pub fn serve(driver: &Driver, arguments: &LspArgs) -> Outcome {
    let target = driver.target(&CodegenOptions { cpu: Cpu::Native, ..CodegenOptions::default() })?;
    let extensions = arguments.extensions.locate()?;
    let backend = driver.backend().clone();
    backend.extend(&extensions).map_err(|error| *error)?;
    // An editor names a file by its whole path.
    let whole = |(name, root): (String, PathBuf)| (name, root.canonicalize().unwrap_or(root));
    let options = rok_project::Options {
        externs: locate_externs(&arguments.context.externs)?.into_iter().map(whole).collect(),
        target,
        cfg: arguments.context.cfg.clone(),
        lints: driver.lints.clone(),
        ..Default::default()
    };
    let served = rok_lsp::serve_stdio(rok_lsp::Setup {
        oracle: backend.clone(),
        verify: Box::new(move |program| backend.verify(program)),
        catalogue: catalogue_with(&extensions.dialects)?,
        options,
    });
    let was_shut_down = served.map_err(Stop::cannot("talk to the editor on", Path::new("standard input")))?;
    if was_shut_down { Ok(()) } else { Err(Stop::Exit(ERROR_IN_PROGRAM)) }
}
