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
use crate::ir::{Op, Result};

pub(super) use self::asserts::is_mismatch;
pub(crate) use self::asserts::{MISMATCH, MISMATCH_WORDS};
pub(super) use self::stack::{hoist, inline_scopes};

pub(super) fn lower(lowering: &mut Lowering) -> Result {
    run_on(lowering, &["linalg."], &["convert-linalg-to-loops"])?;
    if !holding(lowering, &["bufferization."]).is_empty() {
        lowering.run(&[lowering.module], &["convert-bufferization-to-memref"])?;
    }
    lower_affine(lowering)?;
    atomics::lower(lowering)?;
    vectors::simplify(lowering)?;
    run_on(lowering, &["memref.realloc"], &["expand-realloc"])?;
    run_on(lowering, &["memref.reshape"], &["memref-expand"])?;
    let with_subviews = holding(lowering, &["memref.subview"]);
    lowering.rewrite("rok-expand-views", &with_subviews, |_, function| {
        workarounds::expand_ambiguous_views(function)
    })?;
    run_on(lowering, VIEWS, &["expand-strided-metadata"])?;
    lower_affine(lowering)?;
    math::lower(lowering)?;
    floats::lower(lowering)?;
    eight_bit::lower(lowering)?;
    vectors::lower(lowering)?;
    stack::bound(lowering)?;
    run_on(lowering, &["scf."], &["convert-scf-to-cf"])?;
    asserts::lower(lowering)?;
    convert(lowering)
}

/// The conversion folds ops as it goes, and leaves the constants that folding makes for another round.
fn convert(lowering: &Lowering) -> Result {
    let mut ops = Vec::new();
    for _ in 0..2 {
        lowering.run(&[lowering.module], &["convert-to-llvm", "reconcile-unrealized-casts"])?;
        ops = lowering.module.descendants();
        if ops.iter().all(|op| op.dialect() == "llvm") {
            return workarounds::place_descriptors(ops);
        }
    }
    ops.retain(|op| op.dialect() != "llvm");
    refuse_any(&ops)
}

const VIEWS: &[&str] =
    &["memref.subview", "memref.collapse_shape", "memref.expand_shape", "memref.extract_strided_metadata"];

/// The functions that hold an op whose name starts with one of the prefixes.
fn holding(lowering: &Lowering, prefixes: &[&str]) -> Vec<Op> {
    lowering.functions_with(|op| prefixes.iter().any(|prefix| op.name().starts_with(prefix)))
}

fn run_on(lowering: &Lowering, prefixes: &[&str], passes: &[&str]) -> Result {
    lowering.run(&holding(lowering, prefixes), passes)
}

pub(super) fn lower_affine(lowering: &Lowering) -> Result {
    run_on(lowering, &["affine.linearize", "affine.delinearize"], &["affine-expand-index-ops"])?;
    let functions = holding(lowering, &["affine."]);
    functions.iter().copied().try_for_each(workarounds::expand_divisions)?;
    lowering.run(&functions, &["lower-affine"])
}

fn refuse_any(leftovers: &[Op]) -> Result {
    // A cast or a function is left wherever another op is, so it is named only if there is nothing better.
    let culprit =
        leftovers.iter().find(|op| !matches!(op.dialect(), "builtin" | "func")).or(leftovers.first());
    culprit.map_or(Ok(()), |op| {
        Err(op.refuse("MLIR cannot lower it to native code with these types and attributes"))
    })
}
