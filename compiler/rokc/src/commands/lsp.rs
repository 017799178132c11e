//! `rokc lsp`: the language server, on this driver's worker process.

use std::path::{Path, PathBuf};

use rok_ir::{CodegenOptions, Cpu};

use super::dialects::catalogue_with;
use crate::cli::LspArgs;
use crate::package::locate_externs;
use crate::reporter::{ERROR_IN_PROGRAM, Outcome, Stop};
use crate::{Driver, manifest, plugins};

pub fn serve(driver: &Driver, arguments: &LspArgs) -> Outcome {
    let target = driver.target(&CodegenOptions { cpu: Cpu::Native, ..CodegenOptions::default() })?;
    // A manifest's error is shown in the editor, and is no reason to leave it without a server.
    let declared = manifest::here(driver).unwrap_or_default().plugins;
    let given = arguments.extensions.locate()?;
    let extensions = plugins::extend(driver, given.clone(), &declared).unwrap_or_else(|stop| {
        driver.reporter.exit_code(stop);
        given
    });
    let backend = driver.backend().clone();
    backend.extend(&extensions).map_err(|error| *error)?;
    // An editor names a file by its whole path.
    let whole = |(name, root): (String, PathBuf)| (name, root.canonicalize().unwrap_or(root));
    let options = rok_project::Options {
        externs: locate_externs(&arguments.context.externs)?.into_iter().map(whole).collect(),
        extern_features: arguments.context.extern_features.clone(),
        features: driver.front_end.as_ref().map(|front_end| front_end.options.features()).unwrap_or_default(),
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
