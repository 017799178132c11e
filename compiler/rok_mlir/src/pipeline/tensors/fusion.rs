//! Fuses elementwise ops into their consumers, where that can neither be seen nor slow the program.

use super::{CANONICALIZE, KEEP, rest};
use crate::ir::{Builder, Op, Result, Value};
use crate::pipeline::lowering::Lowering;
use crate::pipeline::structured::{Structured, generalize_marked, has_effects, mark_to_generalize};

pub(super) fn fuse(lowering: &mut Lowering, functions: &[Op]) -> Result {
    lowering.run(functions, &[CANONICALIZE])?;
    lowering.rewrite("rok-prepare-fusion", functions, prepare)?;
    lowering.run(
        functions,
        &["linalg-fuse-elementwise-ops", "resolve-ranked-shaped-type-result-dims", CANONICALIZE, "cse"],
    )?;
    // CSE has merged equal ops of different blocks, so tensors cross edges again.
    lowering.rewrite("rok-rest-tensors", functions, |_, function| rest::bring_to_rest(function))?;
    lowering.rewrite("rok-unshare-destinations", functions, |_, function| {
        unshare_destinations(function);
        Ok(())
    })
}

fn prepare(lowering: &mut Lowering, function: Op) -> Result {
    for op in function.descendants().into_iter().filter_map(Structured::new) {
        op.allow_fused_multiply_add()?;
        if has_effects(op.op) {
            // MLIR's fusion would move the effects to the consumer, and repeat or drop them.
            op.op.results().for_each(|result| keep(op.op, result));
        }
        if op.is_fusible_when_generic() {
            mark_to_generalize(op.op);
        }
        for input in op.reused_inputs() {
            shield(op, input);
        }
    }
    // Only a `linalg.generic` fuses.
    generalize_marked(lowering, function)
}

/// A producer that fused into an op which reads each element many times would be computed as many times.
/// A transposition computes nothing, and only changes how the op walks its source.
fn shield(op: Structured, input: Value) {
    match input.producer() {
        Some(fill) if fill.name() == "linalg.fill" => {}
        Some(transpose) if transpose.name() == "linalg.transpose" && input.uses().len() == 1 => {
            mark_to_generalize(transpose);
            mark_to_generalize(op.op);
            keep(op.op, transpose.operand(0));
        }
        _ => keep(op.op, input),
    }
}

/// MLIR fuses only a producer that has one use.
fn keep(after: Op, value: Value) {
    Builder::after(after).op(KEEP, &[value], &[], &[]);
}

/// CSE merges equal destinations, which bufferization would then copy or use one after another. Each user in
/// the same block gets its own again, made just before it is needed.
fn unshare_destinations(function: Op) {
    for name in ["linalg.fill", "tensor.empty"] {
        for producer in function.descendants_named(name) {
            let Some(result) = producer.results().next() else { continue };
            let is_destination =
                |op: Op, index| Structured::new(op).is_some_and(|user| index >= user.inputs().len());
            for operand in result.uses() {
                if operand.op.block() == producer.block() && is_destination(operand.op, operand.index) {
                    operand.set(Builder::before(operand.op).copy(producer).result());
                }
            }
            if result.uses().is_empty() {
                producer.erase();
            }
        }
    }
}
