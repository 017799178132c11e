//! The ops on floats that MLIR expands wrongly.

use crate::ir::{Builder, Op, Result, Type, arith, llvm, math, vector};

pub fn is_clamp(op: Op) -> bool {
    op.is(math::CLAMPF)
}

/// MLIR's own expansion swaps the bounds.
pub fn expand_clamp(clamp: Op) -> Result {
    let builder = Builder::before(clamp);
    let capped = arith::minimumf(builder, clamp.operand(0), clamp.operand(2));
    clamp.replace_with(&[arith::maximumf(builder, capped, clamp.operand(1))]);
    Ok(())
}

/// `arith-expand` would make a comparison of each maximum and minimum, which cannot tell the two zeros apart.
pub fn lower_extrema(function: Op) -> Result {
    for op in function.descendants() {
        let intrinsic = match op.name() {
            arith::MAXIMUMF => llvm::INTR_MAXIMUM,
            arith::MINIMUMF => llvm::INTR_MINIMUM,
            _ => continue,
        };
        let (builder, ty) = (Builder::before(op), op.result().ty());
        if ty.element().bits() < Some(16) {
            continue;
        }
        if ty.is_scalar() {
            op.replace_with(&[builder.value(intrinsic, &op.operands(), ty)]);
            continue;
        }
        let flat = Type::vector(&[ty.static_size()], ty.element());
        let operands = [0, 1].map(|number| vector::shape_cast(builder, flat, op.operand(number)));
        let extremum = builder.value(intrinsic, &operands, flat);
        op.replace_with(&[vector::shape_cast(builder, ty, extremum)]);
    }
    Ok(())
}
