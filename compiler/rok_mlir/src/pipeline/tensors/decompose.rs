//! Rewrites tensor ops into the `linalg` ones that fuse and bufferize.

use super::{coordinates, padding};
use crate::pipeline::ir::{Attribute, Builder, Op, Result, Value};
use crate::pipeline::lowering::Lowering;
use crate::pipeline::structured::has_effects;

pub(super) fn decompose(lowering: &mut Lowering, functions: &[Op]) -> Result {
    // Bufferization knows the loops and branches of `scf`, but not those of `affine`.
    let is_affine_carrier =
        |op: Op| op.dialect() == "affine" && op.results().any(|result| result.ty().is_tensor());
    lowering.run(&lowering.functions_with(is_affine_carrier), &["lower-affine"])?;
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
        "tensor.pad" if has_effects(op) => padding::guard_body(op)?,
        "ub.poison" if op.result().ty().is_tensor() => leave_blank(op),
        "tensor.splat" => fill(op, op.operand(0), &op.operands()[1..])?,
        "arith.constant" if op.result().ty().is_tensor() => fill_if_large(op)?,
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

/// A constant takes its whole size in the executable, even where it is one value repeated.
fn fill_if_large(constant: Op) -> Result {
    const LARGEST_KEPT: i64 = 1024;
    let ty = constant.result().ty();
    let is_large = ty.extents().into_iter().flatten().fold(1, i64::saturating_mul) > LARGEST_KEPT;
    let Some(repeated) =
        constant.attribute("value").and_then(Attribute::repeated_number).filter(|_| is_large)
    else {
        return Ok(());
    };
    let scalar = Builder::before(constant).op("arith.constant", &[], &[ty.element()], &[("value", repeated)]);
    fill(constant, scalar.result(), &[])
}

fn fill(replaced: Op, value: Value, extents: &[Value]) -> Result {
    let (builder, ty) = (Builder::before(replaced), replaced.result().ty());
    let empty = builder.value("tensor.empty", extents, ty);
    let text =
        format!("%r = linalg.fill ins(%0 : {}) outs(%1 : {ty}) -> {ty}\nreturn %r : {ty}", ty.element());
    replaced.replace_with(&builder.splice(&[value, empty], &[ty], &text)?);
    Ok(())
}
