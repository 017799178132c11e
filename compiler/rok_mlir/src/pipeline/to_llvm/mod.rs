//! Lowers loops, vectors, buffers and math to the LLVM dialect. Each pass runs only where it has work.

mod asserts;
mod atomics;
mod eight_bit;
mod floats;
mod math;
mod stack;
mod vectors;

use super::lowering::Lowering;
use crate::ir::{Op, Result};

pub(super) use self::stack::inline_scopes;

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
    let mut leftovers = Vec::new();
    for _ in 0..2 {
        lowering.run(&[lowering.module], &["convert-to-llvm", "reconcile-unrealized-casts"])?;
        leftovers = lowering.module.descendants();
        leftovers.retain(|op| op.dialect() != "llvm");
        if leftovers.is_empty() {
            break;
        }
    }
    refuse_any(&leftovers)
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
    run_on(lowering, &["affine."], &["lower-affine"])
}

fn refuse_any(leftovers: &[Op]) -> Result {
    // A cast or a function is left wherever another op is, so it is named only if there is nothing better.
    let culprit =
        leftovers.iter().find(|op| !matches!(op.dialect(), "builtin" | "func")).or(leftovers.first());
    culprit.map_or(Ok(()), |op| {
        Err(op.refuse("MLIR cannot lower it to native code with these types and attributes"))
    })
}
