//! Rewrites tensor ops into the `linalg` ones that fuse and bufferize.

use crate::pipeline::ir::{Builder, Op, Result};
use crate::pipeline::lowering::Lowering;

const UNSUPPORTED: &[(&str, &str)] = &[
    ("tensor.gather", "MLIR has no lowering for it; use `tensor.generate` with `tensor.extract`"),
    ("tensor.scatter", "MLIR has no lowering for it; use `scf.for` with `tensor.insert`"),
];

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
    if let Some((_, reason)) = UNSUPPORTED.iter().find(|(name, _)| *name == op.name()) {
        return Err(op.refuse(reason));
    }
    match op.name() {
        "tensor.splat" => fill(op)?,
        "tensor.bitcast" => {
            op.replace_with(&[Builder::before(op).value("arith.bitcast", &op.operands(), op.result().ty())])
        }
        _ => {}
    }
    Ok(())
}

fn fill(splat: Op) -> Result {
    let (builder, operands, ty) = (Builder::before(splat), splat.operands(), splat.result().ty());
    let empty = builder.value("tensor.empty", &operands[1..], ty);
    let text =
        format!("%r = linalg.fill ins(%0 : {}) outs(%1 : {ty}) -> {ty}\nreturn %r : {ty}", ty.element());
    splat.replace_with(&builder.splice(&[operands[0], empty], &[ty], &text)?);
    Ok(())
}
