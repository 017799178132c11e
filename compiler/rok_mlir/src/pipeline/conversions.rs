//! Makes named `linalg` ops convert their operands as `as` does.

use super::lowering::Lowering;
use super::structured::{PURE, Structured, generalize_marked, mark_to_generalize};
use crate::ir::{Attribute, Builder, Op, Result};

/// Marks a conversion while the op around it is generalized.
const SATURATES: &str = "rok.saturates";

pub(super) fn run(lowering: &mut Lowering) -> Result {
    let functions = lowering.functions_with(is_float_to_integer);
    lowering.rewrite("rok-saturate-conversions", &functions, |lowering, function| {
        for conversion in function.descendants().into_iter().filter(|op| is_float_to_integer(*op)) {
            conversion.set_attribute(SATURATES, Attribute::unit(conversion.context()));
            // The verifier of a named op knows what its body may hold.
            conversion.parent().into_iter().for_each(mark_to_generalize);
        }
        generalize_marked(lowering, function)?;
        function
            .descendants()
            .into_iter()
            .filter(|op| op.attribute(SATURATES).is_some())
            .try_for_each(saturate)
    })
}

/// In a body that MLIR supplied, where a float out of range would give poison.
fn is_float_to_integer(op: Op) -> bool {
    let is_named =
        |outer: Structured| !matches!(outer.op.name(), "linalg.generic" | "linalg.map" | "linalg.reduce");
    matches!(op.name(), "arith.fptosi" | "arith.fptoui")
        && op.parent().and_then(Structured::new).is_some_and(is_named)
}

fn saturate(conversion: Op) -> Result {
    let (float, integer) = (conversion.operand(0), conversion.result().ty());
    let intrinsic = conversion.name().replace("arith.", "llvm.");
    let text = format!(
        "%saturated = llvm.call_intrinsic \"{intrinsic}.sat\"(%0) {{{PURE}}} : ({}) -> {integer}\n\
         return %saturated : {integer}",
        float.ty()
    );
    conversion.replace_with(&[Builder::before(conversion).splice_one(&[float], integer, &text)?]);
    Ok(())
}
