//! Takes ops out of `vector.mask`, whose mask MLIR's folds overlook and its lowerings misapply.

use super::contractions::{is_not_a_sum, reduce_products};
use crate::ir::{Attribute, Builder, Failed, Op, Result, Type, Value};

fn masked_op(mask: Op) -> Option<Op> {
    (mask.name() == "vector.mask").then(|| mask.children().next()).flatten()
}

pub fn can_unwrap(mask: Op) -> bool {
    masked_op(mask).is_some_and(|inner| match inner.name().strip_prefix("vector.") {
        // Only a read can have a pass-through, and to choose its lanes the mask must have them in the same order.
        Some("transfer_read") => mask.operands().len() == 1 || is_in_order(inner),
        Some("transfer_write" | "gather" | "reduction" | "multi_reduction") => true,
        _ => is_not_a_sum(inner),
    })
}

/// Whether a transfer follows the last axes of its buffer, in order.
pub fn is_in_order(transfer: Op) -> bool {
    let map = transfer.attribute("permutation_map").and_then(Attribute::as_map);
    map.is_some_and(|map| map.is_minor_identity())
}

pub fn unwrap(mask: Op) -> Result {
    mask.context().load_dialect("arith");
    let (inner, lanes_on) = (masked_op(mask).ok_or(Failed)?, mask.operand(0));
    inner.move_before(mask);
    match inner.name() {
        "vector.gather" => intersect(inner, inner.operands().len() - 2, lanes_on),
        "vector.transfer_read" | "vector.transfer_write" => mask_transfer(inner, lanes_on),
        "vector.contract" => neutralize(reduce_products(inner)?, lanes_on)?,
        _ if reduces_no_dimension(inner) => {}
        _ => neutralize(inner, lanes_on)?,
    }
    let mut results = mask.body().and_then(|body| body.terminator()).ok_or(Failed)?.operands();
    if let (Some(&passthru), Some(result)) = (mask.operands().get(1), results.first_mut()) {
        *result = Builder::before(mask).value("arith.select", &[lanes_on, *result, passthru], result.ty());
    }
    mask.replace_with(&results);
    Ok(())
}

/// MLIR replaces the op's own mask with the outer one: llvm#225244.
fn intersect(op: Op, own_mask: usize, outer: Value) {
    let both = Builder::before(op).value("arith.andi", &[op.operand(own_mask), outer], outer.ty());
    op.set_operand(own_mask, both);
}

/// The tensor or memref of a `vector.transfer_read` or `vector.transfer_write`.
pub fn transfer_base(transfer: Op) -> usize {
    usize::from(transfer.name() == "vector.transfer_write")
}

/// Besides its indices and its mask, a read has a base and a padding, and a write has a vector and a base.
pub fn has_own_mask(transfer: Op) -> bool {
    transfer.operands().len() > 2 + transfer.operand(transfer_base(transfer)).ty().extents().len()
}

fn mask_transfer(transfer: Op, lanes_on: Value) {
    let operands = transfer.operands();
    if has_own_mask(transfer) {
        return intersect(transfer, operands.len() - 1, lanes_on);
    }
    let mut segments = [1; 4];
    segments[transfer_base(transfer) + 1] = operands.len() as i32 - 2;
    transfer.set_operands(&[operands, vec![lanes_on]].concat());
    transfer.set_attribute("operandSegmentSizes", Attribute::segments(transfer.context(), &segments));
}

/// Fills the lanes that are off with what leaves the reduction unchanged. MLIR's choice is not neutral for
/// `maximumf` and `minimumf` (llvm#222275), and it reduces a single lane even if that is off.
fn neutralize(reduction: Op, lanes_on: Value) -> Result {
    let (builder, source) = (Builder::before(reduction), reduction.operand(0));
    let element = neutral_element(&kind_of(reduction)?, source.ty().element())?;
    let neutral = builder.constant(source.ty(), Attribute::splat(source.ty(), element));
    reduction.set_operand(0, builder.value("arith.select", &[lanes_on, source, neutral], source.ty()));
    Ok(())
}

fn kind_of(reduction: Op) -> Result<String> {
    reduction.attribute("kind").map(Attribute::enum_case).ok_or(Failed)
}

fn neutral_element(kind: &str, ty: Type) -> Result<Attribute> {
    if ty.is_float() {
        let value = match kind {
            "add" => -0.0,
            "mul" => 1.0,
            "maximumf" => f64::NEG_INFINITY,
            "minimumf" => f64::INFINITY,
            _ => f64::NAN,
        };
        return Ok(Attribute::float(ty, value));
    }
    // In hexadecimal, since an integer may be wider than any of Rust's.
    let sign_bit = ty.bits().unwrap_or(64) as usize - 1;
    let (first_digit, other_digits) = (1 << (sign_bit % 4), sign_bit / 4);
    let value = match kind {
        "mul" => "1".into(),
        "and" | "minui" => "-1".into(),
        "maxsi" => format!("-0x{first_digit}{}", "0".repeat(other_digits)),
        "minsi" => format!("0x{}{}", first_digit - 1, "F".repeat(other_digits)),
        _ => "0".into(),
    };
    Attribute::parse(ty.context(), &format!("{value} : {ty}"))
}

pub fn reduces_no_dimension(op: Op) -> bool {
    op.name() == "vector.multi_reduction"
        && op.attribute("reduction_dims").and_then(Attribute::as_integers).is_some_and(|dims| dims.is_empty())
}

/// It gives its source, but for more than one dimension MLIR may add the accumulator: llvm#129415 and llvm#188983.
pub fn give_source(reduction: Op) -> Result {
    reduction.replace_with(&[reduction.operand(0)]);
    Ok(())
}
