//! `rokc lsp`: the language server, on this driver's worker process.

use std::path::{Path, PathBuf};

use rok_ir::{CodegenOptions, Cpu};

use super::dialects::catalogue_with;
use crate::Driver;
use crate::cli::LspArgs;
use crate::compilation::feature_cfg;
use crate::package::library_root;
use crate::reporter::{ERROR_IN_PROGRAM, Outcome, Stop};

pub fn serve(driver: &Driver, arguments: &LspArgs) -> Outcome {
    let target = driver.target(&CodegenOptions { cpu: Cpu::Native, ..CodegenOptions::default() })?;
    let extensions = arguments.extensions.locate()?;
    let backend = driver.backend().clone();
    backend.extend(&extensions).map_err(|error| *error)?;
    // An editor names a file by its whole path.
    let locate = |(name, path): &(String, PathBuf)| {
        let root = library_root(name, path)?;
        Ok((name.clone(), root.canonicalize().unwrap_or(root)))
    };
    let served = rok_lsp::serve_stdio(rok_lsp::Setup {
        oracle: backend.clone(),
        verify: Box::new(move |program| backend.verify(program)),
        catalogue: catalogue_with(&extensions.dialects)?,
        cfg: arguments.context.cfg.iter().cloned().chain(feature_cfg(&target)).collect(),
        externs: arguments.context.externs.iter().map(locate).collect::<Outcome<_>>()?,
        lints: driver.lints.clone(),
    });
    let was_shut_down = served.map_err(Stop::cannot("talk to the editor on", Path::new("standard input")))?;
    if was_shut_down { Ok(()) } else { Err(Stop::Exit(ERROR_IN_PROGRAM)) }
}
