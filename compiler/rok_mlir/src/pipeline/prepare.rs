//! Replaces the ops that the stages would mishandle as they were written.

use super::lowering::Lowering;
use super::structured::{generalize_marked, mark_to_generalize};
use super::to_llvm::{inline_scopes, lower_affine};
use crate::ir::{Attribute, Builder, Failed, Op, Result};

/// A constant tensor is stored in the executable. One that repeats more elements than this is filled instead.
const LARGEST_STORED_SPLAT: i64 = 1024;

pub(super) fn run(lowering: &mut Lowering) -> Result {
    inline_scopes(lowering)?;
    // MLIR cannot bufferize a tensor that an `affine` loop carries.
    lower_affine(lowering)?;
    lowering.rewrite_each("rok-fill-large-constants", |op| large_splat(op).is_some(), |_, op| fill(op))?;
    generalize_fragile(lowering)
}

fn large_splat(op: Op) -> Option<Attribute> {
    let tensor = (op.name() == "arith.constant").then(|| op.result().ty()).filter(|ty| ty.is_tensor())?;
    let is_large = tensor.extents().into_iter().flatten().fold(1, i64::saturating_mul) > LARGEST_STORED_SPLAT;
    op.attribute("value").filter(|_| is_large)?.repeated_number()
}

fn fill(constant: Op) -> Result {
    let (builder, tensor) = (Builder::before(constant), constant.result().ty());
    builder.context().load_dialect("tensor");
    let element = builder.constant(tensor.element(), large_splat(constant).ok_or(Failed)?);
    constant.replace_with(&[builder.value("tensor.splat", &[element], tensor)]);
    Ok(())
}

/// Makes `linalg.generic` of the named ops whose meaning MLIR's own rewrites would change.
fn generalize_fragile(lowering: &mut Lowering) -> Result {
    let functions = lowering.functions_with(is_fragile);
    lowering.rewrite("rok-generalize-fragile", &functions, |lowering, function| {
        function.descendants().into_iter().filter(|op| is_fragile(*op)).for_each(mark_to_generalize);
        generalize_marked(lowering, function)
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
