//! Moves an error that arose inside a library's generic code to the user's call that led there.

use rok_const::codes::PANIC;
use rok_diagnostics::{Code, Diagnostic, FileId, Label, Severity};
use rok_types::Db;
use rustc_hash::FxHashSet;

use crate::codes::BAD_MLIR_TYPE;

/// The codes of `rok_ops`, which are all about a call of `__mlir_op`.
const OP_CODES: std::ops::Range<Code> = Code(400)..Code(500);

pub(super) const ELEMENT_TYPES: &str = "tensors, vectors and MLIR ops hold only numbers, `bool`, `char`, raw pointers and types with `#[mlir_type]`";

pub fn local_files(db: &dyn Db) -> FxHashSet<FileId> {
    rok_hir::local_defs(db)
        .iter()
        .map(|def| def.placement(db))
        .flat_map(|it| [it.file(), it.extent.file])
        .collect()
}

/// The secondary labels of each error end with the calls that made its instance, innermost first.
///
/// One mistake often breaks several parts of a library. Each call keeps one error, and each message is given once.
pub fn blame_callers(db: &dyn Db, diagnostics: Vec<Diagnostic>) -> Vec<Diagnostic> {
    if diagnostics.is_empty() {
        return diagnostics;
    }
    let files = local_files(db);
    let is_local = |label: &Label| files.contains(&label.place.file);
    let (mut kept, mut in_libraries) = (Vec::new(), Vec::new());
    for diagnostic in diagnostics {
        let is_in_library = diagnostic.primary.as_ref().is_some_and(|primary| !is_local(primary));
        match diagnostic.secondary.iter().find(|label| is_local(label)).cloned() {
            Some(call) if is_in_library && diagnostic.severity == Severity::Error => {
                in_libraries.push((call, diagnostic));
            }
            _ => kept.push(diagnostic),
        }
    }
    // A constant that panics is the library's own way to refuse a call, and has the best words for it.
    in_libraries.sort_by_key(|(_, error)| error.code != PANIC);
    let (mut calls, mut messages) = (FxHashSet::default(), FxHashSet::default());
    for (call, mut error) in in_libraries {
        if calls.insert(call.place) && messages.insert(error.message.clone()) {
            error.secondary.retain(|label| is_local(label) && label.place != call.place);
            kept.push(at_call(error, call));
        }
    }
    kept.sort_by_key(|diagnostic| diagnostic.primary.as_ref().map(|label| label.place));
    kept
}

fn at_call(mut error: Diagnostic, call: Label) -> Diagnostic {
    let Some(inner) = error.primary.replace(call) else { return error };
    if let Some(refusal) = error.message.strip_prefix("this constant panics: ") {
        return Diagnostic { message: refusal.to_owned(), ..error };
    }
    if let Some((ty, _)) = error.message.split_once(" has no MLIR type") {
        let message = format!("this function cannot work on values of type {ty}");
        return Diagnostic { message, help: vec![ELEMENT_TYPES.to_owned()], ..error };
    }
    if error.code == BAD_MLIR_TYPE {
        return error;
    }
    if !OP_CODES.contains(&error.code) {
        return error.also(inner.place, "found here, in the code that it leads to");
    }
    // What MLIR says means something only to the library's author.
    let message = "this function cannot be used with these types and shapes".to_owned();
    let reason = std::mem::replace(&mut error.message, message);
    Diagnostic { help: vec![], ..error }.also(inner.place, reason)
}
