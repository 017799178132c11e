//! Preserves the elements of a destination that an op may not write: off a diagonal, in an empty reduction, under
//! a mask or beside a vector. MLIR assumes that such an op overwrites them all, so until bufferization
//! a `rok.opaque` op hides what it would conclude that from.

use super::masks::{has_own_mask, is_transfer, transfer_base};
use crate::ir::{Attribute, Builder, Op, rok, vector};
use crate::pipeline::structured::Structured;

pub fn protect_partial_writes(function: Op) {
    for op in function.descendants() {
        if is_transfer(op) {
            hide_position(op);
        }
        Structured::new(op).into_iter().for_each(use_old_elements);
    }
}

pub fn unprotect_partial_writes(function: Op) {
    function.descendants_named(rok::OPAQUE).into_iter().for_each(|op| op.replace_with(&[op.operand(0)]));
}

/// A destination's contents are dropped if the body ignores them.
fn use_old_elements(op: Structured) {
    let operands = op.op.operands().into_iter().zip(op.maps()).zip(op.body.arguments());
    for ((destination, map), old) in operands.skip(op.inputs().len()) {
        let indexes = |index| (0..map.rank()).any(|axis| map.plain_loop(axis) == Some(index));
        let writes_all = map.rank() == map.loop_count() && (0..map.loop_count()).all(indexes);
        if destination.ty().is_tensor() && !writes_all && old.uses().is_empty() {
            Builder::before(op.end).value(rok::OPAQUE, &[old], old.ty());
        }
    }
}

/// MLIR assumes that a transfer at index zero covers its tensor, going by the vector's extents alone. It then drops
/// the old elements of a write, and replaces a write of what was read by the source of the read: llvm#192966. It also
/// goes by the indices alone to tell that two transfers cannot overlap, though one may run down a column.
fn hide_position(transfer: Op) {
    let (base, first_index) = (transfer.operand(transfer_base(transfer)).ty(), transfer_base(transfer) + 1);
    let is_identity = |map: Attribute| map.as_map().is_some_and(|map| map.is_identity());
    let is_skewed_write = transfer.is(vector::TRANSFER_WRITE)
        && !transfer.attribute("permutation_map").is_some_and(is_identity);
    if base.is_tensor() && (has_own_mask(transfer) || is_skewed_write) {
        for number in first_index..first_index + base.rank() {
            let index = transfer.operand(number);
            transfer.set_operand(number, Builder::before(transfer).value(rok::OPAQUE, &[index], index.ty()));
        }
    }
}
