//! Rewrites tensor ops into the `linalg` ones that fuse and bufferize.

use super::coordinates;
use crate::ir::{Builder, Op, Result};
use crate::pipeline::lowering::Lowering;
use crate::pipeline::structured::has_effects;
use crate::pipeline::workarounds::guard_padding;

pub(super) fn decompose(lowering: &mut Lowering, functions: &[Op]) -> Result {
    lowering.rewrite("rok-decompose-tensors", functions, |lowering, function| {
        let mut sequences = Vec::new();
        for op in function.descendants() {
            sequences.extend(sequence_for(op));
            rewrite(op)?;
        }
        sequences.sort_unstable();
        sequences.dedup();
        sequences.into_iter().try_for_each(|sequence| lowering.transform(function, sequence))
    })?;
    lowering.run(functions, &["convert-elementwise-to-linalg"])
}

fn sequence_for(op: Op) -> Option<&'static str> {
    match op.name() {
        "linalg.pack" | "linalg.unpack" => Some("decompose_packing"),
        "tensor.generate" => Some("generate_by_linalg"),
        _ => None,
    }
}

fn rewrite(op: Op) -> Result {
    match op.name() {
        "tensor.gather" => coordinates::gather(op)?,
        "tensor.scatter" => coordinates::scatter(op)?,
        "tensor.pad" if has_effects(op) => guard_padding(op)?,
        "ub.poison" if op.result().ty().is_tensor() => leave_blank(op),
        "tensor.splat" => fill(op)?,

        "tensor.bitcast" => {
            op.replace_with(&[Builder::before(op).value("arith.bitcast", &op.operands(), op.result().ty())])
        }
        _ => {}
    }
    Ok(())
}

/// Any value will do, so a dynamic extent is 0.
fn leave_blank(poison: Op) {
    let (builder, ty) = (Builder::before(poison), poison.result().ty());
    let extents: Vec<_> =
        ty.extents().iter().filter(|extent| extent.is_none()).map(|_| builder.index(0)).collect();
    poison.replace_with(&[builder.value("tensor.empty", &extents, ty)]);
}

fn fill(splat: Op) -> Result {
    let (builder, ty) = (Builder::before(splat), splat.result().ty());
    let empty = builder.value("tensor.empty", &splat.operands()[1..], ty);
    let text =
        format!("%r = linalg.fill ins(%0 : {}) outs(%1 : {ty}) -> {ty}\nreturn %r : {ty}", ty.element());
    splat.replace_with(&builder.splice(&[splat.operand(0), empty], &[ty], &text)?);
    Ok(())
}
