//! `rokc new`, `rokc clean` and `rokc version`.

use std::fs;
use std::path::Path;

use rok_project::{LIBRARY_ROOT, PROGRAM_ROOT};

use crate::cli::{Location, parse_name};
use crate::ledger::Ledger;
use crate::reporter::{Outcome, Stop};
use crate::{Driver, codes, files, package};

const NEW_PROGRAM: &str = "\
fn main() {
    println(\"Hello, world!\");
}
";

const NEW_LIBRARY: &str = "\
pub fn add(left: i64, right: i64) -> i64 {
    left + right
}

#[test]
fn adds() {
    assert(add(2, 2) == 4);
}
";

pub fn new(driver: &Driver, folder: &Path, is_library: bool) -> Outcome {
    let whole = folder.canonicalize().unwrap_or_else(|_| folder.into());
    let name = parse_name(&whole.file_name().unwrap_or_default().to_string_lossy()).map_err(Stop::Usage)?;
    if fs::read_dir(folder).map_or(folder.exists(), |mut entries| entries.next().is_some()) {
        return Err(Stop::error(codes::FILE, format!("`{}` already exists", folder.display())));
    }
    let (root, source) = if is_library { (LIBRARY_ROOT, NEW_LIBRARY) } else { (PROGRAM_ROOT, NEW_PROGRAM) };
    files::write(&folder.join(root), source.as_bytes(), files::PLAIN)?;
    files::write(&folder.join(".gitignore"), b"/target\n", files::PLAIN)?;
    driver.reporter.progress("Created", format_args!("{name} ({})", folder.display()))
}

pub fn clean(driver: &Driver, location: &Location) -> Outcome {
    let target = package::find(location)?.0.target;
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
    driver.reporter.print(concat!("rokc ", env!("CARGO_PKG_VERSION"), "\n"))?;
    if !driver.reporter.is_verbose {
        return Ok(());
    }
    let llvm = rok_backend::llvm_version().map_err(|error| *error)?;
    driver.reporter.print(format!("host: {}\nllvm: {llvm}\n", rok_target::Target::default().triple()))
}
