//! Masked transfers that do not follow the last axes of their buffer in order.
//!
//! A mask has its axes in the order of memory, but MLIR's lowering takes them to be in the order of the vector, and
//! puts the axes that a transfer skips in the wrong place.

use super::axes::Axes;
use super::masks::{has_own_mask, is_in_order, transfer_base};
use crate::ir::{Attribute, Builder, Failed, Op, Result, Type};

/// For each axis of the vector, the axis of the buffer. An axis that is broadcast has none.
fn buffer_axes(transfer: Op) -> Option<Vec<Option<usize>>> {
    let map = transfer.attribute("permutation_map")?.as_map()?;
    Some((0..map.rank()).map(|axis| map.plain_loop(axis)).collect())
}

fn is_read(op: Op) -> bool {
    op.name() == "vector.transfer_read"
}

fn vector_type(transfer: Op) -> Type {
    if is_read(transfer) { transfer.result().ty() } else { transfer.operand(0).ty() }
}

pub fn is_masked_out_of_order(op: Op) -> bool {
    let is_masked = op.name().starts_with("vector.transfer_") && has_own_mask(op);
    is_masked
        && buffer_axes(op).is_some_and(|axes| {
            let is_one_row = is_read(op) && axes.len() == 1;
            let holds_scalars = axes.len() == vector_type(op).extents().len();
            !is_in_order(op) && !is_one_row && holds_scalars && axes.iter().any(Option::is_some)
        })
}

/// Transfers a vector that has each of the buffer's last axes, and rearranges it in registers.
pub fn transfer_in_order(transfer: Op) -> Result {
    let (context, before, written) = (transfer.context(), Builder::before(transfer), vector_type(transfer));
    let buffer_axes = buffer_axes(transfer).ok_or(Failed)?;
    let rank = transfer.operand(transfer_base(transfer)).ty().extents().len();
    let first = buffer_axes.iter().flatten().copied().min().ok_or(Failed)?;
    let own_axes: Vec<_> =
        (first..rank).map(|axis| buffer_axes.iter().position(|own| *own == Some(axis))).collect();
    let in_order: Vec<_> = own_axes.iter().flatten().copied().collect();

    let extents: Vec<_> = written.extents().into_iter().flatten().collect();
    let shape: String =
        own_axes.iter().map(|own| format!("{}x", own.map_or(1, |own| extents[own]))).collect();
    let reshaped = |element: Type| Type::parse(context, &format!("vector<{shape}{element}>"));
    let mask = transfer.operands().len() - 1;
    let mask_type = reshaped(transfer.operand(mask).ty().element())?;
    transfer.set_operand(mask, before.value("vector.shape_cast", &[transfer.operand(mask)], mask_type));

    let flags = transfer.attribute("in_bounds").map(Attribute::elements).unwrap_or_default();
    let in_bounds: Vec<_> =
        own_axes.iter().map(|own| own.is_none_or(|own| flags[own].to_string() == "true")).collect();
    transfer.set_attribute("in_bounds", Attribute::parse(context, &format!("{in_bounds:?}"))?);
    let names: Vec<_> = (0..rank).map(|axis| format!("d{axis}")).collect();
    let map = format!("affine_map<({}) -> ({})>", names.join(", "), names[first..].join(", "));
    transfer.set_attribute("permutation_map", Attribute::parse(context, &map)?);

    let element = written.element();
    if is_read(transfer) {
        let (uses, axes) =
            (transfer.result().uses(), Axes { builder: Builder::after(transfer), extents, element });
        transfer.result().set_type(reshaped(element)?);
        let read = axes.builder.value("vector.shape_cast", &[transfer.result()], axes.vector(&in_order)?);
        let as_written = axes.spread(read, &in_order)?;
        uses.into_iter().for_each(|operand| operand.set(as_written));
    } else {
        let axes = Axes { builder: before, extents, element };
        let transposed = axes.transpose(transfer.operand(0), &axes.all(), &in_order)?;
        transfer.set_operand(0, before.value("vector.shape_cast", &[transposed], reshaped(element)?));
    }
    Ok(())
}
