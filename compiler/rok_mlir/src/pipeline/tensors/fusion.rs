//! Fuses elementwise ops into their consumers, where that changes no result and repeats no work.

use super::materialize;
use crate::ir::{Builder, Op, Result, Value, arith, linalg, rok, tensor};
use crate::pipeline::lowering::Lowering;
use crate::pipeline::structured::{Structured, generalize_marked, has_effects, mark_to_generalize};
use crate::pipeline::workarounds::canonicalize;

pub(super) fn fuse(lowering: &mut Lowering, functions: &[Op]) -> Result {
    canonicalize(lowering, functions)?;
    lowering.rewrite("rok-prepare-fusion", functions, prepare)?;
    lowering
        .rewrite("rok-slice-operands", functions, |_, function| super::slicing::slice_operands(function))?;
    lowering.run("linalg-fuse-elementwise-ops", functions)?;
    lowering.run("resolve-ranked-shaped-type-result-dims", functions)?;
    canonicalize(lowering, functions)?;
    lowering.run("cse", functions)?;
    // CSE has merged equal ops of different blocks, so tensors cross edges again.
    lowering
        .rewrite("rok-materialize-tensors", functions, |_, function| materialize::materialize(function))?;
    lowering.rewrite("rok-unshare-destinations", functions, |_, function| {
        unshare_destinations(function);
        Ok(())
    })
}

fn prepare(lowering: &mut Lowering, function: Op) -> Result {
    for op in function.descendants().into_iter().filter_map(Structured::new) {
        op.allow_fused_multiply_add();
        if has_effects(op.op) {
            // MLIR's fusion would move the effects to the consumer, and repeat or drop them.
            op.op.results().for_each(|result| add_fusion_barrier(op.op, result));
        }
        if op.is_fusible_when_generic() {
            mark_to_generalize(op.op);
        }
        for input in op.reused_inputs() {
            guard_reused_input(op, input);
        }
    }
    // Only a `linalg.generic` fuses.
    generalize_marked(lowering, function)
}

/// A producer that fused into an op which reads each element many times would be computed as many times.
/// A transposition only changes how the op walks its source, and the kernels widen elements as they read them.
fn guard_reused_input(op: Structured, mut input: Value) {
    let mut may_widen = true;
    while let Some(producer) = input.producer().and_then(Structured::new).filter(|_| input.uses().len() == 1)
    {
        let is_widening = may_widen && op.is_reduction() && only_widens(producer);
        if !is_widening && !producer.op.is(linalg::TRANSPOSE) {
            break;
        }
        [producer.op, op.op].into_iter().for_each(mark_to_generalize);
        (input, may_widen) = (producer.op.operand(0), may_widen && !is_widening);
    }
    if input.produced_by(linalg::FILL).is_none() {
        add_fusion_barrier(op.op, input);
    }
}

/// Whether it is a `linalg.map` that only extends each element.
fn only_widens(op: Structured) -> bool {
    let widening = op.end.operands().first().and_then(|yielded| yielded.producer());
    op.op.is(linalg::MAP)
        && op.inputs().len() == 1
        && op.body.ops().count() == 2
        && widening.is_some_and(|widening| {
            matches!(widening.name(), arith::EXTF | arith::EXTSI | arith::EXTUI | arith::SITOFP)
                && op.body.arguments().next() == Some(widening.operand(0))
                && widening.operand(0).ty().bits() < widening.result().ty().bits()
        })
}

/// MLIR fuses only a producer that has one use, so the barrier is a second use.
fn add_fusion_barrier(after: Op, value: Value) {
    Builder::after(after).op(rok::FUSION_BARRIER, &[value], &[]);
}

/// CSE merges equal destinations, which bufferization would then copy or use one after another. Each user in
/// the same block gets its own again, made just before it is needed.
fn unshare_destinations(function: Op) {
    for name in [linalg::FILL, tensor::EMPTY] {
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
