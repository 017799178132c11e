//! From tensors to buffers.
//!
//! Inside one block, and the regions nested in it, a tensor is an SSA value that MLIR may fuse away or update
//! in place. Anywhere else it is materialized: an immutable buffer that the collector owns.

mod coordinates;
mod decompose;
mod fusion;
mod interop;
mod materialize;
mod slicing;

use rustc_hash::FxHashSet;

use super::lowering::Lowering;
use super::{buffers, gpu, workarounds};
use crate::ir::{Dialect, Op, Result};
use crate::marks::{BUFFER_ALIGNMENT, is_managed};

/// What bufferization and the transform schedules may create ops of.
const DIALECTS: [Dialect; 6] =
    [Dialect::ARITH, Dialect::BUFFERIZATION, Dialect::LINALG, Dialect::MEMREF, Dialect::SCF, Dialect::TENSOR];

/// Returns the functions that had tensors.
pub(super) fn bufferize(lowering: &mut Lowering) -> Result<Vec<Op>> {
    let looks_managed = |op: Op| op.view().is_some_and(is_managed);
    lowering.rewrite_each("rok-realign-allocations", looks_managed, |_, op| interop::realign(op))?;
    let mut functions = lowering.functions();
    functions.retain(|function| materialize::mentions_tensors(*function));
    if functions.is_empty() {
        return Ok(functions);
    }
    DIALECTS.into_iter().for_each(|dialect| lowering.context().load(dialect));
    lowering.context().allow_unregistered_ops();
    lowering.rewrite("rok-isolate-tensors", &functions, |_, function| interop::isolate(function))?;
    lowering
        .rewrite("rok-materialize-tensors", &functions, |_, function| materialize::materialize(function))?;
    functions.retain(|function| function.body().is_some());
    lowering.rewrite("rok-protect-partial-writes", &functions, |_, function| {
        workarounds::protect_partial_writes(function);
        Ok(())
    })?;
    decompose::decompose(lowering, &functions)?;
    if lowering.settings.optimize {
        fusion::fuse(lowering, &functions)?;
    }
    if lowering.settings.optimize && !lowering.settings.has_gpu {
        lowering.rewrite("rok-mark-lookups", &functions, |_, function| {
            buffers::mark_lookups(function);
            Ok(())
        })?;
    }
    gpu::mark_tensor_buffers(lowering, &functions)?;
    lowering.rewrite("rok-protect-buffers", &functions, |_, function| {
        workarounds::copy_captured_destinations(function);
        workarounds::copy_gathered_slices(function);
        materialize::protect(function);
        Ok(())
    })?;

    // A pass over the whole module makes the handles stale, so the functions are found again by name.
    let symbols: FxHashSet<_> = functions.iter().map(|function| function.symbol()).collect();
    lowering.rewrite_module("one-shot-bufferize", |lowering| {
        lowering.module.run_passes(&format!(
            "one-shot-bufferize{{allow-return-allocs-from-loops unknown-type-conversion=identity-layout-map \
             buffer-alignment={BUFFER_ALIGNMENT}}}"
        ))?;
        functions = lowering.functions();
        functions.retain(|function| symbols.contains(&function.symbol()));
        // It can make a view that drops a unit axis and that MLIR's own verifier rejects.
        functions.iter().copied().try_for_each(workarounds::expand_ambiguous_views)
    })?;
    lowering.rewrite("rok-unprotect-partial-writes", &functions, |_, function| {
        workarounds::unprotect_partial_writes(function);
        Ok(())
    })?;
    workarounds::canonicalize(lowering, &functions)?;
    lowering.run("cse", &functions)?;
    workarounds::canonicalize(lowering, &functions)?;
    Ok(functions)
}
