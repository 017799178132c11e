//! Reads the MLIR files that the user names.

use std::fs;
use std::path::Path;

use melior::Context;
use melior::ir::Module;
use rok_diagnostics::Diagnostic;
use rok_plugin::Outcome;

use super::library::cannot_load;
use crate::ir::Location;
use crate::{Message, collect_errors};

pub fn read(path: &Path) -> Outcome<String> {
    Ok(fs::read_to_string(path).map_err(|cause| cannot_load(path, cause))?)
}

/// Parses and verifies `text`, which came from `path`.
pub fn parse<'c>(context: &'c Context, path: &Path, text: &str) -> Outcome<Module<'c>> {
    if text.contains('\0') {
        return Err(cannot_load(path, "it holds a NUL character").into());
    }
    let (module, messages) = collect_errors(context, || Module::parse(context, text));
    module.ok_or_else(|| rejection(path, messages.first()).into())
}

pub fn rejection(path: &Path, fault: Option<&Message>) -> Diagnostic {
    let error = cannot_load(path, fault.map_or("MLIR rejects it", |fault| fault.text.trim()));
    fault.and_then(place).map(|place| format!("at {place}")).into_iter().fold(error, Diagnostic::note)
}

/// Where a message is, within the file that it is about.
pub fn place(fault: &Message) -> Option<String> {
    let (_, line, column) = Location(fault.location.to_raw()).place()?;
    (line > 0).then(|| format!("line {line}, column {column}"))
}
