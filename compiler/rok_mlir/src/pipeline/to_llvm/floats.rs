//! Supports the float types that the processor lacks.

use crate::ir::{Op, Result, Type};
use crate::pipeline::lowering::Lowering;
use crate::pipeline::workarounds::lower_extrema;

const EXPAND: &str = "arith-expand{include-f8e8m0 include-f4e2m1}";

pub(super) fn lower(lowering: &mut Lowering) -> Result {
    let needs_expanding =
        |op: Op| op.name().starts_with("arith.scaling_") || involves(op, &["f8E8M0FNU", "f4E2M1FN"]);
    let functions = lowering.functions_with(needs_expanding);
    lowering.rewrite("rok-lower-extrema", &functions, |_, function| lower_extrema(function))?;
    lowering.run(&functions, &[EXPAND])?;
    if !lowering.functions_with(|op| involves(op, &["bf16"])).is_empty() {
        lowering.require("__truncsfbf2", include_str!("bfloat.mlir"))?;
    }
    Ok(())
}

fn involves(op: Op, floats: &[&str]) -> bool {
    let is_among =
        |ty: Type| ty.is_float() && ty.bits() < Some(32) && floats.contains(&ty.to_string().as_str());
    op.results().chain(op.operands()).any(|value| is_among(value.ty().element()))
}
