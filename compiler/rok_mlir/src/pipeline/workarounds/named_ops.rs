//! The named `linalg` ops whose meaning MLIR's own rewrites would change.

use crate::ir::{Op, Result, linalg};
use crate::pipeline::lowering::Lowering;
use crate::pipeline::structured::{generalize_marked, mark_to_generalize};

/// Makes a `linalg.generic` of each.
pub fn generalize_fragile(lowering: &mut Lowering) -> Result {
    let functions = lowering.functions_with(is_fragile);
    lowering.rewrite("rok-generalize-fragile", &functions, |lowering, function| {
        function.descendants().into_iter().filter(|op| is_fragile(*op)).for_each(mark_to_generalize);
        generalize_marked(lowering, function)
    })
}

fn is_fragile(op: Op) -> bool {
    match op.name() {
        // MLIR assumes that the body never reads its destination.
        linalg::MAP => {
            op.body().and_then(|body| body.arguments().last()).is_some_and(|old| !old.uses().is_empty())
        }
        // MLIR rebuilds it without its `cast`.
        linalg::COPY => op.operand(0).ty().element() != op.operand(1).ty().element(),
        _ => false,
    }
}
