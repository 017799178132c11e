//! From tensors to buffers.
//!
//! Inside one block, and the regions nested in it, a tensor is an SSA value that MLIR may fuse away or update
//! in place. Anywhere else it is at rest: an immutable buffer that the collector owns.

mod coordinates;
mod decompose;
mod fusion;
mod interop;
mod rest;

use super::lowering::Lowering;
use super::workarounds;
pub(super) use super::workarounds::CANONICALIZE;
use crate::ir::{Op, Result};

/// Marks the allocations that bufferization makes. See [`interop`] for why a user's never have it.
pub(super) const BUFFER_ALIGNMENT: i64 = 64;

/// An op of our own that only uses a tensor, which stops its producer from being fused away.
const KEEP: &str = "rok.keep";

/// Returns the functions that had tensors.
pub(super) fn bufferize(lowering: &mut Lowering) -> Result<Vec<Op>> {
    let mut functions = lowering.functions();
    functions
        .iter()
        .flat_map(|function| function.descendants_named("memref.alloc"))
        .for_each(interop::avoid_marker);
    functions.retain(|function| rest::mentions_tensors(*function));
    if functions.is_empty() {
        return Ok(functions);
    }
    let context = lowering.context();
    for dialect in ["arith", "bufferization", "linalg", "memref", "scf", "tensor"] {
        context.load_dialect(dialect);
    }
    context.allow_unknown_ops();
    lowering.rewrite("rok-isolate-tensors", &functions, |_, function| interop::isolate(function))?;
    lowering.rewrite("rok-rest-tensors", &functions, |_, function| rest::bring_to_rest(function))?;
    functions.retain(|function| function.body().is_some());
    functions.iter().copied().for_each(workarounds::protect_partial_writes);
    decompose::decompose(lowering, &functions)?;
    if lowering.settings.optimize {
        fusion::fuse(lowering, &functions)?;
    }
    lowering.rewrite("rok-protect-buffers", &functions, |_, function| {
        workarounds::copy_captured_destinations(function);
        workarounds::copy_gathered_slices(function);
        rest::protect(function)
    })?;
    let bufferize = format!(
        "one-shot-bufferize{{allow-return-allocs-from-loops unknown-type-conversion=identity-layout-map \
         buffer-alignment={BUFFER_ALIGNMENT}}}"
    );
    lowering.run(&[lowering.module], &[&bufferize])?;
    functions.iter().copied().for_each(workarounds::unprotect_partial_writes);
    lowering.run(&functions, &[CANONICALIZE, "cse", CANONICALIZE])?;
    Ok(functions)
}
