//! Lowers the `quant` dialect. Its casts become arithmetic, and a quantized number becomes the integer that stores it.

use super::conversions::saturate;
use super::lowering::Lowering;
use crate::ir::{Op, Result, Type, arith, quant};

/// Marks the conversions that the program has itself, while MLIR adds those of `quant.qcast`.
const WRITTEN: &str = "rok.written";

pub(super) fn lower(lowering: &mut Lowering) -> Result {
    let functions = lowering.functions_with_type(|ty| ty.element().quantized_storage().is_some());
    if functions.is_empty() {
        return Ok(());
    }
    let quantizing = lowering.holding(&[quant::QCAST]);
    quantizing.iter().flat_map(conversions).for_each(|op| op.set_flag(WRITTEN, true));
    lowering.run("lower-quant-ops", &functions)?;
    lowering.run("convert-elementwise-to-linalg", &quantizing)?;
    lowering.rewrite_module("rok-erase-quantized-types", |lowering| {
        for conversion in quantizing.iter().flat_map(conversions) {
            // MLIR clamps only after converting, which is too late for a number that the integer cannot hold.
            match conversion.attribute(WRITTEN) {
                Some(_) => conversion.remove_attribute(WRITTEN),
                None => saturate(conversion),
            }
        }
        lowering.retype(stored);
        for cast in lowering.ops_where(|op| op.is(quant::SCAST)) {
            if cast.operand(0).ty() != cast.result().ty() {
                return Err(cast.unsupported("a quantized number that is not stored as this integer"));
            }
            cast.replace_with(&cast.operands());
        }
        Ok(())
    })
}

fn conversions(function: &Op) -> Vec<Op> {
    let mut found = function.descendants();
    found.retain(|op| matches!(op.name(), arith::FPTOSI | arith::FPTOUI));
    found
}

fn stored(ty: Type) -> Type {
    ty.element().quantized_storage().map_or(ty, |storage| ty.with_element(storage))
}
