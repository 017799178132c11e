//! Rewrites tensor ops into the `linalg` ones that fuse and bufferize.

use super::coordinates;
use crate::ir::{Builder, Op, OrBug, Result, arith, linalg, tensor, ub};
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
    lowering.run("convert-elementwise-to-linalg", functions)
}

fn sequence_for(op: Op) -> Option<&'static str> {
    match op.name() {
        linalg::PACK | linalg::UNPACK => Some("decompose_packing"),
        tensor::GENERATE => Some("generate_by_linalg"),
        _ => None,
    }
}

fn rewrite(op: Op) -> Result {
    match op.name() {
        tensor::GATHER => coordinates::gather(op.view().or_bug()?),
        tensor::SCATTER => coordinates::scatter(op.view().or_bug()?),
        tensor::PAD if has_effects(op) => guard_padding(op.view().or_bug()?)?,
        ub::POISON if op.result().ty().is_tensor() => replace_with_empty(op),
        tensor::SPLAT => fill(op),
        tensor::BITCAST => {
            op.replace_with(&[arith::bitcast(Builder::before(op), op.result().ty(), op.operand(0))])
        }
        _ => {}
    }
    Ok(())
}

/// Any value will do, so a dynamic extent is 0.
fn replace_with_empty(poison: Op) {
    let (builder, ty) = (Builder::before(poison), poison.result().ty());
    let extents: Vec<_> =
        ty.extents().iter().filter(|extent| extent.is_none()).map(|_| builder.index(0)).collect();
    poison.replace_with(&[tensor::empty(builder, ty, &extents)]);
}

fn fill(splat: Op) {
    let builder = Builder::before(splat);
    let empty = tensor::empty(builder, splat.result().ty(), &splat.operands()[1..]);
    splat.replace_with(&[builder.fill(splat.operand(0), empty).result()]);
}
