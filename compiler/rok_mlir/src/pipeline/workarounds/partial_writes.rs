//! Preserves the elements of a destination that an op may not write: off a diagonal, in an empty reduction, under
//! a mask or beside a vector. MLIR takes such an op to overwrite them all, so until bufferization it is told
//! otherwise.

use super::masks::{has_own_mask, transfer_base};
use crate::ir::{Attribute, Builder, Op};
use crate::pipeline::structured::Structured;

/// Gives its operand, but MLIR does not know that.
const OPAQUE: &str = "rok.opaque";

pub fn protect_partial_writes(function: Op) {
    for op in function.descendants() {
        if op.name().starts_with("vector.transfer_") {
            hide_position(op);
        }
        Structured::new(op).into_iter().for_each(use_old_elements);
    }
}

pub fn unprotect_partial_writes(function: Op) {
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

/// MLIR takes a transfer at a constant zero to cover its tensor, going by the vector's extents alone. It then drops
/// the old elements of a write, and replaces a write of what was read by the source of the read: llvm#192966. It also
/// goes by the indices alone to tell that two transfers cannot overlap, though one may run down a column.
fn hide_position(transfer: Op) {
    let (base, first_index) = (transfer.operand(transfer_base(transfer)).ty(), transfer_base(transfer) + 1);
    let is_identity = |map: Attribute| map.as_map().is_some_and(|map| map.is_identity());
    let is_skewed_write = transfer.name() == "vector.transfer_write"
        && !transfer.attribute("permutation_map").is_some_and(is_identity);
    if base.is_tensor() && (has_own_mask(transfer) || is_skewed_write) {
        for number in first_index..first_index + base.extents().len() {
            let index = transfer.operand(number);
            transfer.set_operand(number, Builder::before(transfer).value(OPAQUE, &[index], index.ty()));
        }
    }
}
