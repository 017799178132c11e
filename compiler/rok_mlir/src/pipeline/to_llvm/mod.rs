//! Lowers loops, vectors, buffers and math to the LLVM dialect. Each pass runs only where it has work.

mod asserts;
mod atomics;
mod eight_bit;
mod floats;
mod math;
mod stack;
mod vectors;

use super::lowering::Lowering;
use super::workarounds;
use crate::ir::{Dialect, OpName, Result, affine, memref};

pub(super) use self::stack::inline_scopes;

const VIEWS: &[OpName] =
    &[memref::SUBVIEW, memref::COLLAPSE_SHAPE, memref::EXPAND_SHAPE, memref::EXTRACT_STRIDED_METADATA];

pub(super) fn lower(lowering: &mut Lowering) -> Result {
    lowering.run("convert-linalg-to-loops", &lowering.using(Dialect::LINALG))?;
    if !lowering.using(Dialect::BUFFERIZATION).is_empty() {
        lowering.run_on_module("convert-bufferization-to-memref")?;
    }
    lower_affine(lowering)?;
    atomics::lower(lowering)?;
    vectors::simplify(lowering)?;
    lowering.run("expand-realloc", &lowering.holding(&[memref::REALLOC]))?;
    lowering.run("memref-expand", &lowering.holding(&[memref::RESHAPE]))?;
    lowering.rewrite("rok-expand-views", &lowering.holding(&[memref::SUBVIEW]), |_, function| {
        workarounds::expand_ambiguous_views(function)
    })?;
    lowering.run("expand-strided-metadata", &lowering.holding(VIEWS))?;
    lower_affine(lowering)?;
    math::lower(lowering)?;
    floats::lower(lowering)?;
    eight_bit::lower(lowering)?;
    vectors::lower(lowering)?;
    stack::bound(lowering)?;
    lowering.run("convert-scf-to-cf", &lowering.using(Dialect::SCF))?;
    asserts::lower(lowering)?;
    convert(lowering)
}

/// The conversion folds ops as it goes, and leaves the constants that folding makes for another round.
fn convert(lowering: &mut Lowering) -> Result {
    let (mut ops, mut leftovers) = (Vec::new(), Vec::new());
    for _ in 0..2 {
        lowering.run_on_module("convert-to-llvm")?;
        lowering.run_on_module("reconcile-unrealized-casts")?;
        ops = lowering.module.op().descendants();
        leftovers = ops.iter().copied().filter(|op| op.dialect() != Dialect::LLVM).collect();
        if leftovers.is_empty() {
            break;
        }
    }
    // A cast or a function is left wherever another op is, so it is named only if there is nothing better.
    let culprit = leftovers.iter().find(|op| !matches!(op.dialect(), Dialect::BUILTIN | Dialect::FUNC));
    if let Some(culprit) = culprit.or(leftovers.first()) {
        let reason = "MLIR cannot lower it to native code with these types and attributes";
        lowering.rewrite_module("rok-refuse-leftovers", |_| Err(culprit.invalid(reason)))?;
    }
    lowering.rewrite_module("rok-place-descriptors", |_| workarounds::place_descriptors(ops))
}

pub(super) fn lower_affine(lowering: &mut Lowering) -> Result {
    lowering.run(
        "affine-expand-index-ops",
        &lowering.holding(&[affine::LINEARIZE_INDEX, affine::DELINEARIZE_INDEX]),
    )?;
    lowering.run_around("lower-affine", &lowering.using(Dialect::AFFINE), |pipeline, function| {
        workarounds::expand_divisions(function)?;
        Ok(pipeline.run(function)?)
    })
}
