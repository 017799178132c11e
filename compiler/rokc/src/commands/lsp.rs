//! `rokc lsp`: the language server, on this driver's worker process.

use std::path::Path;

use rok_backend::Target;
use rok_ir::{CodegenOptions, Cpu};

use crate::Driver;
use crate::compilation::feature_cfg;
use crate::reporter::{ERROR_IN_PROGRAM, Outcome, Stop};

pub fn serve(driver: &Driver) -> Outcome {
    let target = Target::new(&CodegenOptions { cpu: Cpu::Native, ..CodegenOptions::default() })
        .map_err(Stop::Usage)?;
    let backend = driver.backend().clone();
    let served = rok_lsp::serve_stdio(rok_lsp::Backend {
        oracle: backend.clone(),
        verify: Box::new(move |program| backend.verify(program)),
        cfg: feature_cfg(&target).collect(),
    });
    let was_shut_down = served.map_err(Stop::cannot("talk to the editor on", Path::new("standard input")))?;
    if was_shut_down { Ok(()) } else { Err(Stop::Exit(ERROR_IN_PROGRAM)) }
}
