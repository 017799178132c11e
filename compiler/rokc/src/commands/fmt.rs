//! `rokc fmt`: puts source files in the standard format.

use std::path::{Path, PathBuf};

use rok_diagnostics::{Diagnostic, SourceFiles, decode};
use rok_syntax::Formatted;
use similar::TextDiff;
use walkdir::{DirEntry, WalkDir};

use crate::cli::FmtArgs;
use crate::reporter::{ERROR_IN_PROGRAM, Outcome, Stop};
use crate::{Driver, files};

/// A file that cannot be formatted does not stop the others.
pub fn fmt(driver: &Driver, arguments: &FmtArgs) -> Outcome {
    let here = [PathBuf::from(".")];
    let mut has_failed = false;
    for path in if arguments.paths.is_empty() { &here[..] } else { &arguments.paths } {
        for file in source_files(path)? {
            match format_file(driver, arguments, &file) {
                Err(Stop::Exit(ERROR_IN_PROGRAM)) => has_failed = true,
                outcome => outcome?,
            }
        }
    }
    if has_failed { Err(Stop::Exit(ERROR_IN_PROGRAM)) } else { Ok(()) }
}

fn source_files(path: &Path) -> Outcome<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.into()]);
    }
    let is_package = rok_project::is_package(path);
    let is_skipped = |entry: &DirEntry| {
        let name = entry.file_name().as_encoded_bytes();
        if is_package && entry.depth() == 1 {
            return !matches!(name, b"src" | b"tests" | b"benches");
        }
        entry.depth() > 0 && entry.file_type().is_dir() && (name == b"target" || name.starts_with(b"."))
    };
    let mut found = Vec::new();
    for entry in WalkDir::new(path).sort_by_file_name().into_iter().filter_entry(|entry| !is_skipped(entry)) {
        let entry = entry.map_err(|error| Stop::cannot("search", path)(error.into()))?;
        if entry.file_type().is_file() && entry.path().extension().is_some_and(|extension| extension == "rok")
        {
            found.push(entry.into_path());
        }
    }
    Ok(found)
}

fn format_file(driver: &Driver, arguments: &FmtArgs, path: &Path) -> Outcome {
    let is_piped = files::is_standard_stream(path);
    let original = if is_piped { files::read_standard_input()? } else { files::read(path)? };
    let name = if is_piped { "<stdin>".into() } else { path.to_string_lossy() };
    let formatted = formatted(driver, &name, &original, arguments.width)?;
    let is_changed = formatted.as_bytes() != original;
    if arguments.check || arguments.diff {
        let original = String::from_utf8_lossy(&original);
        let difference = TextDiff::from_lines(original.as_ref(), formatted.as_str());
        driver.reporter.print(difference.unified_diff().header(&name, &name).to_string())?;
        return if is_changed && arguments.check { Err(Stop::Exit(ERROR_IN_PROGRAM)) } else { Ok(()) };
    }
    if is_piped {
        return driver.reporter.print(formatted);
    }
    if !is_changed {
        return Ok(());
    }
    files::rewrite(path, formatted.as_bytes())
}

fn formatted(driver: &Driver, name: &str, bytes: &[u8], width: usize) -> Outcome<String> {
    let mut sources = SourceFiles::default();
    let decoded = decode(sources.next_id(), bytes);
    let file = sources.add(name, decoded.text.as_str());
    let report = |found: &[Diagnostic]| driver.reporter.report(found, &sources, |_| true);
    match decoded
        .error
        .map_or_else(|| rok_syntax::format(file, &decoded.text, width), |error| Err(vec![error]))
    {
        Ok(Formatted { text, warning }) => report(warning.as_slice()).and(Ok(text)),
        Err(errors) => report(&errors).and(Err(Stop::Exit(ERROR_IN_PROGRAM))),
    }
}
