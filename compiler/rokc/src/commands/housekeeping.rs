//! `rokc clean` and `rokc version`.

use std::fs;

use crate::cli::Location;
use crate::ledger::Ledger;
use crate::reporter::{Outcome, Stop};
use crate::{Driver, codes, manifest, package};

pub fn clean(driver: &Driver, location: &Location) -> Outcome {
    let (mut package, sources) = package::find(location)?;
    if package.is_anonymous
        && let Some(project) = manifest::project(driver, &package, &sources)?
    {
        manifest::place_target(&mut package, &project, location)?;
    }
    let target = package.target;
    let has_files = || fs::read_dir(&target).is_ok_and(|mut entries| entries.next().is_some());
    if let Some(ledger) = Ledger::find(&target) {
        ledger.remove_all()?;
        driver.reporter.progress("Removed", format_args!("what was built in {}", target.display()))?;
    } else if has_files() && !target.ends_with("target") {
        let message = format!("`{}` holds nothing that was built, so it is left as it is", target.display());
        return Err(Stop::error(codes::FILE, message));
    }
    if has_files() {
        let rest = format_args!("the files in {} that rokc has no record of making", target.display());
        driver.reporter.progress("Kept", rest)?;
    }
    Ok(())
}

pub fn version(driver: &Driver) -> Outcome {
    let name = if driver.front_end.is_some() { "rok" } else { "rokc" };
    driver.reporter.print(format!("{name} {}\n", env!("CARGO_PKG_VERSION")))?;
    if !driver.reporter.is_verbose {
        return Ok(());
    }
    let llvm = rok_backend::llvm_version().map_err(|error| *error)?;
    driver.reporter.print(format!("host: {}\nllvm: {llvm}\n", rok_target::Target::default().triple()))
}
