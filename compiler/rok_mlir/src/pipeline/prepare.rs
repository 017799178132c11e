//! Replaces the ops that the stages would mishandle as they were written.

use super::lowering::Lowering;
use super::to_llvm::{inline_scopes, lower_affine};
use super::workarounds;
use crate::ir::{Attribute, Builder, Op, OrBug, Result, arith, tensor};

/// A constant tensor is stored in the executable. One that repeats more elements than this is filled instead.
const MAX_STORED_SPLAT: i64 = 1024;

pub(super) fn run(lowering: &mut Lowering) -> Result {
    inline_scopes(lowering)?;
    workarounds::rewrite_ops(lowering)?;
    // MLIR cannot bufferize a tensor that an `affine` loop carries.
    lower_affine(lowering)?;
    lowering.rewrite_each("rok-fill-large-constants", |op| large_splat(op).is_some(), |_, op| fill(op))
}

fn large_splat(op: Op) -> Option<Attribute> {
    let tensor = (op.is(arith::CONSTANT)).then(|| op.result().ty()).filter(|ty| ty.is_tensor())?;
    let is_large = tensor.static_size() > MAX_STORED_SPLAT;
    op.attribute("value").filter(|_| is_large)?.repeated_number()
}

fn fill(constant: Op) -> Result {
    let (builder, tensor) = (Builder::before(constant), constant.result().ty());
    let element = builder.constant(tensor.element(), large_splat(constant).or_bug()?);
    constant.replace_with(&[tensor::splat(builder, tensor, element, &[])]);
    Ok(())
}
