//! Corrects conversions between floats and integers: those of named `linalg` ops saturate, and all round once.

use super::lowering::Lowering;
use super::structured::{Structured, generalize_marked, mark_to_generalize};
use crate::ir::{Builder, Float, Op, Result, arith, linalg, llvm, math};
use crate::marks::PURE;

/// Marks a conversion while the op around it is generalized.
const SATURATES: &str = "rok.saturates";

pub(super) fn saturate_all(lowering: &mut Lowering) -> Result {
    let functions = lowering.functions_with(is_float_to_integer);
    lowering.rewrite("rok-saturate-conversions", &functions, |lowering, function| {
        for conversion in function.descendants().into_iter().filter(|op| is_float_to_integer(*op)) {
            conversion.set_flag(SATURATES, true);
            // A named op's verifier would reject the new body.
            conversion.parent().into_iter().for_each(mark_to_generalize);
        }
        generalize_marked(lowering, function)?;
        function.descendants().into_iter().filter(|op| op.attribute(SATURATES).is_some()).for_each(saturate);
        Ok(())
    })
}

/// Only in the body that MLIR generates for a named op. There a float out of range would give poison.
fn is_float_to_integer(op: Op) -> bool {
    let is_named =
        |outer: Structured| !matches!(outer.op.name(), linalg::GENERIC | linalg::MAP | linalg::REDUCE);
    matches!(op.name(), arith::FPTOSI | arith::FPTOUI)
        && op.parent().and_then(Structured::new).is_some_and(is_named)
}

pub(super) fn saturate(conversion: Op) {
    let (builder, integer) = (Builder::before(conversion), conversion.result().ty());
    let intrinsic = if conversion.is(arith::FPTOSI) { "llvm.fptosi.sat" } else { "llvm.fptoui.sat" };
    let call = llvm::call_intrinsic(builder, Some(integer), &conversion.operands(), &[], intrinsic);
    call.set_flag(PURE, true);
    conversion.replace_with(&[call.result()]);
}

/// LLVM takes an integer to `bf16` by way of `f32`, which can round it onto a tie. Run this once tensors are gone.
pub(super) fn round_once(lowering: &mut Lowering) -> Result {
    lowering.rewrite_each("rok-round-once", may_round_twice, |_, conversion| round_to_odd(conversion))
}

fn may_round_twice(op: Op) -> bool {
    matches!(op.name(), arith::SITOFP | arith::UITOFP)
        && op.result().ty().element().is_one_of(&[Float::BF16])
        && op.operand(0).ty().element().bits() > Some(f32::MANTISSA_DIGITS)
}

/// Rounds the operand to an `f32`'s precision, and sets its last bit if that was inexact: a sticky bit.
fn round_to_odd(conversion: Op) -> Result {
    let builder = Builder::before(conversion);
    let integer = builder.number(conversion.operand(0));
    let magnitude =
        if conversion.is(arith::SITOFP) { integer.like(math::absi(builder, integer.value)) } else { integer };
    let leading_zeros = math::ctlz(builder, (magnitude | 1).value);
    let lost_digits = integer.like(-1) >> i64::from(f32::MANTISSA_DIGITS) >> leading_zeros;
    let sticky = (integer & lost_digits) + lost_digits;
    conversion.set_operand(0, ((integer | sticky) & (lost_digits ^ -1)).value);
    Ok(())
}
