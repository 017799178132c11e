//! Takes ops out of `vector.mask`, whose mask MLIR's folds overlook and its lowerings misapply.

use super::contractions::{is_not_a_sum, reduce_products};
use crate::ir::vector::CombiningKind;
use crate::ir::{Attribute, Builder, Case, Op, OrBug, Result, Type, Value, arith, vector};

fn masked_op(mask: Op) -> Option<Op> {
    (mask.is(vector::MASK)).then(|| mask.children().next()).flatten()
}

pub fn can_unwrap(mask: Op) -> bool {
    masked_op(mask).is_some_and(|inner| match inner.name() {
        // Only a read can have a pass-through, and to choose its lanes the mask must have them in the same order.
        vector::TRANSFER_READ => mask.operands().len() == 1 || is_in_order(inner),
        vector::TRANSFER_WRITE | vector::GATHER | vector::REDUCTION | vector::MULTI_REDUCTION => true,
        _ => is_not_a_sum(inner),
    })
}

/// Whether a transfer follows the last axes of its buffer, in order.
pub fn is_in_order(transfer: Op) -> bool {
    let map = transfer.attribute("permutation_map").and_then(Attribute::as_map);
    map.is_some_and(|map| map.is_minor_identity())
}

pub fn unwrap(mask: Op) -> Result {
    let (inner, lanes_on) = (masked_op(mask).or_bug()?, mask.operand(0));
    Builder::before(mask).take(inner);
    match inner.name() {
        vector::GATHER => intersect(inner, inner.operands().len() - 2, lanes_on),
        vector::TRANSFER_READ | vector::TRANSFER_WRITE => mask_transfer(inner, lanes_on),
        vector::CONTRACT => neutralize(reduce_products(inner)?, lanes_on)?,
        _ if reduces_no_dimension(inner) => {}
        _ => neutralize(inner, lanes_on)?,
    }
    let mut results = mask.body().and_then(|body| body.terminator()).or_bug()?.operands();
    if let (Some(&passthru), Some(result)) = (mask.operands().get(1), results.first_mut()) {
        *result = arith::select(Builder::before(mask), lanes_on, *result, passthru);
    }
    mask.replace_with(&results);
    Ok(())
}

/// MLIR replaces the op's own mask with the outer one: llvm#225244.
fn intersect(op: Op, own_mask: usize, outer: Value) {
    let both = arith::andi(Builder::before(op), op.operand(own_mask), outer);
    op.set_operand(own_mask, both);
}

pub fn is_transfer(op: Op) -> bool {
    matches!(op.name(), vector::TRANSFER_READ | vector::TRANSFER_WRITE)
}

/// The number of the operand that is the tensor or memref of a `vector.transfer_read` or `vector.transfer_write`.
pub fn transfer_base(transfer: Op) -> usize {
    usize::from(transfer.is(vector::TRANSFER_WRITE))
}

/// Besides its indices and its mask, a read has a base and a padding, and a write has a vector and a base.
pub fn has_own_mask(transfer: Op) -> bool {
    transfer.operands().len() > 2 + transfer.operand(transfer_base(transfer)).ty().rank()
}

fn mask_transfer(transfer: Op, lanes_on: Value) {
    let operands = transfer.operands();
    if has_own_mask(transfer) {
        return intersect(transfer, operands.len() - 1, lanes_on);
    }
    let mut segments = [1; 4];
    segments[transfer_base(transfer) + 1] = operands.len() - 2;
    transfer.set_operands(&[operands, vec![lanes_on]].concat());
    transfer.set_segments(segments);
}

/// Fills the lanes that are off with what leaves the reduction unchanged. MLIR's choice is not neutral for
/// `maximumf` and `minimumf` (llvm#222275), and it reduces a single lane even if that is off.
fn neutralize(reduction: Op, lanes_on: Value) -> Result {
    let (builder, source) = (Builder::before(reduction), reduction.operand(0));
    let kind = reduction.attribute("kind").and_then(CombiningKind::of).or_bug()?;
    let neutral = builder.constant(source.ty(), neutral_element(kind, source.ty().element()));
    reduction.set_operand(0, arith::select(builder, lanes_on, source, neutral));
    Ok(())
}

fn neutral_element(kind: CombiningKind, ty: Type) -> Attribute {
    match (kind, ty.is_float()) {
        (CombiningKind::Add, true) => Attribute::float(ty, -0.0),
        (CombiningKind::Mul, true) => Attribute::float(ty, 1.0),
        (CombiningKind::Maximumf, true) => Attribute::float(ty, f64::NEG_INFINITY),
        (CombiningKind::Minimumf, true) => Attribute::float(ty, f64::INFINITY),
        (_, true) => Attribute::float(ty, f64::NAN),
        (CombiningKind::Mul, _) => Attribute::integer(ty, 1),
        (CombiningKind::And | CombiningKind::Minui, _) => Attribute::integer(ty, -1),
        (CombiningKind::Maxsi | CombiningKind::Minsi, _) => {
            Attribute::signed_bound(ty, kind == CombiningKind::Minsi)
        }
        _ => Attribute::zero(ty),
    }
}

pub fn reduces_no_dimension(op: Op) -> bool {
    op.view::<vector::MultiReduction>().is_some_and(|reduction| reduction.reduction_dims().is_empty())
}

/// It gives its source, but for more than one dimension MLIR may add the accumulator: llvm#129415 and llvm#188983.
pub fn give_source(reduction: Op) -> Result {
    reduction.replace_with(&[reduction.operand(0)]);
    Ok(())
}
