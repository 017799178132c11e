//! Reads the MLIR files that the user names.

use std::fs;
use std::path::Path;

use rok_diagnostics::Diagnostic;
use rok_plugin::Outcome;

use super::library::cannot_load;
use crate::ir::{Context, Message, Module, Rejection};

pub fn read(path: &Path) -> Outcome<String> {
    Ok(fs::read_to_string(path).map_err(|cause| cannot_load(path, cause))?)
}

/// Parses and verifies `text`, which came from `path`.
pub fn parse(context: Context, path: &Path, text: &str) -> Outcome<Module> {
    if text.contains('\0') {
        return Err(cannot_load(path, "it holds a NUL character").into());
    }
    Module::parse(context, text).map_err(|fault| rejection(path, &fault).into())
}

pub fn rejection(path: &Path, fault: &Rejection) -> Diagnostic {
    let error = cannot_load(path, fault.reason().unwrap_or("MLIR rejects it"));
    fault
        .0
        .first()
        .and_then(place)
        .map(|place| format!("at {place}"))
        .into_iter()
        .fold(error, Diagnostic::note)
}

/// Where a message is, within the file that it is about.
pub fn place(fault: &Message) -> Option<String> {
    let (_, line, column) = fault.location.place()?;
    (line > 0).then(|| format!("line {line}, column {column}"))
}
