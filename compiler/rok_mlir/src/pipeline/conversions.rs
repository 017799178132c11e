//! Corrects conversions between floats and integers: those of named `linalg` ops saturate, and all round once.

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

/// LLVM takes an integer to `bf16` by way of `f32`, which can round it onto a tie. Run this once tensors are gone.
pub(super) fn round_once(lowering: &mut Lowering) -> Result {
    lowering.rewrite_each("rok-round-once", may_round_twice, |_, conversion| round_to_odd(conversion))
}

fn may_round_twice(op: Op) -> bool {
    matches!(op.name(), "arith.sitofp" | "arith.uitofp")
        && op.result().ty().element().to_string() == "bf16"
        && op.operand(0).ty().element().bits() > Some(f32::MANTISSA_DIGITS)
}

/// Leaves the operand only the digits that an `f32` holds, and sets the last of them if it loses any others.
fn round_to_odd(conversion: Op) -> Result {
    let (integer, digits) = (conversion.operand(0), f32::MANTISSA_DIGITS);
    let ty = integer.ty();
    let constant = |value: i64| {
        if ty == ty.element() { format!("{value} : {ty}") } else { format!("dense<{value}> : {ty}") }
    };
    let magnitude = if conversion.name() == "arith.sitofp" { "math.absi %0" } else { "arith.ori %0, %one" };
    let text = format!(
        "%one = arith.constant {}
         %all = arith.constant {}
         %digits = arith.constant {}
         %magnitude = {magnitude} : {ty}
         %nonzero = arith.ori %magnitude, %one : {ty}
         %unused = math.ctlz %nonzero : {ty}
         %most_lost = arith.shrui %all, %digits : {ty}
         %lost = arith.shrui %most_lost, %unused : {ty}
         %kept = arith.xori %lost, %all : {ty}
         %rest = arith.andi %0, %lost : {ty}
         %carried = arith.addi %rest, %lost : {ty}
         %marked = arith.ori %0, %carried : {ty}
         %odd = arith.andi %marked, %kept : {ty}
         return %odd : {ty}",
        constant(1),
        constant(-1),
        constant(digits.into()),
    );
    conversion.set_operand(0, Builder::before(conversion).splice_one(&[integer], ty, &text)?);
    Ok(())
}
