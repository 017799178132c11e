//! Lowers loops, vectors, buffers and math to the LLVM dialect.

use super::asserts;
use super::ir::{Builder, Failed, Op, Result};
use super::lowering::Lowering;

pub(super) fn lower(lowering: &mut Lowering) -> Result {
    run_where(lowering, &["linalg"], &["convert-linalg-to-loops"])?;
    lowering.run(&lowering.functions_with(|op| op.name() == "vector.mask"), &["lower-vector-mask"])?;
    run_where(
        lowering,
        &["vector"],
        &["lower-vector-multi-reduction", "convert-vector-to-scf{full-unroll}"],
    )?;
    run_where(lowering, &["memref"], &["expand-realloc", "memref-expand", "expand-strided-metadata"])?;
    run_where(lowering, &["affine"], &["lower-affine"])?;
    lower_math(lowering)?;
    run_where(lowering, &["vector"], &["convert-vector-to-llvm{vector-contract-lowering=outerproduct}"])?;
    let with_allocas = lowering.functions_with(is_alloca);
    lowering.rewrite("rok-hoist-allocas", &with_allocas, |_, function| hoist_allocas(function))?;
    run_where(lowering, &["scf"], &["convert-scf-to-cf"])?;
    asserts::lower(lowering)?;
    lowering.run(&[lowering.module], &["convert-to-llvm", "reconcile-unrealized-casts"])?;
    refuse_leftovers(lowering.module)
}

/// Runs passes on the functions that hold an op of one of the dialects.
fn run_where(lowering: &Lowering, dialects: &[&str], passes: &[&str]) -> Result {
    lowering.run(&lowering.functions_with(|op| dialects.contains(&op.dialect())), passes)
}

fn lower_math(lowering: &Lowering) -> Result {
    if lowering.functions_with(|op| op.dialect() == "math").is_empty() {
        return Ok(());
    }
    lowering.run(&[lowering.module], &["convert-math-to-funcs"])?;
    run_where(lowering, &["math"], &["convert-math-to-llvm{approximate-log1p=false}"])?;
    lowering.run(&[lowering.module], &["convert-math-to-libm"])
}

fn is_alloca(op: Op) -> bool {
    matches!(op.name(), "memref.alloca" | "llvm.alloca")
}

/// An alloca of fixed size that stayed in a loop would take more stack on each trip.
fn hoist_allocas(function: Op) -> Result {
    let entry = function.body().ok_or(Failed)?;
    for alloca in function.descendants().into_iter().filter(|op| is_alloca(*op) && op.block() != entry) {
        let sizes: Option<Vec<Op>> = (alloca.operands().into_iter())
            .map(|size| size.produced_by("arith.constant").or(size.produced_by("llvm.mlir.constant")))
            .collect();
        let Some(sizes) = sizes else { continue };
        alloca.move_before(entry.ops().next().ok_or(Failed)?);
        for (index, size) in sizes.into_iter().enumerate() {
            alloca.set_operand(index, Builder::before(alloca).copy(size).result());
        }
    }
    Ok(())
}

fn refuse_leftovers(module: Op) -> Result {
    let mut leftovers = module.descendants();
    leftovers.retain(|op| op.dialect() != "llvm");
    // A cast is left wherever another op is, so it is named only if there is nothing better.
    let culprit = leftovers.iter().find(|op| op.dialect() != "builtin").or(leftovers.first());
    culprit.map_or(Ok(()), |op| {
        Err(op.refuse("MLIR cannot lower it to native code with these types and attributes"))
    })
}
