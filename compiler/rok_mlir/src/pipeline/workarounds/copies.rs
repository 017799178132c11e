//! The copies that bufferization should make and does not. These run just before it.

use rustc_hash::FxHashSet;

use crate::ir::{
    Block, Builder, Dialect, Op, Use, Value, arith, bufferization, linalg, memref, scf, tensor, vector,
};
use crate::pipeline::structured::Structured;

/// Bufferization does not treat the body of every looping op as repetitive. There it updates a tensor from outside in
/// place, and the next iteration sees the change: llvm#141667.
pub fn copy_captured_destinations(function: Op) {
    for op in function.descendants() {
        for destination in destinations(op) {
            let tensor = op.operand(destination.index);
            let around = op.ancestors().skip(1).find(|outer| is_unrecognized_loop(*outer));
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
            matches!(op.name(), vector::GATHER | vector::SCATTER) && op.operand(0).ty().is_tensor();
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
        if source.is(tensor::EXTRACT_SLICE) {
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

fn is_unrecognized_loop(op: Op) -> bool {
    op.dialect() == Dialect::LINALG
        || matches!(op.name(), tensor::GENERATE | tensor::PAD | scf::PARALLEL | memref::GENERIC_ATOMIC_RMW)
}

/// The tensors whose buffers the op may write.
fn destinations(op: Op) -> impl Iterator<Item = Use> {
    let count = op.operands().len();
    let numbers = match op.name() {
        tensor::INSERT | tensor::INSERT_SLICE | vector::TRANSFER_WRITE | linalg::SOFTMAX => 1..2,
        vector::SCATTER => 0..1,
        scf::FOR | scf::WHILE | scf::FORALL => 0..count,
        _ => Structured::new(op).map_or(count, |op| op.inputs().len())..count,
    };
    numbers.filter(move |index| op.operand(*index).ty().is_tensor()).map(move |index| Use { op, index })
}

fn may_come_from_outside(tensor: Value, around: Op) -> bool {
    let is_inside = tensor.block().parent().ancestors().any(|outer| outer == around);
    !is_inside
        || tensor.producer().is_some_and(|producer| match producer.name() {
            tensor::EXTRACT_SLICE
            | tensor::CAST
            | tensor::RESHAPE
            | tensor::COLLAPSE_SHAPE
            | tensor::EXPAND_SHAPE => may_come_from_outside(producer.operand(0), around),
            scf::IF | scf::INDEX_SWITCH | scf::EXECUTE_REGION | arith::SELECT => true,
            _ => false,
        })
}

fn own_copy(builder: Builder, tensor: Value) -> Value {
    if let Some(empty) = tensor.produced_by(tensor::EMPTY) {
        return builder.copy(empty).result();
    }
    bufferization::alloc_tensor(builder, tensor.ty(), &[], Some(tensor), None)
}
