//! Supports the float types that the processor lacks.

use crate::ir::{Float, Op, Result, arith};
use crate::pipeline::lowering::Lowering;
use crate::pipeline::workarounds::lower_extrema;

const EXPAND: &str = "arith-expand{include-f8e8m0 include-f4e2m1}";

pub(super) fn lower(lowering: &mut Lowering) -> Result {
    let needs_expanding = |op: Op| {
        matches!(op.name(), arith::SCALING_EXTF | arith::SCALING_TRUNCF)
            || involves(op, &[Float::F8E8M0FNU, Float::F4E2M1FN])
    };
    let functions = lowering.functions_with(needs_expanding);
    lowering.rewrite("rok-lower-extrema", &functions, |_, function| lower_extrema(function))?;
    lowering.run(EXPAND, &functions)?;
    if lowering.functions_with(|op| involves(op, &[Float::BF16])).is_empty() {
        return Ok(());
    }
    lowering.rewrite_module("rok-link-bfloat", |lowering| {
        lowering.require("__truncsfbf2", include_str!("bfloat.mlir"))
    })
}

fn involves(op: Op, formats: &[Float]) -> bool {
    op.results().chain(op.operands()).any(|value| value.ty().element().is_one_of(formats))
}
