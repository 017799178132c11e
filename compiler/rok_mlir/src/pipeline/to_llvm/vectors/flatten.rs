//! Reshapes the vectors of elementwise ops that MLIR lowers only in one dimension.

use super::rows::vector_type;
use crate::ir::{Builder, Op, Result, Type};

const ONE_DIMENSIONAL: &[&str] = &[
    "arith.addui_extended",
    "arith.mulsi_extended",
    "arith.mului_extended",
    "math.absi",
    "math.ctlz",
    "math.cttz",
    "math.isfinite",
    "math.isinf",
    "math.isnan",
    "math.isnormal",
    "math.sincos",
];

pub fn needs_flattening(op: Op) -> bool {
    let is_not_flat = |ty: Type| ty != ty.element() && ty.extents().len() != 1;
    ONE_DIMENSIONAL.contains(&op.name()) && is_not_flat(op.result().ty())
}

pub fn flatten(op: Op) -> Result {
    let builder = Builder::before(op);
    builder.context().load_dialect("vector");
    let flat = |ty: Type| vector_type(&[Some(ty.extents().into_iter().flatten().product())], ty.element());
    let reshape = |value, ty| builder.value("vector.shape_cast", &[value], ty);
    let operands = op.operands().into_iter().map(|operand| Ok(reshape(operand, flat(operand.ty())?)));
    let operands = operands.collect::<Result<Vec<_>>>()?;
    let types = op.results().map(|result| flat(result.ty())).collect::<Result<Vec<_>>>()?;
    let results = builder.op(op.name(), &operands, &types, &[]).results().zip(op.results());
    op.replace_with(&results.map(|(result, original)| reshape(result, original.ty())).collect::<Vec<_>>());
    Ok(())
}
