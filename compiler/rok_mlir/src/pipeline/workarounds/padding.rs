//! Keeps the body of a `tensor.pad` to the padding.

use crate::ir::{Attribute, Builder, Failed, Op, Result, Type};

/// MLIR runs the body for every element, then copies the source over the middle. That would show in a body that
/// has effects, so this one is skipped there.
pub fn guard_padding(pad: Op) -> Result {
    let body = pad.body().ok_or(Failed)?;
    let (end, written) = (body.terminator().ok_or(Failed)?, body.ops().collect::<Vec<_>>());
    let (outside, inside) = (Builder::before(pad), Builder::at_start(body)?);
    let flag = Type::integer(pad.context(), 1);
    let mut dynamic_lows = pad.operands().into_iter().skip(1);
    let lows = pad.attribute("static_low").and_then(Attribute::as_integers).ok_or(Failed)?;

    let mut is_copied = inside.integer(flag, 1);
    for (axis, (index, low)) in body.arguments().zip(lows).enumerate() {
        let low = (low >= 0).then(|| outside.index(low)).or_else(|| dynamic_lows.next()).ok_or(Failed)?;
        let text = "%from_start = arith.subi %1, %2 : index\n\
                    %is_within = arith.cmpi ult, %from_start, %3 : index\n\
                    %both = arith.andi %0, %is_within : i1\nreturn %both : i1";
        is_copied =
            inside.splice_one(&[is_copied, index, low, outside.extent(pad.operand(0), axis)], flag, text)?;
    }

    let ty = end.operand(0).ty();
    let text = format!(
        "%unused = ub.poison : {ty}\n\
         %r = scf.if %0 -> {ty} {{ scf.yield %unused : {ty} }} else {{ scf.yield %unused : {ty} }}\nreturn %r : {ty}"
    );
    let guarded = inside.splice_one(&[is_copied], ty, &text)?;
    let in_padding =
        guarded.producer().and_then(|choice| choice.blocks().last()?.terminator()).ok_or(Failed)?;
    written.into_iter().filter(|op| *op != end).for_each(|op| op.move_before(in_padding));
    in_padding.set_operand(0, end.operand(0));
    end.set_operand(0, guarded);
    Ok(())
}
