//! Masked transfers that do not follow the last axes of their buffer in order.
//!
//! A mask has its axes in the order of memory, but MLIR's lowering assumes them to be in the order of the vector, and
//! puts the axes that a transfer skips in the wrong place.

use super::axes::Axes;
use super::masks::{has_own_mask, is_in_order, is_transfer, transfer_base};
use crate::ir::{AffineMap, Attribute, Builder, Op, OrBug, Result, Type, vector};

/// For each axis of the vector, the axis of the buffer. An axis that is broadcast has none.
fn buffer_axes(transfer: Op) -> Option<Vec<Option<usize>>> {
    let map = transfer.attribute("permutation_map")?.as_map()?;
    Some((0..map.rank()).map(|axis| map.plain_loop(axis)).collect())
}

fn is_read(op: Op) -> bool {
    op.is(vector::TRANSFER_READ)
}

fn vector_type(transfer: Op) -> Type {
    if is_read(transfer) { transfer.result().ty() } else { transfer.operand(0).ty() }
}

pub fn is_masked_out_of_order(op: Op) -> bool {
    let is_masked = is_transfer(op) && has_own_mask(op);
    is_masked
        && buffer_axes(op).is_some_and(|axes| {
            let is_one_row = is_read(op) && axes.len() == 1;
            let holds_scalars = axes.len() == vector_type(op).rank();
            !is_in_order(op) && !is_one_row && holds_scalars && axes.iter().any(Option::is_some)
        })
}

/// Transfers a vector that has each of the buffer's last axes, and rearranges it in registers.
pub fn transfer_in_order(transfer: Op) -> Result {
    let (context, before, written) = (transfer.context(), Builder::before(transfer), vector_type(transfer));
    let buffer_axes = buffer_axes(transfer).or_bug()?;
    let rank = transfer.operand(transfer_base(transfer)).ty().rank();
    let first = buffer_axes.iter().flatten().copied().min().or_bug()?;
    let own_axes: Vec<_> =
        (first..rank).map(|axis| buffer_axes.iter().position(|own| *own == Some(axis))).collect();
    let in_order: Vec<_> = own_axes.iter().flatten().copied().collect();

    let extents: Vec<_> = written.extents().into_iter().flatten().collect();
    let shape: Vec<i64> = own_axes.iter().map(|own| own.map_or(1, |own| extents[own])).collect();
    let reshaped = |element| Type::vector(&shape, element);
    let mask = transfer.operands().len() - 1;
    let mask_type = reshaped(transfer.operand(mask).ty().element());
    transfer.set_operand(mask, vector::shape_cast(before, mask_type, transfer.operand(mask)));

    let flags = transfer.attribute("in_bounds").map(Attribute::elements).unwrap_or_default();
    let in_bounds = own_axes.iter().map(|own| own.map_or(Attribute::bool(context, true), |own| flags[own]));
    transfer.set_attribute("in_bounds", Attribute::array(context, in_bounds));
    transfer.set_attribute(
        "permutation_map",
        Attribute::of_map(AffineMap::projection(context, rank, first..rank)),
    );

    let element = written.element();
    if is_read(transfer) {
        let (uses, axes) =
            (transfer.result().uses(), Axes { builder: Builder::after(transfer), extents, element });
        transfer.result().set_type(reshaped(element));
        let read = vector::shape_cast(axes.builder, axes.vector(&in_order), transfer.result());
        let as_written = axes.spread(read, &in_order);
        uses.into_iter().for_each(|operand| operand.set(as_written));
    } else {
        let axes = Axes { builder: before, extents, element };
        let transposed = axes.transpose(transfer.operand(0), &axes.all(), &in_order);
        transfer.set_operand(0, vector::shape_cast(before, reshaped(element), transposed));
    }
    Ok(())
}
