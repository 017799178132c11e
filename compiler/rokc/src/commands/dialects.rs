//! `rokc ops` and `rokc plugin`.

use std::path::PathBuf;

use rok_ir::Extensions;
use rok_ops::Catalogue;

use crate::cli::PluginCommand;
use crate::reporter::{Outcome, Stop};
use crate::{Driver, codes, manifest, plugins};

pub fn ops(driver: &Driver, pattern: Option<&str>, given: &[PathBuf]) -> Outcome {
    let given = Extensions { dialects: given.into(), ..Extensions::default() };
    let dialects = plugins::extend(driver, given, &manifest::here(driver)?.plugins)?.dialects;
    let text = rok_ops::describe(&catalogue_with(&dialects)?, pattern);
    driver.reporter.print(text.map_err(|reason| Stop::error(codes::NO_SUCH_OP, reason))?)
}

pub fn catalogue_with(plugins: &[PathBuf]) -> Outcome<Catalogue> {
    let mut catalogue = Catalogue::default();
    for plugin in plugins {
        let definitions =
            rok_plugin::locate(plugin).and_then(|library| rok_plugin::definitions_beside(&library));
        for op in definitions.map_err(|error| *error)? {
            let dialect = op.name.split('.').next().unwrap_or_default().to_owned();
            catalogue.add_dialect(&dialect, [op]);
        }
    }
    Ok(catalogue)
}

pub fn plugin(driver: &Driver, command: &PluginCommand) -> Outcome {
    match command {
        PluginCommand::New { path } => {
            let name = rok_plugin::create(path).map_err(|error| *error)?;
            driver.reporter.progress("Created", format_args!("the dialect `{name}` in {}", path.display()))
        }
        PluginCommand::Build { path } => plugins::build(driver, path, true).map(drop),
    }
}
