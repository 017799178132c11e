//! The copies that bufferization should make and does not. These run just before it.

use rustc_hash::FxHashSet;

use crate::ir::{Attribute, Block, Builder, Op, Use, Value};
use crate::pipeline::structured::Structured;

/// Bufferization knows only some regions to run more than once. In the others it updates a tensor from outside in
/// place, and the next trip sees the change: llvm#141667.
pub fn copy_captured_destinations(function: Op) {
    for op in function.descendants() {
        for destination in destinations(op) {
            let tensor = op.operand(destination.index);
            let around = op.ancestors().skip(1).find(|outer| repeats_unnoticed(*outer));
            if around.is_some_and(|around| may_come_from_outside(tensor, around)) {
                destination.set(own_copy(Builder::before(op), tensor));
            }
        }
    }
}

/// A slice becomes a view with gaps, but a gather or a scatter counts its offsets as if there were none.
pub fn copy_gathered_slices(function: Op) {
    for op in function.descendants() {
        let is_indexed =
            matches!(op.name(), "vector.gather" | "vector.scatter") && op.operand(0).ty().is_tensor();
        if is_indexed && may_be_slice(op.operand(0)) {
            op.set_operand(0, own_copy(Builder::before(op), op.operand(0)));
        }
    }
}

/// A tensor that was updated in place, or chosen by a branch, has the layout of the one that it came from.
fn may_be_slice(tensor: Value) -> bool {
    let (mut pending, mut seen) = (vec![tensor], FxHashSet::default());
    while let Some(tensor) = pending.pop() {
        let source = tensor.producer().unwrap_or(tensor.block().parent());
        if source.name() == "tensor.extract_slice" {
            return true;
        }
        if seen.insert(source) {
            let yields = source.blocks().filter_map(Block::terminator).flat_map(Op::operands);
            let operands = Structured::new(source).map_or(source.operands(), Structured::destinations);
            pending.extend(yields.chain(operands).filter(|value| value.ty().is_tensor()));
        }
    }
    false
}

fn repeats_unnoticed(op: Op) -> bool {
    op.dialect() == "linalg"
        || matches!(
            op.name(),
            "tensor.generate" | "tensor.pad" | "scf.parallel" | "memref.generic_atomic_rmw"
        )
}

/// The tensors whose buffers the op may write.
fn destinations(op: Op) -> impl Iterator<Item = Use> {
    let count = op.operands().len();
    let numbers = match op.name() {
        "tensor.insert" | "tensor.insert_slice" | "vector.transfer_write" | "linalg.softmax" => 1..2,
        "vector.scatter" => 0..1,
        "scf.for" | "scf.while" | "scf.forall" => 0..count,
        _ => Structured::new(op).map_or(count, |op| op.inputs().len())..count,
    };
    numbers.filter(move |index| op.operand(*index).ty().is_tensor()).map(move |index| Use { op, index })
}

fn may_come_from_outside(tensor: Value, around: Op) -> bool {
    let is_inside = tensor.block().parent().ancestors().any(|outer| outer == around);
    !is_inside
        || tensor.producer().is_some_and(|producer| match producer.name() {
            "tensor.extract_slice"
            | "tensor.cast"
            | "tensor.reshape"
            | "tensor.collapse_shape"
            | "tensor.expand_shape" => may_come_from_outside(producer.operand(0), around),
            "scf.if" | "scf.index_switch" | "scf.execute_region" | "arith.select" => true,
            _ => false,
        })
}

fn own_copy(builder: Builder, tensor: Value) -> Value {
    if let Some(empty) = tensor.produced_by("tensor.empty") {
        return builder.copy(empty).result();
    }
    let segments = ("operandSegmentSizes", Attribute::segments(builder.context(), &[0, 1, 0]));
    builder.op("bufferization.alloc_tensor", &[tensor], &[tensor.ty()], &[segments]).result()
}
