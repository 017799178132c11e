//! The ops on floats that MLIR expands wrongly.

use crate::ir::{Builder, Op, Result, Type};

pub fn is_clamp(op: Op) -> bool {
    op.name() == "math.clampf"
}

/// MLIR's own expansion swaps the bounds.
pub fn expand_clamp(clamp: Op) -> Result {
    let (builder, ty) = (Builder::before(clamp), clamp.result().ty());
    let capped = builder.value("arith.minimumf", &[clamp.operand(0), clamp.operand(2)], ty);
    clamp.replace_with(&[builder.value("arith.maximumf", &[capped, clamp.operand(1)], ty)]);
    Ok(())
}

/// `arith-expand` would make a comparison of each maximum and minimum, which cannot tell the two zeros apart.
pub fn lower_extrema(function: Op) -> Result {
    for op in function.descendants() {
        let intrinsic = match op.name() {
            "arith.maximumf" => "llvm.intr.maximum",
            "arith.minimumf" => "llvm.intr.minimum",
            _ => continue,
        };
        let (builder, ty) = (Builder::before(op), op.result().ty());
        if ty.element().bits() < Some(16) {
            continue;
        }
        if ty == ty.element() {
            op.replace_with(&[builder.value(intrinsic, &op.operands(), ty)]);
            continue;
        }
        op.context().load_dialect("vector");
        let lanes: i64 = ty.extents().into_iter().flatten().product();
        let flat = Type::parse(op.context(), &format!("vector<{lanes}x{}>", ty.element()))?;
        let operands = [0, 1].map(|number| builder.value("vector.shape_cast", &[op.operand(number)], flat));
        let extremum = builder.value(intrinsic, &operands, flat);
        op.replace_with(&[builder.value("vector.shape_cast", &[extremum], ty)]);
    }
    Ok(())
}
