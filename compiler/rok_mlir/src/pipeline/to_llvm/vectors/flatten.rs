//! Reshapes the vectors of elementwise ops that MLIR lowers only in one dimension.

use crate::ir::{Builder, Op, OpName, Result, Type, Value, arith, math, vector};

const ONE_DIMENSIONAL: &[OpName] = &[
    arith::ADDUI_EXTENDED,
    arith::MULSI_EXTENDED,
    arith::MULUI_EXTENDED,
    math::ABSI,
    math::CTLZ,
    math::CTTZ,
    math::ISFINITE,
    math::ISINF,
    math::ISNAN,
    math::ISNORMAL,
    math::SINCOS,
];

pub fn needs_flattening(op: Op) -> bool {
    let is_not_flat = |ty: Type| !ty.is_scalar() && ty.rank() != 1;
    ONE_DIMENSIONAL.contains(&op.name()) && is_not_flat(op.result().ty())
}

pub fn flatten(op: Op) -> Result {
    let builder = Builder::before(op);
    let flat = |value: Value| Type::vector(&[value.ty().static_size()], value.ty().element());
    let reshape = |value, ty| vector::shape_cast(builder, ty, value);
    let operands: Vec<_> = op.operands().into_iter().map(|operand| reshape(operand, flat(operand))).collect();
    let results = builder
        .op(op.name(), &operands, &op.results().map(flat).collect::<Vec<_>>())
        .results()
        .zip(op.results());
    op.replace_with(&results.map(|(result, original)| reshape(result, original.ty())).collect::<Vec<_>>());
    Ok(())
}
