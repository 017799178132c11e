//! Makes `linalg.generic` of the named ops whose meaning MLIR's own rewrites would change.

use super::ir::{Attribute, Op, Result};
use super::lowering::Lowering;

pub(super) fn generalize(lowering: &mut Lowering) -> Result {
    let functions = lowering.functions_with(is_fragile);
    lowering.rewrite("rok-generalize-fragile", &functions, |lowering, function| {
        for op in function.descendants().into_iter().filter(|op| is_fragile(*op)) {
            op.set_attribute("rok.fusible", Attribute::unit(op.context()));
        }
        lowering.transform(function, "generalize_fusible")
    })
}

fn is_fragile(op: Op) -> bool {
    match op.name() {
        // MLIR takes it that the body never reads its destination.
        "linalg.map" => {
            op.body().and_then(|body| body.arguments().last()).is_some_and(|old| !old.uses().is_empty())
        }
        // MLIR rebuilds it without its `cast`.
        "linalg.copy" => op.operand(0).ty().element() != op.operand(1).ty().element(),
        _ => false,
    }
}
