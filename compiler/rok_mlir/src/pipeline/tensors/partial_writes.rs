//! Preserves the elements of a destination that an op may not write: off a diagonal, in an empty reduction, or
//! under a mask. MLIR takes such an op to overwrite them all, so until bufferization it is told otherwise.

use crate::ir::{Attribute, Builder, Op};
use crate::pipeline::structured::Structured;

/// Gives its operand, but MLIR does not know that.
const OPAQUE: &str = "rok.opaque";
/// The operands of a `vector.transfer_write`.
const DESTINATION: usize = 1;
const FIRST_INDEX: usize = 2;

pub(super) fn protect(function: Op) {
    for op in function.descendants() {
        if op.name() == "vector.transfer_write" && op.operand(DESTINATION).ty().is_tensor() {
            protect_masked(op);
        }
        Structured::new(op).into_iter().for_each(use_old_elements);
    }
}

pub(super) fn unprotect(function: Op) {
    function.descendants_named(OPAQUE).into_iter().for_each(|op| op.replace_with(&[op.operand(0)]));
}

/// A destination's contents are dropped if the body ignores them.
fn use_old_elements(op: Structured) {
    let operands = op.op.operands().into_iter().zip(op.maps()).zip(op.body.arguments());
    for ((destination, map), old) in operands.skip(op.inputs().len()) {
        let indexes = |index| (0..map.rank()).any(|axis| map.plain_loop(axis) == Some(index));
        let writes_all = map.rank() == map.loop_count() && (0..map.loop_count()).all(indexes);
        if destination.ty().is_tensor() && !writes_all && old.uses().is_empty() {
            Builder::before(op.end).value(OPAQUE, &[old], old.ty());
        }
    }
}

fn protect_masked(write: Op) {
    let destination = write.operand(DESTINATION);
    let rank = destination.ty().extents().len();
    if let Some(mask) = write.parent().filter(|parent| parent.name() == "vector.mask") {
        // No copy can be made within the mask's region, so the write gets one beforehand.
        let attributes = [("operandSegmentSizes", Attribute::segments(write.context(), &[0, 1, 0]))];
        let copy = Builder::before(mask).op(
            "bufferization.alloc_tensor",
            &[destination],
            &[destination.ty()],
            &attributes,
        );
        write.set_operand(DESTINATION, copy.result());
    } else if rank > 0 && write.operands().len() > FIRST_INDEX + rank {
        // A write of the whole shape at a constant zero is taken to be complete, whatever its mask.
        let index = write.operand(FIRST_INDEX);
        write.set_operand(FIRST_INDEX, Builder::before(write).value(OPAQUE, &[index], index.ty()));
    }
}
